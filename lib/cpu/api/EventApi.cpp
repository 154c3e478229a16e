// Recording events, waiting for them and timing them.
#include "cpu/api/EntryPoints.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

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

EntryPoints eventEntryPoints() {
  return {ENTRY_POINT(cudaEventCreate, createEvent),
          ENTRY_POINT(cudaEventCreateWithFlags, createEventWithFlags),
          ENTRY_POINT(cudaEventDestroy, destroyEvent),
          ENTRY_POINT(cudaEventRecord, recordEvent),
          ENTRY_POINT(cudaEventRecordWithFlags, recordWithFlags),
          ENTRY_POINT(cudaEventSynchronize, synchroniseEvent),
          ENTRY_POINT(cudaEventQuery, queryEvent),
          ENTRY_POINT(cudaEventElapsedTime, getElapsed),
          ENTRY_POINT(cudaStreamWaitEvent, waitForEvent)};
}

} // namespace curepl::cpu
