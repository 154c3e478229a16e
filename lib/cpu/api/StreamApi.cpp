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

cudaError_t destroyStream(cudaStream_t Handle) {
  const std::shared_ptr<Stream> Queue = device().Streams.find(Handle);
  if (!Queue)
    return BadHandle;
  // Its work goes on, and must still be waited for, so it stays listed until that is done.
  Queue->enqueue([Handle] { return device().Streams.remove(Handle), cudaSuccess; });
  Queue->close();
  return cudaSuccess;
}

cudaError_t synchroniseStream(cudaStream_t Handle) { return device().finishStream(Handle); }

cudaError_t queryStream(cudaStream_t Handle) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  return Queue && !device().pendingBefore(*Queue).empty() ? cudaErrorNotReady
                                                          : synchroniseStream(Handle);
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
  return Queue ? give(Into, Queue->Attributes[Attribute]) : BadHandle;
}

cudaError_t setAttribute(cudaStream_t Handle, cudaStreamAttrID Attribute,
                         const cudaStreamAttrValue *Value) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue)
    return BadHandle;
  return Value ? give(&Queue->Attributes[Attribute], *Value) : cudaErrorInvalidValue;
}

cudaError_t copyAttributes(cudaStream_t To, cudaStream_t From) {
  const std::shared_ptr<Stream> Ends[] = {device().stream(To), device().stream(From)};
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

cudaError_t addCallback(cudaStream_t Handle, cudaStreamCallback_t Function, void *Data, unsigned) {
  return device().submit(Handle, {cudaGraphNodeTypeHost, [=] {
                                    return Function(Handle, cudaSuccess, Data), cudaSuccess;
                                  }});
}

} // namespace

cudaError_t planHostCall(const cudaHostNodeParams &Given, Task &Planned) {
  if (!Given.fn)
    return cudaErrorInvalidValue;
  return give(&Planned, {cudaGraphNodeTypeHost,
                         [Given] { return Given.fn(Given.userData), cudaSuccess; }, Given});
}

EntryPoints streamEntryPoints() {
  return {ENTRY_POINT(cudaStreamCreate, createStream),
          ENTRY_POINT(cudaStreamCreateWithFlags, createWithFlags),
          ENTRY_POINT(cudaStreamCreateWithPriority, createWithPriority),
          ENTRY_POINT(cudaStreamDestroy, destroyStream),
          ENTRY_POINT(cudaStreamSynchronize, synchroniseStream),
          ENTRY_POINT(cudaStreamQuery, queryStream),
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
