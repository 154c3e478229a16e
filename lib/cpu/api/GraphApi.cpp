// Graphs as nodes and edges: making, joining and listing them.
#include "cpu/api/EntryPoints.h"
#include "support/SymbolNames.h"
#include "llvm/Support/GraphWriter.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Nodes = std::vector<GraphNode *>;

cudaError_t create(cudaGraph_t *Into, unsigned Flags) {
  return Into && Flags == 0 ? give(Into, device().Graphs.add(std::make_shared<Graph>()))
                            : cudaErrorInvalidValue;
}
cudaError_t destroy(cudaGraph_t Handle) {
  return device().Graphs.remove(Handle) ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t clone(cudaGraph_t *Into, cudaGraph_t Handle) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source || Source->managesMemory())
    return Source ? cudaErrorNotSupported : cudaErrorInvalidValue;
  return give(Into, device().Graphs.add(Source->clone()));
}

cudaError_t findInClone(cudaGraphNode_t *Into, cudaGraphNode_t Original, cudaGraph_t Handle) {
  const std::shared_ptr<Graph> Copy = device().Graphs.find(Handle);
  GraphNode *Found = Copy ? Copy->copyOf(nodeOf(Original)) : nullptr;
  return Found ? give(Into, handleOf(Found)) : cudaErrorInvalidValue;
}

/// Every edge waits for all of the earlier node, which satisfies whatever its data asks for.
template <bool Adds>
cudaError_t changeEdges(cudaGraph_t Handle, const cudaGraphNode_t *From, const cudaGraphNode_t *To,
                        const cudaGraphEdgeData *, size_t Count) {
  const std::shared_ptr<Graph> Owner = device().Graphs.find(Handle);
  if (!Owner || (Count != 0 && (!From || !To)))
    return cudaErrorInvalidValue;
  if (!Adds && Owner->managesMemory())
    return cudaErrorNotSupported;
  for (size_t Index = 0; Index < Count; ++Index) {
    Nodes Ends;
    if (!readNodes(*Owner, std::array{From[Index], To[Index]}.data(), 2, Ends) ||
        is_contained(Ends[1]->Dependencies, Ends[0]) == Adds)
      return cudaErrorInvalidValue;
    if (Adds)
      Ends[1]->Dependencies.push_back(Ends[0]);
    else
      std::erase(Ends[1]->Dependencies, Ends[0]);
  }
  return cudaSuccess;
}

cudaError_t destroyNode(cudaGraphNode_t Handle) {
  GraphNode *Node = nodeOf(Handle);
  if (!Node || Node->Owner->managesMemory())
    return Node ? cudaErrorNotSupported : cudaErrorInvalidValue;
  for (GraphNode &Each : Node->Owner->Nodes)
    std::erase(Each.Dependencies, Node);
  Node->Owner->Nodes.remove_if([Node](const GraphNode &Each) { return &Each == Node; });
  return cudaSuccess;
}

/// With no array, it only counts. Spare places become null.
cudaError_t giveList(const Nodes &All, cudaGraphNode_t *Into, cudaGraphEdgeData *Edges,
                     size_t *Count) {
  if (!Count || (Edges && !Into))
    return cudaErrorInvalidValue;
  for (size_t Index = 0; Into && Index < *Count; ++Index)
    Into[Index] = Index < All.size() ? handleOf(All[Index]) : nullptr;
  if (Edges)
    std::fill_n(Edges, *Count, cudaGraphEdgeData{});
  return give(Count, Into ? std::min(*Count, All.size()) : All.size());
}

Nodes nodesWhere(Graph &Owner, function_ref<bool(const GraphNode &)> IsWanted) {
  const auto Wanted = make_pointer_range(make_filter_range(Owner.Nodes, IsWanted));
  return {Wanted.begin(), Wanted.end()};
}

template <bool OnlyRoots>
cudaError_t getNodes(cudaGraph_t Handle, cudaGraphNode_t *Into, size_t *Count) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  const auto IsWanted = [](const GraphNode &Each) {
    return !OnlyRoots || Each.Dependencies.empty();
  };
  return Source ? giveList(nodesWhere(*Source, IsWanted), Into, nullptr, Count)
                : cudaErrorInvalidValue;
}

cudaError_t getDependencies(cudaGraphNode_t Node, cudaGraphNode_t *Into, cudaGraphEdgeData *Edges,
                            size_t *Count) {
  return Node ? giveList(nodeOf(Node)->Dependencies, Into, Edges, Count) : cudaErrorInvalidValue;
}

