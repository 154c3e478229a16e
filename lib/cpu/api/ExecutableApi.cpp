// Instantiating, updating and launching graphs.
#include "cpu/api/Pool.h"

using namespace llvm;

namespace curepl::cpu {

/// It runs its nodes one after another, each on all cores.
struct Executable {
  std::shared_ptr<Graph> Sorted;
  unsigned long long Flags;
  /// The next launch waits for this, whichever stream it is in.
  Ticket LastLaunch;
};

namespace {

/// Gives a graph's work to a stream, in as few pieces as its events allow.
class Launcher {
public:
  Launcher(cudaStream_t On, const Ticket &Earlier) : On(On), Earlier(Earlier) {}

  cudaError_t add(const Graph &Sorted) {
    for (const GraphNode *Each : Sorted.Order)
      if (const cudaError_t Status = Each->IsEnabled ? add(Each->Does) : cudaSuccess)
        return Status;
    return cudaSuccess;
  }

  cudaError_t flush() {
    const auto Run = [All = std::exchange(Pending, {})] {
      for (const Work &Action : All)
        if (const cudaError_t Status = Action())
          return Status;
      return cudaSuccess;
    };
    return device().submit(On, {.Action = Run}, {Earlier});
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
    Pending.push_back(Does.Action);
    return cudaSuccess;
  }

  cudaStream_t On;
  Ticket Earlier;
  std::vector<Work> Pending;
};

/// Marks what the graph allocates and frees, unless any of it is in the wrong state.
bool claimMemory(const Executable &Launched) {
  const bool FreesFirst = Launched.Flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
  DenseMap<OrderedAllocation *, bool> InUse;
  for (const GraphNode *Each : Launched.Sorted->Order)
    if (OrderedAllocation *Memory = Each->Does.memory().get()) {
      const bool Allocates = Each->Does.Type == cudaGraphNodeTypeMemAlloc;
      bool &State = InUse.try_emplace(Memory, Memory->isInUse()).first->second;
      if (std::exchange(State, Allocates) == Allocates && !(Allocates && FreesFirst))
        return false;
    }
  for (const auto &[Memory, State] : InUse)
    Memory->setInUse(State);
  return true;
}

cudaError_t instantiateWith(cudaGraphExec_t *Into, cudaGraph_t Handle,
                            cudaGraphInstantiateParams *Given) {
  if (!Given)
    return cudaErrorInvalidValue;
  Given->errNode_out = nullptr;
  Given->result_out = cudaGraphInstantiateError;
  if (Given->flags & cudaGraphInstantiateFlagDeviceLaunch)
    return refuse("launching a graph from a kernel");
  const std::shared_ptr<Graph> Source = device().Graphs.find(Handle);
  if (!Into || !Source || (Source->managesMemory() && !Source->Instance.expired()))
    return cudaErrorInvalidValue;
  const auto Made = std::make_shared<Executable>(Source->clone(), Given->flags);
  if (const GraphNode *Stuck = Made->Sorted->sort()) {
    Given->errNode_out = handleOf(Stuck->Original);
    Given->result_out = cudaGraphInstantiateInvalidStructure;
    return cudaErrorInvalidValue;
  }
  Source->Instance = Made;
  Given->result_out = cudaGraphInstantiateSuccess;
  return give(Into, device().Executables.add(Made));
}

cudaError_t instantiate(cudaGraphExec_t *Into, cudaGraph_t Handle, unsigned long long Flags) {
  cudaGraphInstantiateParams Given{Flags};
  return instantiateWith(Into, Handle, &Given);
}

cudaError_t getFlags(cudaGraphExec_t Handle, unsigned long long *Into) {
  const std::shared_ptr<Executable> Found = device().Executables.find(Handle);
  return Found ? give(Into, Found->Flags & ~cudaGraphInstantiateFlagUpload) : cudaErrorInvalidValue;
}

cudaError_t updateFrom(cudaGraphExec_t Handle, cudaGraph_t Source,
                       cudaGraphExecUpdateResultInfo *Into) {
  give(Into, {cudaGraphExecUpdateError});
  const std::shared_ptr<Executable> Old = device().Executables.find(Handle);
  const std::shared_ptr<Graph> Found = device().Graphs.find(Source);
  const std::shared_ptr<Graph> New = Found ? Found->clone() : nullptr;
  if (!Old || !New || New->sort())
    return cudaErrorInvalidValue;
  const cudaGraphExecUpdateResultInfo Updated = update(*Old->Sorted, *New);
  give(Into, Updated);
  return Updated.result ? cudaErrorGraphExecUpdateFailure : cudaSuccess;
}

/// Null unless it is a kernel, a copy or a fill.
GraphNode *findSwitchable(cudaGraphExec_t Handle, cudaGraphNode_t Node) {
  GraphNode *Found = findInExecutable(Handle, Node);
  return Found && Found->Does.Type <= cudaGraphNodeTypeMemset ? Found : nullptr;
}

cudaError_t setEnabled(cudaGraphExec_t Handle, cudaGraphNode_t Node, unsigned IsEnabled) {
  GraphNode *Found = findSwitchable(Handle, Node);
  return Found ? give(&Found->IsEnabled, IsEnabled != 0) : cudaErrorInvalidValue;
}

cudaError_t getEnabled(cudaGraphExec_t Handle, cudaGraphNode_t Node, unsigned *Into) {
  const GraphNode *Found = findSwitchable(Handle, Node);
  return Found ? give(Into, Found->IsEnabled) : cudaErrorInvalidValue;
}

cudaError_t launch(cudaGraphExec_t Handle, cudaStream_t On) {
  const std::shared_ptr<Executable> Found = device().Executables.find(Handle);
  const std::shared_ptr<Stream> Queue = device().stream(On);
  if (!Found || !Queue)
    return Found ? BadHandle : cudaErrorInvalidValue;
  if (device().isCapturing(On))
    return Found->Sorted->managesMemory() ? cudaErrorNotSupported
                                          : device().submit(On, Found->Sorted->asChild());
  if (!claimMemory(*Found))
    return cudaErrorInvalidValue;
  Launcher Pieces(On, Found->LastLaunch);
  cudaError_t Status = Pieces.add(*Found->Sorted);
  Status = Status ? Status : Pieces.flush();
  if (Status == cudaSuccess)
    Found->LastLaunch = Queue->end();
  return Status;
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
          ENTRY_POINT(cudaGraphExecUpdate, updateFrom),
          ENTRY_POINT(cudaGraphNodeSetEnabled, setEnabled),
          ENTRY_POINT(cudaGraphNodeGetEnabled, getEnabled),
          ENTRY_POINT(cudaGraphUpload, acceptHint),
          ENTRY_POINT(cudaGraphLaunch, launch),
          ENTRY_POINT(cudaGraphExecDestroy, destroy)};
}

} // namespace curepl::cpu
