// Recording events, waiting for them and timing them.
#include "cpu/api/EntryPoints.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Clock = std::chrono::steady_clock;

cudaError_t createEventWithFlags(cudaEvent_t *Into, unsigned Flags) {
  if (!Into ||
      (Flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) ||
      ((Flags & cudaEventInterprocess) && !(Flags & cudaEventDisableTiming)))
    return cudaErrorInvalidValue;
  return give(Into, device().Events.add(std::make_shared<Event>(Flags)));
}

cudaError_t createEvent(cudaEvent_t *Into) { return createEventWithFlags(Into, cudaEventDefault); }
cudaError_t destroyEvent(cudaEvent_t Handle) {
  return device().Events.remove(Handle) ? cudaSuccess : BadHandle;
}

cudaError_t recordWithFlags(cudaEvent_t Handle, cudaStream_t On, unsigned Flags) {
  if (Flags == cudaEventRecordDefault)
    return recordEvent(Handle, On);
  if (Flags != cudaEventRecordExternal)
    return cudaErrorInvalidValue;
  if (!device().Events.find(Handle))
    return BadHandle;
  return device().isCapturing(On)
             ? device().submit(On, {.Type = cudaGraphNodeTypeEventRecord, .Details = Handle})
             : cudaErrorIllegalState;
}

/// The host cannot learn anything of a record that is part of a capture.
cudaError_t readRecord(cudaEvent_t Handle, EventRecord &Into) {
  const std::shared_ptr<Event> Marker = device().Events.find(Handle);
  if (!Marker)
    return BadHandle;
  const std::scoped_lock Guard(device().Captures.Lock);
  Into = Marker->Latest;
  return Into.Captured.isActive() ? Into.Captured.Of->invalidate(cudaErrorCapturedEvent)
                                  : cudaSuccess;
}

template <bool Waits> cudaError_t await(cudaEvent_t Handle) {
  EventRecord Latest;
  const cudaError_t Status = readRecord(Handle, Latest);
  return Status ? Status : awaitPoints({Latest.Point}, Waits);
}

cudaError_t getElapsed(float *Into, cudaEvent_t From, cudaEvent_t To) {
  std::array<EventRecord, 2> Ends;
  for (const auto [Handle, End] : zip(std::array{From, To}, Ends)) {
    if (const cudaError_t Status = readRecord(Handle, End))
      return Status;
    if (!End.Time || (device().Events.find(Handle)->Flags & cudaEventDisableTiming))
      return BadHandle;
  }
  if (!Ends[0].Point.isReached() || !Ends[1].Point.isReached())
    return cudaErrorNotReady;
  return give(Into,
              std::chrono::duration<float, std::milli>(*Ends[1].Time - *Ends[0].Time).count());
}

/// Makes the stream part of a capture, if it is not yet, and puts it after the point.
cudaError_t join(Stream &Queue, const CapturePoint &Point) {
  Capture &Joined = *Point.Of;
  CapturePoint &Own = Queue.Capturing;
  if (&Queue == device().DefaultStream.get())
    return Joined.invalidate(cudaErrorStreamCaptureImplicit);
  if (!Own.isActive())
    Own = {Point.Of};
  if (Own.Of != Point.Of)
    return Own.Of->invalidate(Joined.invalidate(cudaErrorStreamCaptureMerge));
  Joined.HasBlockingStream |= Queue.isBlocking();
  Own.alsoFollow(Point.Tail);
  return cudaSuccess;
}

} // namespace

cudaError_t recordEvent(cudaEvent_t Handle, cudaStream_t On) {
  const std::shared_ptr<Event> Marker = device().Events.find(Handle);
  const std::shared_ptr<Stream> Queue = device().stream(On);
  if (!Marker || !Queue)
    return BadHandle;
  if (const std::scoped_lock Guard(device().Captures.Lock); Queue->Capturing.isActive())
    return Queue->Capturing.Of->Invalidated ? cudaErrorStreamCaptureInvalidated
                                            : give(&Marker->Latest, {.Captured = Queue->Capturing});
  const auto Time = std::make_shared<Clock::time_point>();
  const auto Stamp = [Time] { return give(Time.get(), Clock::now()); };
  if (const cudaError_t Status = device().submit(On, {.Action = Stamp}))
    return Status;
  const std::scoped_lock Guard(device().Captures.Lock);
  return give(&Marker->Latest, {Queue->end(), Time});
}

cudaError_t waitForEvent(cudaStream_t Handle, cudaEvent_t Awaited, unsigned Flags) {
  const std::shared_ptr<Event> Marker = device().Events.find(Awaited);
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Marker || !Queue)
    return BadHandle;
  if (Flags > cudaEventWaitExternal)
    return cudaErrorInvalidValue;
  std::unique_lock Guard(device().Captures.Lock);
  const EventRecord Latest = Marker->Latest;
  CapturePoint &Own = Queue->Capturing;
  if (Own.isActive() && Flags == cudaEventWaitExternal)
    return Own.record({.Type = cudaGraphNodeTypeWaitEvent, .Details = Awaited});
  if (Latest.Captured.isActive())
    return join(*Queue, Latest.Captured);
  if (Own.isActive())
    return Latest.Time ? Own.Of->invalidate(cudaErrorStreamCaptureIsolation) : cudaSuccess;
  Guard.unlock();
  return device().submit(Handle, {}, {Latest.Point});
}

EntryPoints eventEntryPoints() {
  return {ENTRY_POINT(cudaEventCreate, createEvent),
          ENTRY_POINT(cudaEventCreateWithFlags, createEventWithFlags),
          ENTRY_POINT(cudaEventDestroy, destroyEvent),
          ENTRY_POINT(cudaEventRecord, recordEvent),
          ENTRY_POINT(cudaEventRecordWithFlags, recordWithFlags),
          ENTRY_POINT(cudaEventSynchronize, await<true>),
          ENTRY_POINT(cudaEventQuery, await<false>),
          ENTRY_POINT(cudaEventElapsedTime, getElapsed),
          ENTRY_POINT(cudaStreamWaitEvent, waitForEvent)};
}

} // namespace curepl::cpu
