// Takes Jupyter's SIGINT on a thread of its own, as ZeroMQ throws when a signal ends one of its
// calls.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace curepl {

class Interrupter {
public:
  /// Must come before any other thread. `OnInterrupt` is called on the interrupter's.
  explicit Interrupter(std::function<void()> OnInterrupt);
  ~Interrupter();

  /// While it is set, an interrupt also ends the system call that the main thread waits in.
  std::atomic<bool> BreaksWait = false;

private:
  void watch();

  std::function<void()> OnInterrupt;
  const pthread_t MainThread = pthread_self();
  std::atomic<bool> Stopping = false;
  std::thread Watcher;
};

} // namespace curepl
