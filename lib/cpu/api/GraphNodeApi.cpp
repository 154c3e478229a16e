// What nodes do. Each way to describe a task serves to add a node, to change one, and to change its
// copy in an executable graph.
#include "cpu/api/Copy.h"
#include "cpu/api/Launch.h"
#include "cpu/api/Pool.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

cudaError_t asKernel(Task &Into, const cudaKernelNodeParams *Given) {
  const auto *Before = std::get_if<KernelCall>(&Into.Details);
  return Given ? planLaunch(*Given, Before && Before->IsCooperative, Into) : cudaErrorInvalidValue;
}

cudaError_t asCopy(Task &Into, const cudaMemcpy3DParms *Given) {
  return Given ? planCopy(*Given, Into) : cudaErrorInvalidValue;
}

cudaError_t asLinearCopy(Task &Into, void *To, const void *From, size_t Count,
                         cudaMemcpyKind Kind) {
  return planCopy(linearCopy(To, From, Count, Kind), Into);
}

cudaError_t asCopyToSymbol(Task &Into, const void *Key, const void *From, size_t Count,
                           size_t Offset, cudaMemcpyKind Kind) {
  void *To = nullptr;
  const cudaError_t Status = findInSymbol(Key, Offset, Count, Kind, cudaMemcpyHostToDevice, To);
  return Status ? Status : asLinearCopy(Into, To, From, Count, Kind);
}

cudaError_t asCopyFromSymbol(Task &Into, void *To, const void *Key, size_t Count, size_t Offset,
                             cudaMemcpyKind Kind) {
  void *From = nullptr;
  const cudaError_t Status = findInSymbol(Key, Offset, Count, Kind, cudaMemcpyDeviceToHost, From);
  return Status ? Status : asLinearCopy(Into, To, From, Count, Kind);
}

cudaError_t asFill(Task &Into, const cudaMemsetParams *Given) {
  return Given ? planFill(*Given, Into) : cudaErrorInvalidValue;
}

cudaError_t asHostCall(Task &Into, const cudaHostNodeParams *Given) {
  return Given ? planHostCall(*Given, Into) : cudaErrorInvalidValue;
}

cudaError_t asNothing(Task &Into) { return give(&Into, {}); }

cudaError_t asChild(Task &Into, cudaGraph_t Handle) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Source || Source->managesMemory())
    return Source ? cudaErrorNotSupported : cudaErrorInvalidValue;
  const Task Made = Source->asChild();
  return Made.child()->sort() ? cudaErrorInvalidValue : give(&Into, Made);
}

template <cudaGraphNodeType Type> cudaError_t asEvent(Task &Into, cudaEvent_t Handle) {
  return device().Events.find(Handle) ? give(&Into, {.Type = Type, .Details = Handle})
                                      : cudaErrorInvalidValue;
}
constexpr auto AsRecord = asEvent<cudaGraphNodeTypeEventRecord>;
constexpr auto AsWait = asEvent<cudaGraphNodeTypeWaitEvent>;

template <class Parameters> cudaError_t asAllocation(Task &Into, Parameters *Given) {
  return Given ? planAllocation(Given->poolProps, Given->bytesize, Given->dptr, Into)
               : cudaErrorInvalidValue;
}

cudaError_t asRelease(Task &Into, void *Start) { return planRelease(Start, Into); }

cudaError_t asAnything(Task &Into, cudaGraphNodeParams *Given) {
  if (!Given)
    return cudaErrorInvalidValue;
  switch (Given->type) {
  case cudaGraphNodeTypeKernel: {
    const auto &[Key, Grid, Block, Shared, Arguments, Extra] = Given->kernel;
    const cudaKernelNodeParams Call{Key, Grid, Block, Shared, Arguments, Extra};
    return asKernel(Into, &Call);
  }
  case cudaGraphNodeTypeMemcpy:
    return planCopy(Given->memcpy.copyParams, Into);
  case cudaGraphNodeTypeMemset:
    return planFill(bit_cast<cudaMemsetParams>(Given->memset), Into);
  case cudaGraphNodeTypeHost:
    return planHostCall({Given->host.fn, Given->host.userData}, Into);
  case cudaGraphNodeTypeGraph:
    if (Given->graph.ownership != cudaGraphChildGraphOwnershipClone)
      return refuse("moving a child graph into its parent");
    return asChild(Into, Given->graph.graph);
  case cudaGraphNodeTypeEmpty:
    return asNothing(Into);
  case cudaGraphNodeTypeWaitEvent:
    return AsWait(Into, Given->eventWait.event);
  case cudaGraphNodeTypeEventRecord:
    return AsRecord(Into, Given->eventRecord.event);
  case cudaGraphNodeTypeMemAlloc:
    return asAllocation(Into, &Given->alloc);
  case cudaGraphNodeTypeMemFree:
    return asRelease(Into, Given->free.dptr);
  default:
    return refuse("conditional and semaphore nodes");
  }
}