cudaError_t getDependents(cudaGraphNode_t Node, cudaGraphNode_t *Into, cudaGraphEdgeData *Edges,
                          size_t *Count) {
  const auto Follows = [Node](const GraphNode &Each) {
    return is_contained(Each.Dependencies, nodeOf(Node));
  };
  return Node ? giveList(nodesWhere(*nodeOf(Node)->Owner, Follows), Into, Edges, Count)
              : cudaErrorInvalidValue;
}

cudaError_t getEdges(cudaGraph_t Handle, cudaGraphNode_t *From, cudaGraphNode_t *To,
                     cudaGraphEdgeData *Edges, size_t *Count) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source || !Count || !From != !To || (Edges && !From))
    return cudaErrorInvalidValue;
  Nodes Earlier;
  Nodes Later;
  for (GraphNode &Each : Source->Nodes) {
    append_range(Earlier, Each.Dependencies);
    Later.resize(Earlier.size(), &Each);
  }
  size_t Room = *Count;
  giveList(Earlier, From, Edges, &Room);
  return giveList(Later, To, nullptr, Count);
}

cudaError_t getType(cudaGraphNode_t Node, cudaGraphNodeType *Into) {
  return Node ? give(Into, nodeOf(Node)->Does.Type) : cudaErrorInvalidValue;
}

std::string labelOf(const Task &Does) {
  if (const auto *Call = std::get_if<KernelCall>(&Does.Details)) {
    const std::scoped_lock Guard(device().Lock);
    return sourceName(device().Kernels.at(Call->Given.func).Name);
  }
  static const std::map<cudaGraphNodeType, const char *> Labels{
      {cudaGraphNodeTypeMemcpy, "MEMCPY"},
      {cudaGraphNodeTypeMemset, "MEMSET"},
      {cudaGraphNodeTypeHost, "HOST"},
      {cudaGraphNodeTypeGraph, "GRAPH"},
      {cudaGraphNodeTypeEmpty, "EMPTY"},
      {cudaGraphNodeTypeWaitEvent, "EVENT_WAIT"},
      {cudaGraphNodeTypeEventRecord, "EVENT_RECORD"},
      {cudaGraphNodeTypeMemAlloc, "MEM_ALLOC"},
      {cudaGraphNodeTypeMemFree, "MEM_FREE"}};
  return Labels.at(Does.Type);
}

cudaError_t writeDot(cudaGraph_t Handle, const char *Path, unsigned) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source || !Path)
    return cudaErrorInvalidValue;
  Error Failed = writeToOutput(Path, [&](raw_ostream &Out) {
    Out << "digraph dot {\n";
    for (const GraphNode &Each : Source->Nodes) {
      Out << "node" << &Each << " [label=\"" << DOT::EscapeString(labelOf(Each.Does)) << "\"];\n";
      for (const GraphNode *Earlier : Each.Dependencies)
        Out << "node" << Earlier << " -> node" << &Each << ";\n";
    }
    Out << "}\n";
    return Error::success();
  });
  return errorToBool(std::move(Failed)) ? cudaErrorOperatingSystem : cudaSuccess;
}

} // namespace

EntryPoints graphEntryPoints() {
  return {ENTRY_POINT(cudaGraphCreate, create),
          ENTRY_POINT(cudaGraphDestroy, destroy),
          ENTRY_POINT(cudaGraphClone, clone),
          ENTRY_POINT(cudaGraphNodeFindInClone, findInClone),
          ENTRY_POINT(cudaGraphAddDependencies, changeEdges<true>),
          ENTRY_POINT(cudaGraphRemoveDependencies, changeEdges<false>),
          ENTRY_POINT(cudaGraphDestroyNode, destroyNode),
          ENTRY_POINT(cudaGraphGetNodes, getNodes<false>),
          ENTRY_POINT(cudaGraphGetRootNodes, getNodes<true>),
          ENTRY_POINT(cudaGraphGetEdges, getEdges),
          ENTRY_POINT(cudaGraphNodeGetDependencies, getDependencies),
          ENTRY_POINT(cudaGraphNodeGetDependentNodes, getDependents),
          ENTRY_POINT(cudaGraphNodeGetType, getType),
          ENTRY_POINT(cudaGraphDebugDotPrint, writeDot)};
}

} // namespace curepl::cpu
