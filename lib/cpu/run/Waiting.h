#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace curepl::cpu {

/// Waits until the counter satisfies `IsDone`; whoever changes it must notify. It yields for a
/// moment first, as waking a thread takes longer than a small kernel.
template <class Predicate> void waitUntil(const std::atomic<uint32_t> &Counter, Predicate IsDone) {
  if (IsDone(Counter.load()))
    return;
  const auto SpinEnd = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  for (uint32_t Seen = Counter; !IsDone(Seen); Seen = Counter) {
    if (std::chrono::steady_clock::now() < SpinEnd)
      std::this_thread::yield();
    else
      Counter.wait(Seen);
  }
}

} // namespace curepl::cpu
