#include "Interrupter.h"

#include <csignal>
#include <cstdlib>
#include <unistd.h>

namespace curepl {
namespace {

sigset_t onlyInterrupt() {
  sigset_t Signals{};
  sigaddset(&Signals, SIGINT);
  return Signals;
}

} // namespace

Interrupter::Interrupter(std::function<void()> OnInterrupt) : OnInterrupt(std::move(OnInterrupt)) {
  struct sigaction Wake{};
  Wake.sa_handler = [](int) {};
  sigaction(SIGUSR1, &Wake, nullptr);
  const sigset_t Signals = onlyInterrupt();
  pthread_sigmask(SIG_BLOCK, &Signals, nullptr);
  Watcher = std::thread([this] { watch(); });
}

Interrupter::~Interrupter() {
  Stopping = true;
  pthread_kill(Watcher.native_handle(), SIGINT);
  Watcher.join();
}

void Interrupter::watch() {
  const sigset_t Signals = onlyInterrupt();
  const timespec Second{1, 0};
  const pid_t Parent = getppid();
  while (!Stopping) {
    // Jupyter sets this unless the kernel is meant to outlive it.
    if (getppid() != Parent && std::getenv("JPY_PARENT_PID"))
      _exit(1);
    if (sigtimedwait(&Signals, nullptr, &Second) != SIGINT || Stopping)
      continue;
    OnInterrupt();
    // The wait may not have begun yet.
    for (; BreaksWait; std::this_thread::sleep_for(std::chrono::milliseconds(10)))
      pthread_kill(MainThread, SIGUSR1);
  }
}

} // namespace curepl
