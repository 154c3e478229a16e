// Instantiating, updating and launching graphs.
#include "cpu/api/Pool.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

/// Gives a graph's work to a stream, in as few pieces as its events allow.
class Launcher {
public:
  Launcher(cudaStream_t On, bool FreesFirst) : On(On), FreesFirst(FreesFirst) {}

  cudaError_t add(const Graph &Sorted) {
    for (const GraphNode &Each : Sorted.Nodes)
      if (const cudaError_t Status = Each.IsEnabled ? add(Each.Does) : cudaSuccess)
        return Status;
    return cudaSuccess;
  }

  cudaError_t flush() {
    return device().submit(On, {cudaGraphNodeTypeGraph, [All = std::exchange(Pending, {})] {
                                  for (const Work &Action : All)
                                    if (const cudaError_t Status = Action())
                                      return Status;
                                  return cudaSuccess;
                                }});
  }

private:
  cudaError_t add(const Task &Does) {
    if (const std::shared_ptr<Graph> Child = Does.child())
      return add(*Child);
    if (const auto *Marker = std::get_if<cudaEvent_t>(&Does.Details)) {
      if (const cudaError_t Status = flush())
        return Status;
      return Does.Type == cudaGraphNodeTypeEventRecord ? recordEvent(*Marker, On)
                                                       : waitForEvent(On, *Marker, 0);
    }
    if (const auto *Memory = std::get_if<std::shared_ptr<OrderedAllocation>>(&Does.Details)) {
      const bool Allocates = Does.Type == cudaGraphNodeTypeMemAlloc;
      if (!(*Memory)->setInUse(Allocates) && !(Allocates && FreesFirst))
        return cudaErrorInvalidValue;
    }
    Pending.push_back(Does.Action);
    return cudaSuccess;
  }

  cudaStream_t On;
  bool FreesFirst;
  std::vector<Work> Pending;
};

/// Null if there is no such graph, or it has a cycle.
std::shared_ptr<Graph> sortedCopy(cudaGraph_t Handle) {
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  const std::shared_ptr<Graph> Copy = Source ? Source->clone() : nullptr;
  return Copy && Copy->sort() ? Copy : nullptr;
}

cudaError_t instantiate(cudaGraphExec_t *Into, cudaGraph_t Handle, unsigned long long Flags) {
  if (Flags & cudaGraphInstantiateFlagDeviceLaunch)
    return refuse("launching a graph from a kernel");
  const std::shared_ptr<Graph> Sorted = sortedCopy(Handle);
  return Sorted ? give(Into, device().Executables.add(std::make_shared<Executable>(Sorted, Flags)))
                : cudaErrorInvalidValue;
}

cudaError_t instantiateWith(cudaGraphExec_t *Into, cudaGraph_t Handle,
                            cudaGraphInstantiateParams *Given) {
  if (!Given)
    return cudaErrorInvalidValue;
  const cudaError_t Status = instantiate(Into, Handle, Given->flags);
  Given->errNode_out = nullptr;
  Given->result_out = Status ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
  return Status;
}

cudaError_t getFlags(cudaGraphExec_t Handle, unsigned long long *Into) {
  const std::shared_ptr<Executable> Found = device().Executables.find(Handle);
  return Found ? give(Into, Found->Flags & ~cudaGraphInstantiateFlagUpload) : cudaErrorInvalidValue;
}

cudaGraphExecUpdateResult compare(const Graph &Old, const Graph &New) {
  if (Old.Nodes.size() != New.Nodes.size())
    return cudaGraphExecUpdateErrorTopologyChanged;
  for (const auto &[Before, After] : zip(Old.Nodes, New.Nodes)) {
    if (Before.Dependencies.size() != After.Dependencies.size())
      return cudaGraphExecUpdateErrorTopologyChanged;
    if (Before.Does.Type != After.Does.Type)
      return cudaGraphExecUpdateErrorNodeTypeChanged;
  }
  return cudaGraphExecUpdateSuccess;
}

cudaError_t update(cudaGraphExec_t Handle, cudaGraph_t Source,
                   cudaGraphExecUpdateResultInfo *Into) {
  const std::shared_ptr<Executable> Old = device().Executables.find(Handle);
  const std::shared_ptr<Graph> New = sortedCopy(Source);
  if (!Old || !New)
    return cudaErrorInvalidValue;
  const cudaGraphExecUpdateResult Result = compare(*Old->Sorted, *New);
  give(Into, {Result});
  if (Result != cudaGraphExecUpdateSuccess)
    return cudaErrorGraphExecUpdateFailure;
  for (auto [Before, After] : zip(Old->Sorted->Nodes, New->Nodes))
    Before.Does = std::move(After.Does);
  return cudaSuccess;
}

cudaError_t setEnabled(cudaGraphExec_t Handle, cudaGraphNode_t Node, unsigned IsEnabled) {
  GraphNode *Found = findInExecutable(Handle, Node);
  return Found && Found->Does.Type <= cudaGraphNodeTypeMemset
             ? give(&Found->IsEnabled, IsEnabled != 0)
             : cudaErrorInvalidValue;
}

cudaError_t getEnabled(cudaGraphExec_t Handle, cudaGraphNode_t Node, unsigned *Into) {
  const GraphNode *Found = findInExecutable(Handle, Node);
  return Found ? give(Into, Found->IsEnabled) : cudaErrorInvalidValue;
}

cudaError_t launch(cudaGraphExec_t Handle, cudaStream_t On) {
  const std::shared_ptr<Executable> Found = device().Executables.find(Handle);
  if (!Found)
    return cudaErrorInvalidValue;
  if (device().isCapturing(On))
    return device().submit(On, {.Type = cudaGraphNodeTypeGraph, .Details = Found->Sorted->clone()});
  Launcher Pieces(On, Found->Flags & cudaGraphInstantiateFlagAutoFreeOnLaunch);
  const cudaError_t Status = Pieces.add(*Found->Sorted);
  return Status ? Status : Pieces.flush();
}

cudaError_t destroy(cudaGraphExec_t Handle) {
  return device().Executables.remove(Handle) ? cudaSuccess : cudaErrorInvalidValue;
}

} // namespace

GraphNode *findInExecutable(cudaGraphExec_t Handle, cudaGraphNode_t Original) {
  const std::shared_ptr<Executable> Found = device().Executables.find(Handle);
  return Found ? Found->Sorted->copyOf(nodeOf(Original)) : nullptr;
}

EntryPoints executableEntryPoints() {
  return {ENTRY_POINT(cudaGraphInstantiate, instantiate),
          ENTRY_POINT(cudaGraphInstantiateWithFlags, instantiate),
          ENTRY_POINT(cudaGraphInstantiateWithParams, instantiateWith),
          ENTRY_POINT(cudaGraphExecGetFlags, getFlags),
          ENTRY_POINT(cudaGraphExecUpdate, update),
          ENTRY_POINT(cudaGraphNodeSetEnabled, setEnabled),
          ENTRY_POINT(cudaGraphNodeGetEnabled, getEnabled),
          ENTRY_POINT(cudaGraphUpload, acceptHint),
          ENTRY_POINT(cudaGraphLaunch, launch),
          ENTRY_POINT(cudaGraphExecDestroy, destroy)};
}

} // namespace curepl::cpu
