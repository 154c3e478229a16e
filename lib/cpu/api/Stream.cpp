#include "cpu/api/Stream.h"

#include "cpu/run/Waiting.h"
#include <thread>
#include <utility>

namespace curepl::cpu {
namespace {

/// As on a GPU, the host waits when it is this far ahead.
constexpr uint32_t MaxQueued = 1 << 16;

bool hasPassed(uint32_t Count, uint32_t Mark) { return static_cast<int32_t>(Count - Mark) >= 0; }

} // namespace

bool Ticket::isReached() const { return !Of || hasPassed(Of->Completed, Count); }

void Ticket::wait() const {
  if (Of)
    waitUntil(Of->Completed, [this](uint32_t Completed) { return hasPassed(Completed, Count); });
}

void Stream::enqueue(Task Planned, std::vector<Ticket> After) {
  waitUntil(Completed, [this](uint32_t Done) { return Enqueued - Done < MaxQueued; });
  {
    const std::scoped_lock Guard(Lock);
    if (!HasThread && !Planned.Action)
      return;
    if (!std::exchange(HasThread, true))
      std::thread([Self = shared_from_this()] { Self->serve(); }).detach();
    Queue.emplace_back(std::move(Planned.Action), std::move(After), Planned.RunsAfterFault);
    ++Enqueued;
  }
  Enqueued.notify_all();
}

void Stream::serve() {
  for (bool IsOpen = true; IsOpen; ++Completed, Completed.notify_all()) {
    waitUntil(Enqueued, [this](uint32_t Count) { return Count != Completed; });
    std::unique_lock Guard(Lock);
    const auto [Action, After, RunsAfterFault] = std::move(Queue.front());
    Queue.pop_front();
    Guard.unlock();

    for (const Ticket &Each : After)
      Each.wait();
    IsOpen = Action != nullptr;
    if (IsOpen && (RunsAfterFault || Fault == cudaSuccess))
      if (const cudaError_t Status = Action())
        Fault = Status;
  }
}

} // namespace curepl::cpu
