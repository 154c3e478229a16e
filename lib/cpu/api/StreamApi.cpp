// Streams, and host functions in them.
#include "cpu/api/EntryPoints.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

cudaError_t createWithPriority(cudaStream_t *Into, unsigned Flags, int) {
  if (!Into || Flags > cudaStreamNonBlocking)
    return cudaErrorInvalidValue;
  return give(Into, device().Streams.add(std::make_shared<Stream>(device().Fault, Flags)));
}

cudaError_t createWithFlags(cudaStream_t *Into, unsigned Flags) {
  return createWithPriority(Into, Flags, 0);
}
cudaError_t createStream(cudaStream_t *Into) { return createWithFlags(Into, cudaStreamDefault); }

cudaError_t destroyStream(cudaStream_t Handle) { return device().destroyStream(Handle); }

template <bool Waits> cudaError_t await(cudaStream_t Handle) {
  std::vector<Ticket> Pending;
  const cudaError_t Status = device().findPending(Handle, Pending);
  return Status ? Status : awaitPoints(Pending, Waits);
}

cudaError_t getFlags(cudaStream_t Handle, unsigned *Into) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  return Queue ? give(Into, Queue->Flags) : BadHandle;
}

cudaError_t getId(cudaStream_t Handle, unsigned long long *Into) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  return Queue ? give(Into, Queue->Id) : BadHandle;
}

cudaError_t getAttribute(cudaStream_t Handle, cudaStreamAttrID Attribute,
                         cudaStreamAttrValue *Into) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  const std::scoped_lock Guard(device().Lock);
  return Queue ? give(Into, Queue->Attributes[Attribute]) : BadHandle;
}

cudaError_t setAttribute(cudaStream_t Handle, cudaStreamAttrID Attribute,
                         const cudaStreamAttrValue *Value) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue)
    return BadHandle;
  const std::scoped_lock Guard(device().Lock);
  return Value ? give(&Queue->Attributes[Attribute], *Value) : cudaErrorInvalidValue;
}

cudaError_t copyAttributes(cudaStream_t To, cudaStream_t From) {
  const std::shared_ptr<Stream> Ends[] = {device().stream(To), device().stream(From)};
  const std::scoped_lock Guard(device().Lock);
  return Ends[0] && Ends[1] ? give(&Ends[0]->Attributes, Ends[1]->Attributes) : BadHandle;
}

/// The priority, and the device's number.
cudaError_t getZero(cudaStream_t Handle, int *Into) {
  return device().stream(Handle) ? give(Into, 0) : BadHandle;
}

cudaError_t launchHostFunction(cudaStream_t Handle, cudaHostFn_t Function, void *Data) {
  Task Planned;
  const cudaError_t Status = planHostCall({Function, Data}, Planned);
  return Status ? Status : device().submit(Handle, std::move(Planned));
}

/// What kernels have printed comes before what a host function prints.
void enterHostCode() {
  caller().ServesStream = true;
  device().Host.flushOutput();
}

cudaError_t addCallback(cudaStream_t Handle, cudaStreamCallback_t Function, void *Data,
                        unsigned Flags) {
  if (!Function || Flags != 0)
    return cudaErrorInvalidValue;
  // A graph cannot hold it, and this is how a capturing stream refuses.
  if (device().isCapturing(Handle))
    return device().finishStream(Handle);
  const auto Call = [=] {
    enterHostCode();
    Function(Handle, device().Fault, Data);
    return cudaSuccess;
  };
  return device().submit(Handle, {.Action = Call, .RunsAfterFault = true});
}

} // namespace

cudaError_t planHostCall(const cudaHostNodeParams &Given, Task &Planned) {
  if (!Given.fn)
    return cudaErrorInvalidValue;
  const auto Call = [Given] {
    enterHostCode();
    Given.fn(Given.userData);
    return cudaSuccess;
  };
  return give(&Planned, {cudaGraphNodeTypeHost, Call, Given});
}

cudaError_t awaitPoints(const std::vector<Ticket> &Points, bool Waits) {
  if (const cudaError_t Status = device().checkUnsafeCall())
    return Status;
  return Waits || all_of(Points, std::mem_fn(&Ticket::isReached)) ? device().finish(Points)
                                                                  : cudaErrorNotReady;
}

EntryPoints streamEntryPoints() {
  return {ENTRY_POINT(cudaStreamCreate, createStream),
          ENTRY_POINT(cudaStreamCreateWithFlags, createWithFlags),
          ENTRY_POINT(cudaStreamCreateWithPriority, createWithPriority),
          ENTRY_POINT(cudaStreamDestroy, destroyStream),
          ENTRY_POINT(cudaStreamSynchronize, await<true>),
          ENTRY_POINT(cudaStreamQuery, await<false>),
          ENTRY_POINT(cudaStreamGetFlags, getFlags),
          ENTRY_POINT(cudaStreamGetId, getId),
          ENTRY_POINT(cudaStreamGetAttribute, getAttribute),
          ENTRY_POINT(cudaStreamSetAttribute, setAttribute),
          ENTRY_POINT(cudaStreamCopyAttributes, copyAttributes),
          ENTRY_POINT(cudaStreamGetPriority, getZero),
          ENTRY_POINT(cudaStreamGetDevice, getZero),
          ENTRY_POINT(cudaLaunchHostFunc, launchHostFunction),
          ENTRY_POINT(cudaStreamAddCallback, addCallback)};
}

} // namespace curepl::cpu
