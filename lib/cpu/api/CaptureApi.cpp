// Recording a stream's work in a graph.
#include "cpu/api/EntryPoints.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

cudaError_t start(cudaStream_t Handle, std::shared_ptr<Graph> Into,
                  std::vector<GraphNode *> After) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue || Queue == device().DefaultStream)
    return Queue ? cudaErrorStreamCaptureUnsupported : BadHandle;
  if (Queue->Capturing.isActive())
    return cudaErrorIllegalState;
  Queue->Capturing = {std::make_shared<Capture>(std::move(Into), Queue.get()), std::move(After)};
  return cudaSuccess;
}

cudaError_t begin(cudaStream_t Handle, cudaStreamCaptureMode) {
  return start(Handle, std::make_shared<Graph>(), {});
}

cudaError_t beginIn(cudaStream_t Handle, cudaGraph_t Into, const cudaGraphNode_t *After,
                    const cudaGraphEdgeData *, size_t Count, cudaStreamCaptureMode) {
  const std::shared_ptr<Graph> Owner = device().Graphs.find(Into);
  std::vector<GraphNode *> Earlier;
  return Owner && readNodes(*Owner, After, Count, Earlier) ? start(Handle, Owner, Earlier)
                                                           : cudaErrorInvalidValue;
}

cudaError_t end(cudaStream_t Handle, cudaGraph_t *Into) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue || !Queue->Capturing.isActive())
    return Queue ? cudaErrorIllegalState : BadHandle;
  Capture &Ending = *Queue->Capturing.Of;
  if (Ending.Origin != Queue.get())
    return cudaErrorStreamCaptureUnmatched;
  const std::shared_ptr<Graph> Recorded = std::move(Ending.Recorded);
  give(Into, Ending.Invalidated ? nullptr : device().Graphs.add(Recorded));
  return Ending.Invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t getStatus(cudaStream_t Handle, cudaStreamCaptureStatus *Into) {
  const std::shared_ptr<Stream> Queue = device().stream(Handle);
  if (!Queue)
    return BadHandle;
  return give(Into, !Queue->Capturing.isActive()       ? cudaStreamCaptureStatusNone
                    : Queue->Capturing.Of->Invalidated ? cudaStreamCaptureStatusInvalidated
                                                       : cudaStreamCaptureStatusActive);
}

cudaError_t describe(cudaStream_t Handle, cudaStreamCaptureStatus *Status, unsigned long long *Id,
                     cudaGraph_t *Into, const cudaGraphNode_t **Tail,
                     const cudaGraphEdgeData **Edges, size_t *Count) {
  if (const cudaError_t Failed = getStatus(Handle, Status);
      Failed || *Status != cudaStreamCaptureStatusActive)
    return Failed;
  CapturePoint &Point = device().stream(Handle)->Capturing;
  Point.TailEdges.resize(Point.Tail.size());
  give(Id, Point.Of->Id);
  give(Into, device().Graphs.add(Point.Of->Recorded));
  give(Tail, reinterpret_cast<const cudaGraphNode_t *>(Point.Tail.data()));
  give(Edges, Point.TailEdges.data());
  give(Count, Point.Tail.size());
  return cudaSuccess;
}

cudaError_t changeTail(cudaStream_t Handle, cudaGraphNode_t *Given, const cudaGraphEdgeData *,
                       size_t Count, unsigned Flags) {
  if (!device().isCapturing(Handle))
    return cudaErrorIllegalState;
  CapturePoint &Point = device().stream(Handle)->Capturing;
  std::vector<GraphNode *> Nodes;
  if (!readNodes(*Point.Of->Recorded, Given, Count, Nodes))
    return cudaErrorInvalidValue;
  if (Flags == cudaStreamSetCaptureDependencies)
    Point.Tail.clear();
  Point.alsoFollow(Nodes);
  return cudaSuccess;
}

cudaError_t exchangeMode(cudaStreamCaptureMode *Mode) {
  thread_local cudaStreamCaptureMode Own = cudaStreamCaptureModeGlobal;
  return Mode ? give(Mode, std::exchange(Own, *Mode)) : cudaErrorInvalidValue;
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