template <auto Describe, class... Arguments>
cudaError_t addWithEdges(cudaGraphNode_t *Into, cudaGraph_t Handle, const cudaGraphNode_t *After,
                         const cudaGraphEdgeData *Data, size_t Count, Arguments... Values) {
  const std::shared_ptr<Graph> Owner = device().Graphs.find(Handle);
  Edges Earlier;
  if (!Into || !Owner || !readEdges(*Owner, After, Data, Count, Earlier))
    return cudaErrorInvalidValue;
  Task Planned;
  if (const cudaError_t Status = Describe(Planned, Values...))
    return Status;
  return Owner->canHold(Planned, Earlier)
             ? give(Into, handleOf(Owner->add(std::move(Planned), std::move(Earlier))))
             : cudaErrorInvalidValue;
}

template <auto Describe, class... Arguments>
cudaError_t add(cudaGraphNode_t *Into, cudaGraph_t Handle, const cudaGraphNode_t *After,
                size_t Count, Arguments... Values) {
  return addWithEdges<Describe>(Into, Handle, After, nullptr, Count, Values...);
}

template <auto Describe, class... Arguments>
cudaError_t changeIf(function_ref<bool(const Task &, const Task &)> IsAllowed, GraphNode *Node,
                     Arguments... Values) {
  if (!Node || Node->Does.memory())
    return Node ? cudaErrorNotSupported : cudaErrorInvalidValue;
  Task Planned = Node->Does;
  if (const cudaError_t Status = Describe(Planned, Values...))
    return Status;
  return IsAllowed(Node->Does, Planned) ? give(&Node->Does, Planned) : cudaErrorInvalidValue;
}

template <auto Describe, class... Arguments>
cudaError_t change(cudaGraphNode_t Node, Arguments... Values) {
  const auto KeepsType = [](const Task &Old, const Task &New) { return Old.Type == New.Type; };
  return changeIf<Describe>(KeepsType, nodeOf(Node), Values...);
}

template <auto Describe, class... Arguments>
cudaError_t changeCopy(cudaGraphExec_t Handle, cudaGraphNode_t Node, Arguments... Values) {
  return changeIf<Describe>(canUpdate, findInExecutable(Handle, Node), Values...);
}

template <class Details> const Details *detailsOf(cudaGraphNode_t Node) {
  return Node ? std::get_if<Details>(&nodeOf(Node)->Does.Details) : nullptr;
}

template <class Details> cudaError_t get(cudaGraphNode_t Node, Details *Into) {
  const auto *Found = detailsOf<Details>(Node);
  return Found ? give(Into, *Found) : cudaErrorInvalidValue;
}

cudaError_t getKernel(cudaGraphNode_t Node, cudaKernelNodeParams *Into) {
  const auto *Found = detailsOf<KernelCall>(Node);
  return Found ? give(Into, Found->Given) : cudaErrorInvalidValue;
}

cudaError_t getChild(cudaGraphNode_t Node, cudaGraph_t *Into) {
  const auto *Found = detailsOf<std::shared_ptr<Graph>>(Node);
  return Found ? give(Into, device().Graphs.add(*Found)) : cudaErrorInvalidValue;
}

cudaError_t getAllocation(cudaGraphNode_t Node, cudaMemAllocNodeParams *Into) {
  const auto *Found = detailsOf<std::shared_ptr<OrderedAllocation>>(Node);
  return Found ? give(Into, (*Found)->describe()) : cudaErrorInvalidValue;
}

cudaError_t getReleased(cudaGraphNode_t Node, void *Into) {
  cudaMemAllocNodeParams Found{};
  const cudaError_t Status = getAllocation(Node, &Found);
  return Status ? Status : give(static_cast<void **>(Into), Found.dptr);
}

cudaError_t setKernelAttribute(cudaGraphNode_t Node, cudaLaunchAttributeID Attribute,
                               const cudaLaunchAttributeValue *Value) {
  const auto *Call = detailsOf<KernelCall>(Node);
  if (!Call || !Value)
    return cudaErrorInvalidValue;
  if (Attribute == cudaLaunchAttributeClusterDimension)
    return refuse("thread block clusters");
  // The others are hints.
  return Attribute == cudaLaunchAttributeCooperative
             ? planLaunch(Call->Given, Value->cooperative, nodeOf(Node)->Does)
             : cudaSuccess;
}

} // namespace

