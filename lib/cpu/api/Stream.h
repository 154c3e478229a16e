// Streams, events and graphs. A stream is a queue with a thread of its own.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <driver_types.h>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace curepl::cpu {

using Work = std::function<cudaError_t()>;

struct GraphNode {
  cudaGraphNodeType Type;
  Work Action;
  std::vector<GraphNode *> Dependencies;
};

struct Graph {
  GraphNode *add(cudaGraphNodeType Type, Work Action, std::vector<GraphNode *> Dependencies) {
    return &Nodes.emplace_back(Type, std::move(Action), std::move(Dependencies));
  }

  std::deque<GraphNode> Nodes;
};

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
  std::unique_ptr<Graph> Recorded = std::make_unique<Graph>();
  const Stream *Origin = nullptr;
  bool Invalidated = false;
  bool Ended = false;
};

/// Where a stream or an event stands in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> Of;
  /// The nodes that what comes next depends on.
  std::vector<GraphNode *> Tail;

  bool isActive() const { return Of && !Of->Ended; }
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
  CapturePoint Capturing;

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
