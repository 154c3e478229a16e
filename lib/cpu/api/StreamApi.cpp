// Streams and events.
#include "cpu/api/Device.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

constexpr cudaError_t BadHandle = cudaErrorInvalidResourceHandle;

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

cudaError_t createEventWithFlags(cudaEvent_t *Into, unsigned Flags) {
  return Into ? give(Into, device().Events.add(std::make_shared<Event>(Flags)))
              : cudaErrorInvalidValue;
}

cudaError_t createEvent(cudaEvent_t *Into) { return createEventWithFlags(Into, cudaEventDefault); }
cudaError_t destroyEvent(cudaEvent_t Handle) {
  return device().Events.remove(Handle) ? cudaSuccess : BadHandle;
}

cudaError_t recordWithFlags(cudaEvent_t Handle, cudaStream_t On, unsigned Flags) {
  if (Flags == cudaEventRecordDefault)
    return recordEvent(Handle, On);
  if (!device().Events.find(Handle))
    return BadHandle;
  return device().isCapturing(On)
             ? device().submit(On, {.Type = cudaGraphNodeTypeEventRecord, .Details = Handle})
             : cudaErrorIllegalState;
}

cudaError_t synchroniseEvent(cudaEvent_t Handle) {
  const std::shared_ptr<Event> Marker = device().Events.find(Handle);
  if (!Marker)
    return BadHandle;
  return Marker->Captured.isActive() ? cudaErrorCapturedEvent : device().finish({Marker->Point});
}

cudaError_t queryEvent(cudaEvent_t Handle) {
  const std::shared_ptr<Event> Marker = device().Events.find(Handle);
  return Marker && !Marker->Point.isReached() ? cudaErrorNotReady : synchroniseEvent(Handle);
}

cudaError_t getElapsed(float *Into, cudaEvent_t From, cudaEvent_t To) {
  const std::shared_ptr<Event> Ends[] = {device().Events.find(From), device().Events.find(To)};
  if (any_of(Ends, [](const auto &End) {
        return !End || !End->Time || (End->Flags & cudaEventDisableTiming);
      }))
    return BadHandle;
  if (!Ends[0]->Point.isReached() || !Ends[1]->Point.isReached())
    return cudaErrorNotReady;
  return give(Into,
              std::chrono::duration<float, std::milli>(*Ends[1]->Time - *Ends[0]->Time).count());
}

} // namespace

cudaError_t planHostCall(const cudaHostNodeParams &Given, Task &Planned) {
  if (!Given.fn)
    return cudaErrorInvalidValue;
  return give(&Planned, {cudaGraphNodeTypeHost,
                         [Given] { return Given.fn(Given.userData), cudaSuccess; }, Given});
}

cudaError_t recordEvent(cudaEvent_t Handle, cudaStream_t On) {
  const std::shared_ptr<Event> Marker = device().Events.find(Handle);
  const std::shared_ptr<Stream> Queue = device().stream(On);
  if (!Marker || !Queue)
    return BadHandle;
  *Marker = {Marker->Flags};
  if (Queue->Capturing.isActive()) {
    Marker->Captured = Queue->Capturing;
    return cudaSuccess;
  }
  Marker->Time = std::make_shared<std::chrono::steady_clock::time_point>();
  const cudaError_t Status =
      device().submit(On, {cudaGraphNodeTypeEventRecord, [Time = Marker->Time] {
                             *Time = std::chrono::steady_clock::now();
                             return cudaSuccess;
                           }});
  Marker->Point = Queue->end();
  return Status;
}

cudaError_t waitForEvent(cudaStream_t Handle, cudaEvent_t Awaited, unsigned Flags) {
  const std::shared_ptr<Event> Marker = device().Events.find(Awaited);
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Marker || !Queue)
    return BadHandle;
  CapturePoint &Own = Queue->Capturing;
  if (Own.isActive() && Flags == cudaEventWaitExternal)
    return device().submit(Handle, {.Type = cudaGraphNodeTypeWaitEvent, .Details = Awaited});
  if (!Marker->Captured.isActive()) {
    if (Own.isActive())
      return Marker->Time ? cudaErrorStreamCaptureIsolation : cudaSuccess;
    return device().submit(Handle, {cudaGraphNodeTypeWaitEvent}, {Marker->Point});
  }
  if (!Own.isActive())
    Own = {Marker->Captured.Of};
  if (Own.Of != Marker->Captured.Of)
    return cudaErrorStreamCaptureMerge;
  Own.alsoFollow(Marker->Captured.Tail);
  return cudaSuccess;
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
          ENTRY_POINT(cudaStreamWaitEvent, waitForEvent),
          ENTRY_POINT(cudaLaunchHostFunc, launchHostFunction),
          ENTRY_POINT(cudaStreamAddCallback, addCallback),
          ENTRY_POINT(cudaEventCreate, createEvent),
          ENTRY_POINT(cudaEventCreateWithFlags, createEventWithFlags),
          ENTRY_POINT(cudaEventDestroy, destroyEvent),
          ENTRY_POINT(cudaEventRecord, recordEvent),
          ENTRY_POINT(cudaEventRecordWithFlags, recordWithFlags),
          ENTRY_POINT(cudaEventSynchronize, synchroniseEvent),
          ENTRY_POINT(cudaEventQuery, queryEvent),
          ENTRY_POINT(cudaEventElapsedTime, getElapsed)};
}

} // namespace curepl::cpu
