#include "cpu/api/Stream.h"

#include "cpu/run/Waiting.h"
#include "llvm/ADT/STLExtras.h"
#include <thread>
#include <utility>

namespace curepl::cpu {
namespace {

/// As on a GPU, the host waits when it is this far ahead.
constexpr uint32_t MaxQueued = 1 << 16;

bool hasPassed(uint32_t Count, uint32_t Mark) { return static_cast<int32_t>(Count - Mark) >= 0; }

} // namespace

unsigned long long newId() {
  static std::atomic<unsigned long long> Latest = 0;
  return ++Latest;
}

void CapturePoint::alsoFollow(const std::vector<GraphNode *> &Nodes) {
  for (GraphNode *Each : Nodes)
    if (!llvm::is_contained(Tail, Each))
      Tail.push_back(Each);
}

bool Ticket::isReached() const { return !Of || hasPassed(Of->Completed, Count); }

void Ticket::wait() const {
  if (Of)
    waitUntil(Of->Completed, [this](uint32_t Completed) { return hasPassed(Completed, Count); });
}

void Stream::enqueue(Work Action, std::vector<Ticket> After) {
  waitUntil(Completed, [this](uint32_t Done) { return Enqueued - Done < MaxQueued; });
  {
    const std::scoped_lock Guard(Lock);
    if (!HasThread && !Action)
      return;
    if (!std::exchange(HasThread, true))
      std::thread([Self = shared_from_this()] { Self->serve(); }).detach();
    Queue.emplace_back(std::move(Action), std::move(After));
    ++Enqueued;
  }
  Enqueued.notify_all();
}

void Stream::serve() {
  for (bool IsOpen = true; IsOpen; ++Completed, Completed.notify_all()) {
    waitUntil(Enqueued, [this](uint32_t Count) { return Count != Completed; });
    std::unique_lock Guard(Lock);
    const auto [Action, After] = std::move(Queue.front());
    Queue.pop_front();
    Guard.unlock();

    for (const Ticket &Each : After)
      Each.wait();
    IsOpen = Action != nullptr;
    if (IsOpen && Fault == cudaSuccess)
      if (const cudaError_t Status = Action())
        Fault = Status;
  }
}

} // namespace curepl::cpu
