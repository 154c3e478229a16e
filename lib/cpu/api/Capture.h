// Streams that record their work in a graph, and what no thread may do meanwhile.
#pragma once

#include "cpu/api/Graph.h"
#include "cpu/api/Handles.h"
#include "llvm/ADT/DenseSet.h"
#include <thread>

namespace curepl::cpu {

class Stream;

/// What the streams that record into one graph share.
struct Capture {
  /// Gives back the reason.
  cudaError_t invalidate(cudaError_t Why);

  /// Null once the capture has ended.
  std::shared_ptr<Graph> Recorded;
  const Stream *Origin = nullptr;
  cudaStreamCaptureMode Mode = cudaStreamCaptureModeGlobal;
  bool HasBlockingStream = false;
  bool Invalidated = false;
  /// The recorded nodes that nothing follows yet. In the end, the origin must stand after them.
  llvm::DenseSet<const GraphNode *> LooseEnds;
  const std::thread::id Thread = std::this_thread::get_id();
  const unsigned long long Id = newId();
};

/// Where a stream or an event stands in a capture.
struct CapturePoint {
  bool isActive() const { return Of && Of->Recorded; }
  cudaError_t record(Task Planned);
  void alsoFollow(const Edges &Added);
  void followNothing();

  std::shared_ptr<Capture> Of;
  /// The nodes that what comes next depends on.
  Edges Tail;
  /// Only for cudaStreamGetCaptureInfo to point at.
  std::vector<cudaGraphNode_t> TailNodes;
  std::vector<cudaGraphEdgeData> TailData;
};

/// The captures that are under way. A check that fails invalidates those in its way.
class OpenCaptures {
public:
  void add(std::shared_ptr<Capture> Begun);
  /// Ends the capture that began in the stream, if there is one.
  void endFrom(const Stream &Origin);
  bool isEmpty();

  /// The legacy stream would have to wait for a blocking stream, which is not running its work.
  bool barLegacyStream();
  cudaError_t checkLegacyUse();
  cudaError_t checkDeviceWait();
  /// For a call that a graph could not repeat, by a thread in that mode.
  cudaError_t checkUnsafeCall(cudaStreamCaptureMode Mode);

  /// Guards every Capture and CapturePoint too. It is never held while waiting for a stream.
  std::recursive_mutex Lock;

private:
  cudaError_t invalidate(cudaError_t Why, llvm::function_ref<bool(const Capture &)> IsInTheWay);

  std::vector<std::shared_ptr<Capture>> All;
};

} // namespace curepl::cpu
