// Streams, events and stream capture.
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

/// The priority, and the device's number.
cudaError_t getZero(cudaStream_t Handle, int *Into) {
  return device().stream(Handle) ? give(Into, 0) : BadHandle;
}

cudaError_t launchHostFunction(cudaStream_t Handle, cudaHostFn_t Function, void *Data) {
  return device().submit(Handle, cudaGraphNodeTypeHost,
                         [=] { return Function(Data), cudaSuccess; });
}

cudaError_t addCallback(cudaStream_t Handle, cudaStreamCallback_t Function, void *Data, unsigned) {
  return device().submit(Handle, cudaGraphNodeTypeHost,
                         [=] { return Function(Handle, cudaSuccess, Data), cudaSuccess; });
}

cudaError_t createEventWithFlags(cudaEvent_t *Into, unsigned Flags) {
  return Into ? give(Into, device().Events.add(std::make_shared<Event>(Flags)))
              : cudaErrorInvalidValue;
}

cudaError_t createEvent(cudaEvent_t *Into) { return createEventWithFlags(Into, cudaEventDefault); }
cudaError_t destroyEvent(cudaEvent_t Handle) {
  return device().Events.remove(Handle) ? cudaSuccess : BadHandle;
}

cudaError_t record(cudaEvent_t Handle, cudaStream_t On) {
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
      device().submit(On, cudaGraphNodeTypeEventRecord, [Time = Marker->Time] {
        *Time = std::chrono::steady_clock::now();
        return cudaSuccess;
      });
  Marker->Point = Queue->end();
  return Status;
}

cudaError_t recordWithFlags(cudaEvent_t Handle, cudaStream_t On, unsigned Flags) {
  return Flags == cudaEventRecordDefault ? record(Handle, On) : cudaErrorNotSupported;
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

cudaError_t waitForEvent(cudaStream_t Handle, cudaEvent_t Awaited, unsigned) {
  const std::shared_ptr<Event> Marker = device().Events.find(Awaited);
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Marker || !Queue)
    return BadHandle;
  CapturePoint &Own = Queue->Capturing;
  if (!Marker->Captured.isActive()) {
    if (Own.isActive())
      return Marker->Time ? cudaErrorStreamCaptureIsolation : cudaSuccess;
    return device().submit(Handle, cudaGraphNodeTypeWaitEvent, [] { return cudaSuccess; },
                           {Marker->Point});
  }
  if (!Own.isActive())
    Own = {Marker->Captured.Of};
  if (Own.Of != Marker->Captured.Of)
    return cudaErrorStreamCaptureMerge;
  append_range(Own.Tail, Marker->Captured.Tail);
  return cudaSuccess;
}

cudaError_t beginCapture(cudaStream_t Handle, cudaStreamCaptureMode) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue || Queue == device().DefaultStream)
    return Queue ? cudaErrorStreamCaptureUnsupported : BadHandle;
  if (Queue->Capturing.isActive())
    return cudaErrorIllegalState;
  Queue->Capturing = {std::make_shared<Capture>()};
  Queue->Capturing.Of->Origin = Queue.get();
  return cudaSuccess;
}

cudaError_t endCapture(cudaStream_t Handle, cudaGraph_t *Into) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue || !Queue->Capturing.isActive())
    return Queue ? cudaErrorIllegalState : BadHandle;
  Capture &Ending = *Queue->Capturing.Of;
  if (Ending.Origin != Queue.get())
    return cudaErrorStreamCaptureUnmatched;
  Ending.Ended = true;
  give(Into, Ending.Invalidated ? nullptr : device().Graphs.add(std::move(Ending.Recorded)));
  return Ending.Invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t isCapturing(cudaStream_t Handle, cudaStreamCaptureStatus *Into) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue)
    return BadHandle;
  return give(Into, !Queue->Capturing.isActive()       ? cudaStreamCaptureStatusNone
                    : Queue->Capturing.Of->Invalidated ? cudaStreamCaptureStatusInvalidated
                                                       : cudaStreamCaptureStatusActive);
}

cudaError_t exchangeCaptureMode(cudaStreamCaptureMode *Mode) {
  thread_local cudaStreamCaptureMode Own = cudaStreamCaptureModeGlobal;
  return Mode ? give(Mode, std::exchange(Own, *Mode)) : cudaErrorInvalidValue;
}

} // namespace

EntryPoints streamEntryPoints() {
  return {ENTRY_POINT(cudaStreamCreate, createStream),
          ENTRY_POINT(cudaStreamCreateWithFlags, createWithFlags),
          ENTRY_POINT(cudaStreamCreateWithPriority, createWithPriority),
          ENTRY_POINT(cudaStreamDestroy, destroyStream),
          ENTRY_POINT(cudaStreamSynchronize, synchroniseStream),
          ENTRY_POINT(cudaStreamQuery, queryStream),
          ENTRY_POINT(cudaStreamGetFlags, getFlags),
          ENTRY_POINT(cudaStreamGetPriority, getZero),
          ENTRY_POINT(cudaStreamGetDevice, getZero),
          ENTRY_POINT(cudaStreamWaitEvent, waitForEvent),
          ENTRY_POINT(cudaLaunchHostFunc, launchHostFunction),
          ENTRY_POINT(cudaStreamAddCallback, addCallback),
          ENTRY_POINT(cudaEventCreate, createEvent),
          ENTRY_POINT(cudaEventCreateWithFlags, createEventWithFlags),
          ENTRY_POINT(cudaEventDestroy, destroyEvent),
          ENTRY_POINT(cudaEventRecord, record),
          ENTRY_POINT(cudaEventRecordWithFlags, recordWithFlags),
          ENTRY_POINT(cudaEventSynchronize, synchroniseEvent),
          ENTRY_POINT(cudaEventQuery, queryEvent),
          ENTRY_POINT(cudaEventElapsedTime, getElapsed),
          ENTRY_POINT(cudaStreamBeginCapture, beginCapture),
          ENTRY_POINT(cudaStreamEndCapture, endCapture),
          ENTRY_POINT(cudaStreamIsCapturing, isCapturing),
          ENTRY_POINT(cudaThreadExchangeStreamCaptureMode, exchangeCaptureMode)};
}

} // namespace curepl::cpu
