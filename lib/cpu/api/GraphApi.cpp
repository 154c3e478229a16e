// Graphs as nodes and edges: making, joining and listing them.
#include "cpu/api/EntryPoints.h"
#include "support/SymbolNames.h"
#include "llvm/Support/GraphWriter.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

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

void removeEdge(const GraphNode *From, GraphNode &To) {
  std::erase_if(To.Dependencies, [From](const Edge &Each) { return Each.Node == From; });
}

template <bool Adds>
cudaError_t changeEdges(cudaGraph_t Handle, const cudaGraphNode_t *From, const cudaGraphNode_t *To,
                        const cudaGraphEdgeData *Data, size_t Count) {
  const std::shared_ptr<Graph> Owner = device().Graphs.find(Handle);
  if (!Owner || (Count != 0 && (!From || !To)))
    return cudaErrorInvalidValue;
  if (!Adds && Owner->managesMemory())
    return cudaErrorNotSupported;
  for (size_t Index = 0; Index < Count; ++Index) {
    Edges Ends;
    if (!readEdges(*Owner, From + Index, Data ? Data + Index : nullptr, 1, Ends) ||
        !readEdges(*Owner, To + Index, nullptr, 1, Ends))
      return cudaErrorInvalidValue;
    const Edge &Given = Ends[0];
    GraphNode &Later = *Ends[1].Node;
    const Edge *Known = findEdge(Later.Dependencies, Given.Node);
    if (Adds && !Known && Given.canLeadTo(Later.Does))
      Later.Dependencies.push_back(Given);
    else if (!Adds && Known && Known->bits() == Given.bits())
      removeEdge(Given.Node, Later);
    else
      return cudaErrorInvalidValue;
  }
  return cudaSuccess;
}

cudaError_t destroyNode(cudaGraphNode_t Handle) {
  GraphNode *Node = nodeOf(Handle);
  if (!Node || Node->Owner->managesMemory())
    return Node ? cudaErrorNotSupported : cudaErrorInvalidValue;
  for (GraphNode &Each : Node->Owner->Nodes)
    removeEdge(Node, Each);
  Node->Owner->Nodes.remove_if([Node](const GraphNode &Each) { return &Each == Node; });
  return cudaSuccess;
}

/// With no array, it only counts. Spare places become null.
cudaError_t giveList(const Edges &All, cudaGraphNode_t *Into, cudaGraphEdgeData *Data,
                     size_t *Count) {
  if (!Count || (Data && !Into))
    return cudaErrorInvalidValue;
  for (size_t Index = 0; Into && Index < *Count; ++Index) {
    const Edge Given = Index < All.size() ? All[Index] : Edge{};
    if (!Data && Given.bits() != 0)
      return cudaErrorLossyQuery;
    Into[Index] = handleOf(Given.Node);
    if (Data)
      Data[Index] = Given.Data;
  }
  return give(Count, Into ? std::min(*Count, All.size()) : All.size());
}

template <bool OnlyRoots>
cudaError_t getNodes(cudaGraph_t Handle, cudaGraphNode_t *Into, size_t *Count) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source)
    return cudaErrorInvalidValue;
  Edges Wanted;
  for (GraphNode &Each : Source->Nodes)
    if (!OnlyRoots || Each.Dependencies.empty())
      Wanted.push_back({&Each});
  return giveList(Wanted, Into, nullptr, Count);
}

cudaError_t getDependencies(cudaGraphNode_t Node, cudaGraphNode_t *Into, cudaGraphEdgeData *Data,
                            size_t *Count) {
  return Node ? giveList(nodeOf(Node)->Dependencies, Into, Data, Count) : cudaErrorInvalidValue;
}

cudaError_t getDependents(cudaGraphNode_t Node, cudaGraphNode_t *Into, cudaGraphEdgeData *Data,
                          size_t *Count) {
  if (!Node)
    return cudaErrorInvalidValue;
  Edges Later;
  for (GraphNode &Each : nodeOf(Node)->Owner->Nodes)
    if (const Edge *Found = findEdge(Each.Dependencies, nodeOf(Node)))
      Later.push_back({&Each, Found->Data});
  return giveList(Later, Into, Data, Count);
}

cudaError_t getEdges(cudaGraph_t Handle, cudaGraphNode_t *From, cudaGraphNode_t *To,
                     cudaGraphEdgeData *Data, size_t *Count) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source || !Count || !From != !To)
    return cudaErrorInvalidValue;
  Edges Earlier;
  Edges Later;
  for (GraphNode &Each : Source->Nodes) {
    append_range(Earlier, Each.Dependencies);
    Later.resize(Earlier.size(), {&Each});
  }
  size_t Room = *Count;
  const cudaError_t Status = giveList(Earlier, From, Data, &Room);
  return Status ? Status : giveList(Later, To, nullptr, Count);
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
      for (const Edge &Earlier : Each.Dependencies)
        Out << "node" << Earlier.Node << " -> node" << &Each << ";\n";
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
