// Graphs. An executable graph runs its nodes one after another, each on all cores.
#include "cpu/api/Device.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Dependencies = const cudaGraphNode_t *;

/// Each node's work, in an order that respects the edges.
using Schedule = std::vector<std::pair<const GraphNode *, Work>>;

Handles<cudaGraphExec_t, Schedule> &executables() {
  static auto *All = new Handles<cudaGraphExec_t, Schedule>;
  return *All;
}

GraphNode *nodeOf(cudaGraphNode_t Handle) { return reinterpret_cast<GraphNode *>(Handle); }

/// Nothing if there is no such graph, or it has a cycle.
std::optional<Schedule> scheduleOf(cudaGraph_t Handle) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source)
    return std::nullopt;
  SetVector<const GraphNode *> Placed;
  for (size_t Before = ~size_t{0}; std::exchange(Before, Placed.size()) != Placed.size();)
    for (const GraphNode &Each : Source->Nodes)
      if (all_of(Each.Dependencies,
                 [&](const GraphNode *Earlier) { return Placed.contains(Earlier); }))
        Placed.insert(&Each);
  Schedule Result;
  for (const GraphNode *Each : Placed)
    Result.emplace_back(Each, Each->Action);
  return Result.size() == Source->Nodes.size() ? std::optional(Result) : std::nullopt;
}

Work runAll(Schedule Nodes) {
  return [Nodes = std::move(Nodes)] {
    for (const Work &Action : make_second_range(Nodes))
      if (const cudaError_t Status = Action())
        return Status;
    return cudaSuccess;
  };
}

cudaError_t plan(const cudaKernelNodeParams &Given, Work &Planned) {
  return planLaunch(Given, false, Planned);
}
cudaError_t plan(const cudaMemcpy3DParms &Given, Work &Planned) { return planCopy(Given, Planned); }
cudaError_t plan(const cudaMemsetParams &Given, Work &Planned) { return planFill(Given, Planned); }
cudaError_t plan(const cudaHostNodeParams &Given, Work &Planned) {
  return give(&Planned, [Given] { return Given.fn(Given.userData), cudaSuccess; });
}
cudaError_t plan(const Schedule &Given, Work &Planned) { return give(&Planned, runAll(Given)); }

template <cudaGraphNodeType Type, class Parameters>
cudaError_t addNode(cudaGraphNode_t *Into, cudaGraph_t Handle, Dependencies After, size_t Count,
                    const Parameters *Given) {
  const std::shared_ptr<Graph> Owner = device().Graphs.find(Handle);
  Work Planned;
  if (const cudaError_t Status =
          Owner && Given && Into ? plan(*Given, Planned) : cudaErrorInvalidValue)
    return Status;
  const auto Earlier = map_range(ArrayRef(After, Count), nodeOf);
  return give(Into, reinterpret_cast<cudaGraphNode_t>(
                        Owner->add(Type, std::move(Planned), {Earlier.begin(), Earlier.end()})));
}

cudaError_t addEmptyNode(cudaGraphNode_t *Into, cudaGraph_t Handle, Dependencies After,
                         size_t Count) {
  const Schedule Nothing;
  return addNode<cudaGraphNodeTypeEmpty>(Into, Handle, After, Count, &Nothing);
}

cudaError_t addChild(cudaGraphNode_t *Into, cudaGraph_t Handle, Dependencies After, size_t Count,
                     cudaGraph_t Child) {
  const std::optional<Schedule> Nodes = scheduleOf(Child);
  return addNode<cudaGraphNodeTypeGraph>(Into, Handle, After, Count, Nodes ? &*Nodes : nullptr);
}

cudaError_t addLinearCopy(cudaGraphNode_t *Into, cudaGraph_t Handle, Dependencies After,
                          size_t Count, void *To, const void *From, size_t Size,
                          cudaMemcpyKind Kind) {
  const cudaMemcpy3DParms Copy = linearCopy(To, From, Size, Kind);
  return addNode<cudaGraphNodeTypeMemcpy>(Into, Handle, After, Count, &Copy);
}

cudaError_t addEdges(cudaGraph_t, Dependencies From, Dependencies To, const cudaGraphEdgeData *,
                     size_t Count) {
  for (size_t Index = 0; Index < Count; ++Index)
    nodeOf(To[Index])->Dependencies.push_back(nodeOf(From[Index]));
  return cudaSuccess;
}

template <class Parameters> cudaError_t changeNode(cudaGraphNode_t Node, const Parameters *Given) {
  return Node && Given ? plan(*Given, nodeOf(Node)->Action) : cudaErrorInvalidValue;
}

template <class Parameters>
cudaError_t changeExecutable(cudaGraphExec_t Handle, cudaGraphNode_t Node,
                             const Parameters *Given) {
  if (const std::shared_ptr<Schedule> Nodes = executables().find(Handle); Nodes && Given)
    for (auto &[Source, Action] : *Nodes)
      if (Source == nodeOf(Node))
        return plan(*Given, Action);
  return cudaErrorInvalidValue;
}

