// Streams and events. A stream is a queue with a thread of its own.
#pragma once

#include "cpu/api/Capture.h"
#include "cpu/api/Handles.h"
#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>

namespace curepl::cpu {

class Stream;

/// A point in a stream.
struct Ticket {
  std::shared_ptr<Stream> Of;
  uint32_t Count = 0;

  bool isReached() const;
  void wait() const;
};

class Stream : public std::enable_shared_from_this<Stream> {
public:
  /// The first work to fail sets `Fault`, and from then on only work that `RunsAfterFault` runs.
  Stream(std::atomic<cudaError_t> &Fault, unsigned Flags) : Flags(Flags), Fault(Fault) {}

  void enqueue(Task Planned, std::vector<Ticket> After = {});
  Ticket end() { return {shared_from_this(), Enqueued}; }
  /// Its thread ends when the queue is empty.
  void close() { enqueue({.Action = nullptr}); }
  bool isBlocking() const { return Flags != cudaStreamNonBlocking; }

  const unsigned Flags;
  const unsigned long long Id = newId();
  /// Its handle is no longer valid, though its work may go on.
  std::atomic<bool> IsDestroyed = false;
  CapturePoint Capturing;
  /// Hints, which are only given back. The device's lock guards them.
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> Attributes;

private:
  friend Ticket;
  struct Entry {
    Work Action;
    std::vector<Ticket> After;
    bool RunsAfterFault;
  };

  void serve();

  std::atomic<cudaError_t> &Fault;
  std::mutex Lock;
  std::deque<Entry> Queue;
  bool HasThread = false;
  std::atomic<uint32_t> Enqueued = 0;
  std::atomic<uint32_t> Completed = 0;
};

/// What an event stood for when it was last recorded.
struct EventRecord {
  /// These two are null until it is recorded outside a capture.
  Ticket Point;
  std::shared_ptr<std::chrono::steady_clock::time_point> Time;
  CapturePoint Captured;
};

struct Event {
  const unsigned Flags;
  /// The captures' lock guards it.
  EventRecord Latest;
};

} // namespace curepl::cpu
