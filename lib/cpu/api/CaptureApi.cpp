// Recording a stream's work in a graph.
#include "cpu/api/EntryPoints.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

cudaError_t start(cudaStream_t Handle, std::shared_ptr<Graph> Into, Edges After,
                  cudaStreamCaptureMode Mode) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue || Queue == device().DefaultStream)
    return Queue ? cudaErrorStreamCaptureUnsupported : BadHandle;
  if (Mode > cudaStreamCaptureModeRelaxed)
    return cudaErrorInvalidValue;
  const std::scoped_lock Guard(device().Captures.Lock);
  if (Queue->Capturing.isActive())
    return cudaErrorIllegalState;
  const auto Begun =
      std::make_shared<Capture>(std::move(Into), Queue.get(), Mode, Queue->isBlocking());
  device().Captures.add(Begun);
  return give(&Queue->Capturing, {Begun, std::move(After)});
}

cudaError_t begin(cudaStream_t Handle, cudaStreamCaptureMode Mode) {
  return start(Handle, std::make_shared<Graph>(), {}, Mode);
}

cudaError_t beginIn(cudaStream_t Handle, cudaGraph_t Into, const cudaGraphNode_t *After,
                    const cudaGraphEdgeData *Data, size_t Count, cudaStreamCaptureMode Mode) {
  const std::shared_ptr<Graph> Owner = device().Graphs.find(Into);
  Edges Earlier;
  return Owner && readEdges(*Owner, After, Data, Count, Earlier)
             ? start(Handle, Owner, Earlier, Mode)
             : cudaErrorInvalidValue;
}

cudaError_t end(cudaStream_t Handle, cudaGraph_t *Into) {
  give(Into, nullptr);
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  const std::scoped_lock Guard(device().Captures.Lock);
  if (!Queue || !Queue->Capturing.isActive())
    return Queue ? cudaErrorIllegalState : BadHandle;
  Capture &Ending = *Queue->Capturing.Of;
  if (Ending.Origin != Queue.get())
    return Ending.invalidate(cudaErrorStreamCaptureUnmatched);
  const std::shared_ptr<Graph> Recorded = Ending.Recorded;
  Queue->Capturing.followNothing();
  device().Captures.endFrom(*Queue);
  if (Ending.Mode != cudaStreamCaptureModeRelaxed && Ending.Thread != std::this_thread::get_id())
    return cudaErrorStreamCaptureWrongThread;
  if (Ending.Invalidated)
    return cudaErrorStreamCaptureInvalidated;
  if (!Ending.LooseEnds.empty())
    return cudaErrorStreamCaptureUnjoined;
  return Into ? give(Into, device().Graphs.add(Recorded)) : cudaSuccess;
}

cudaError_t getStatus(cudaStream_t Handle, cudaStreamCaptureStatus *Into) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue)
    return BadHandle;
  const std::scoped_lock Guard(device().Captures.Lock);
  if (Queue == device().DefaultStream && device().Captures.barLegacyStream())
    return cudaErrorStreamCaptureImplicit;
  return give(Into, !Queue->Capturing.isActive()       ? cudaStreamCaptureStatusNone
                    : Queue->Capturing.Of->Invalidated ? cudaStreamCaptureStatusInvalidated
                                                       : cudaStreamCaptureStatusActive);
}

cudaError_t describe(cudaStream_t Handle, cudaStreamCaptureStatus *Status, unsigned long long *Id,
                     cudaGraph_t *Into, const cudaGraphNode_t **Tail,
                     const cudaGraphEdgeData **Data, size_t *Count) {
  if (Data && !Tail)
    return cudaErrorInvalidValue;
  const std::scoped_lock Guard(device().Captures.Lock);
  if (const cudaError_t Failed = getStatus(Handle, Status);
      Failed || *Status != cudaStreamCaptureStatusActive)
    return Failed;
  CapturePoint &Point = device().stream(Handle)->Capturing;
  Point.TailNodes.clear();
  Point.TailData.clear();
  for (const Edge &Each : Point.Tail) {
    if (Tail && !Data && Each.bits() != 0)
      return cudaErrorLossyQuery;
    Point.TailNodes.push_back(handleOf(Each.Node));
    Point.TailData.push_back(Each.Data);
  }
  give(Id, Point.Of->Id);
  if (Into)
    *Into = device().Graphs.add(Point.Of->Recorded);
  give(Tail, Point.TailNodes.data());
  give(Data, Point.TailData.data());
  give(Count, Point.Tail.size());
  return cudaSuccess;
}

cudaError_t changeTail(cudaStream_t Handle, cudaGraphNode_t *Given, const cudaGraphEdgeData *Data,
                       size_t Count, unsigned Flags) {
  const std::scoped_lock Guard(device().Captures.Lock);
  if (!device().isCapturing(Handle))
    return cudaErrorIllegalState;
  CapturePoint &Point = device().stream(Handle)->Capturing;
  Edges Added;
  if (Flags > cudaStreamSetCaptureDependencies ||
      !readEdges(*Point.Of->Recorded, Given, Data, Count, Added))
    return cudaErrorInvalidValue;
  if (Flags == cudaStreamSetCaptureDependencies)
    Point.followNothing();
  Point.alsoFollow(Added);
  return cudaSuccess;
}

cudaError_t exchangeMode(cudaStreamCaptureMode *Mode) {
  return Mode && *Mode <= cudaStreamCaptureModeRelaxed
             ? give(Mode, std::exchange(caller().CaptureMode, *Mode))
             : cudaErrorInvalidValue;
}

} // namespace

EntryPoints captureEntryPoints() {
  return {ENTRY_POINT(cudaStreamBeginCapture, begin),
          ENTRY_POINT(cudaStreamBeginCaptureToGraph, beginIn),
          ENTRY_POINT(cudaStreamEndCapture, end),
          ENTRY_POINT(cudaStreamIsCapturing, getStatus),
          ENTRY_POINT(cudaStreamGetCaptureInfo, describe),
          ENTRY_POINT(cudaStreamUpdateCaptureDependencies, changeTail),
          ENTRY_POINT(cudaThreadExchangeStreamCaptureMode, exchangeMode)};
}

} // namespace curepl::cpu