cudaError_t create(cudaGraph_t *Into, unsigned) {
  return give(Into, device().Graphs.add(std::make_shared<Graph>()));
}
cudaError_t destroy(cudaGraph_t Handle) {
  return device().Graphs.remove(Handle) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t clone(cudaGraph_t *Into, cudaGraph_t Handle) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source)
    return cudaErrorInvalidValue;
  const auto Copy = std::make_shared<Graph>(*Source);
  DenseMap<const GraphNode *, GraphNode *> Twins;
  for (auto [Old, New] : zip(Source->Nodes, Copy->Nodes))
    Twins[&Old] = &New;
  for (GraphNode &Each : Copy->Nodes)
    for (GraphNode *&Earlier : Each.Dependencies)
      Earlier = Twins[Earlier];
  return give(Into, device().Graphs.add(Copy));
}

cudaError_t getNodes(cudaGraph_t Handle, cudaGraphNode_t *Into, size_t *Count) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source || !Count)
    return cudaErrorInvalidValue;
  for (size_t Index = 0; Into && Index < *Count; ++Index)
    Into[Index] = Index < Source->Nodes.size()
                      ? reinterpret_cast<cudaGraphNode_t>(&Source->Nodes[Index])
                      : nullptr;
  return give(Count, Into ? std::min(*Count, Source->Nodes.size()) : Source->Nodes.size());
}

cudaError_t getType(cudaGraphNode_t Node, cudaGraphNodeType *Into) {
  return Node ? give(Into, nodeOf(Node)->Type) : cudaErrorInvalidValue;
}

cudaError_t instantiate(cudaGraphExec_t *Into, cudaGraph_t Handle, unsigned long long) {
  const std::optional<Schedule> Nodes = scheduleOf(Handle);
  return Nodes ? give(Into, executables().add(std::make_shared<Schedule>(*Nodes)))
               : cudaErrorInvalidValue;
}

cudaError_t update(cudaGraphExec_t Handle, cudaGraph_t Source,
                   cudaGraphExecUpdateResultInfo *Into) {
  const std::shared_ptr<Schedule> Old = executables().find(Handle);
  const std::optional<Schedule> New = scheduleOf(Source);
  if (!Old || !New)
    return cudaErrorInvalidValue;
  const bool Fits = Old->size() == New->size();
  give(Into, {Fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged});
  for (size_t Index = 0; Fits && Index < Old->size(); ++Index)
    (*Old)[Index].second = (*New)[Index].second;
  return Fits ? cudaSuccess : cudaErrorGraphExecUpdateFailure;
}

cudaError_t launch(cudaGraphExec_t Handle, cudaStream_t On) {
  const std::shared_ptr<Schedule> Nodes = executables().find(Handle);
  return Nodes ? device().submit(On, cudaGraphNodeTypeGraph, runAll(*Nodes))
               : cudaErrorInvalidValue;
}

cudaError_t destroyExecutable(cudaGraphExec_t Handle) {
  return executables().remove(Handle) ? cudaSuccess : cudaErrorInvalidValue;
}

} // namespace

EntryPoints graphEntryPoints() {
  return {ENTRY_POINT(cudaGraphCreate, create),
          ENTRY_POINT(cudaGraphDestroy, destroy),
          ENTRY_POINT(cudaGraphClone, clone),
          ENTRY_POINT(cudaGraphGetNodes, getNodes),
          ENTRY_POINT(cudaGraphNodeGetType, getType),
          ENTRY_POINT(cudaGraphAddKernelNode, addNode<cudaGraphNodeTypeKernel>),
          ENTRY_POINT(cudaGraphAddMemcpyNode, addNode<cudaGraphNodeTypeMemcpy>),
          ENTRY_POINT(cudaGraphAddMemsetNode, addNode<cudaGraphNodeTypeMemset>),
          ENTRY_POINT(cudaGraphAddHostNode, addNode<cudaGraphNodeTypeHost>),
          ENTRY_POINT(cudaGraphAddMemcpyNode1D, addLinearCopy),
          ENTRY_POINT(cudaGraphAddEmptyNode, addEmptyNode),
          ENTRY_POINT(cudaGraphAddChildGraphNode, addChild),
          ENTRY_POINT(cudaGraphAddDependencies, addEdges),
          ENTRY_POINT(cudaGraphKernelNodeSetParams, changeNode),
          ENTRY_POINT(cudaGraphMemcpyNodeSetParams, changeNode),
          ENTRY_POINT(cudaGraphMemsetNodeSetParams, changeNode),
          ENTRY_POINT(cudaGraphHostNodeSetParams, changeNode),
          ENTRY_POINT(cudaGraphInstantiate, instantiate),
          ENTRY_POINT(cudaGraphInstantiateWithFlags, instantiate),
          ENTRY_POINT(cudaGraphExecKernelNodeSetParams, changeExecutable),
          ENTRY_POINT(cudaGraphExecMemcpyNodeSetParams, changeExecutable),
          ENTRY_POINT(cudaGraphExecMemsetNodeSetParams, changeExecutable),
          ENTRY_POINT(cudaGraphExecHostNodeSetParams, changeExecutable),
          ENTRY_POINT(cudaGraphExecUpdate, update),
          ENTRY_POINT(cudaGraphUpload, acceptHint),
          ENTRY_POINT(cudaGraphLaunch, launch),
          ENTRY_POINT(cudaGraphExecDestroy, destroyExecutable)};
}

} // namespace curepl::cpu