EntryPoints graphNodeEntryPoints() {
  return {ENTRY_POINT(cudaGraphAddNode, addWithEdges<asAnything>),
          ENTRY_POINT(cudaGraphNodeSetParams, change<asAnything>),
          ENTRY_POINT(cudaGraphExecNodeSetParams, changeCopy<asAnything>),
          ENTRY_POINT(cudaGraphAddKernelNode, add<asKernel>),
          ENTRY_POINT(cudaGraphKernelNodeGetParams, getKernel),
          ENTRY_POINT(cudaGraphKernelNodeSetParams, change<asKernel>),
          ENTRY_POINT(cudaGraphKernelNodeSetAttribute, setKernelAttribute),
          ENTRY_POINT(cudaGraphExecKernelNodeSetParams, changeCopy<asKernel>),
          ENTRY_POINT(cudaGraphAddMemcpyNode, add<asCopy>),
          ENTRY_POINT(cudaGraphMemcpyNodeGetParams, get),
          ENTRY_POINT(cudaGraphMemcpyNodeSetParams, change<asCopy>),
          ENTRY_POINT(cudaGraphExecMemcpyNodeSetParams, changeCopy<asCopy>),
          ENTRY_POINT(cudaGraphAddMemcpyNode1D, add<asLinearCopy>),
          ENTRY_POINT(cudaGraphMemcpyNodeSetParams1D, change<asLinearCopy>),
          ENTRY_POINT(cudaGraphExecMemcpyNodeSetParams1D, changeCopy<asLinearCopy>),
          ENTRY_POINT(cudaGraphAddMemcpyNodeToSymbol, add<asCopyToSymbol>),
          ENTRY_POINT(cudaGraphMemcpyNodeSetParamsToSymbol, change<asCopyToSymbol>),
          ENTRY_POINT(cudaGraphExecMemcpyNodeSetParamsToSymbol, changeCopy<asCopyToSymbol>),
          ENTRY_POINT(cudaGraphAddMemcpyNodeFromSymbol, add<asCopyFromSymbol>),
          ENTRY_POINT(cudaGraphMemcpyNodeSetParamsFromSymbol, change<asCopyFromSymbol>),
          ENTRY_POINT(cudaGraphExecMemcpyNodeSetParamsFromSymbol, changeCopy<asCopyFromSymbol>),
          ENTRY_POINT(cudaGraphAddMemsetNode, add<asFill>),
          ENTRY_POINT(cudaGraphMemsetNodeGetParams, get),
          ENTRY_POINT(cudaGraphMemsetNodeSetParams, change<asFill>),
          ENTRY_POINT(cudaGraphExecMemsetNodeSetParams, changeCopy<asFill>),
          ENTRY_POINT(cudaGraphAddHostNode, add<asHostCall>),
          ENTRY_POINT(cudaGraphHostNodeGetParams, get),
          ENTRY_POINT(cudaGraphHostNodeSetParams, change<asHostCall>),
          ENTRY_POINT(cudaGraphExecHostNodeSetParams, changeCopy<asHostCall>),
          ENTRY_POINT(cudaGraphAddEmptyNode, add<asNothing>),
          ENTRY_POINT(cudaGraphAddChildGraphNode, add<asChild>),
          ENTRY_POINT(cudaGraphChildGraphNodeGetGraph, getChild),
          ENTRY_POINT(cudaGraphExecChildGraphNodeSetParams, changeCopy<asChild>),
          ENTRY_POINT(cudaGraphAddEventRecordNode, add<AsRecord>),
          ENTRY_POINT(cudaGraphEventRecordNodeGetEvent, get),
          ENTRY_POINT(cudaGraphEventRecordNodeSetEvent, change<AsRecord>),
          ENTRY_POINT(cudaGraphExecEventRecordNodeSetEvent, changeCopy<AsRecord>),
          ENTRY_POINT(cudaGraphAddEventWaitNode, add<AsWait>),
          ENTRY_POINT(cudaGraphEventWaitNodeGetEvent, get),
          ENTRY_POINT(cudaGraphEventWaitNodeSetEvent, change<AsWait>),
          ENTRY_POINT(cudaGraphExecEventWaitNodeSetEvent, changeCopy<AsWait>),
          ENTRY_POINT(cudaGraphAddMemAllocNode, add<asAllocation<cudaMemAllocNodeParams>>),
          ENTRY_POINT(cudaGraphMemAllocNodeGetParams, getAllocation),
          ENTRY_POINT(cudaGraphAddMemFreeNode, add<asRelease>),
          ENTRY_POINT(cudaGraphMemFreeNodeGetParams, getReleased)};
}

} // namespace curepl::cpu
