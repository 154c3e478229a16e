// Streams and events. A stream is a queue with a thread of its own.
#pragma once

#include "cpu/api/Graph.h"
#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>

namespace curepl::cpu {

/// A number that nothing else in the process has had.
unsigned long long newId();

class Stream;

/// A point in a stream.
struct Ticket {
  std::shared_ptr<Stream> Of;
  uint32_t Count = 0;

  bool isReached() const;
  void wait() const;
};

/// What the streams that record into one graph share.
struct Capture {
  /// Null once the capture has ended.
  std::shared_ptr<Graph> Recorded;
  const Stream *Origin = nullptr;
  bool Invalidated = false;
  unsigned long long Id = newId();
};

/// Where a stream or an event stands in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> Of;
  /// The nodes that what comes next depends on.
  std::vector<GraphNode *> Tail;
  /// Only for cudaStreamGetCaptureInfo to point at.
  std::vector<cudaGraphEdgeData> TailEdges;

  bool isActive() const { return Of && Of->Recorded; }
  void alsoFollow(const std::vector<GraphNode *> &Nodes);
};

class Stream : public std::enable_shared_from_this<Stream> {
public:
  /// The first work to fail sets `Fault`, and from then on no stream's work runs.
  Stream(std::atomic<cudaError_t> &Fault, unsigned Flags) : Flags(Flags), Fault(Fault) {}

  void enqueue(Work Action, std::vector<Ticket> After = {});
  Ticket end() { return {shared_from_this(), Enqueued}; }
  /// Its thread ends when the queue is empty.
  void close() { enqueue(nullptr); }

  const unsigned Flags;
  const unsigned long long Id = newId();
  CapturePoint Capturing;
  /// Hints, which are only given back.
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> Attributes;

private:
  friend Ticket;
  void serve();

  std::atomic<cudaError_t> &Fault;
  std::mutex Lock;
  std::deque<std::pair<Work, std::vector<Ticket>>> Queue;
  bool HasThread = false;
  std::atomic<uint32_t> Enqueued = 0;
  std::atomic<uint32_t> Completed = 0;
};

struct Event {
  unsigned Flags;
  /// Has no stream until the event is recorded.
  Ticket Point;
  std::shared_ptr<std::chrono::steady_clock::time_point> Time;
  CapturePoint Captured;
};

} // namespace curepl::cpu
