// Waits for a worker or for Ctrl-C, whichever comes first.
#pragma once

#include "protocol/Channel.h"
#include <chrono>
#include <functional>
#include <sys/eventfd.h>

namespace curepl {

class Interrupts {
public:
  enum class Event : uint8_t { Message, Interrupt, Timeout, Other };

  /// Safe in a signal handler and from any thread.
  void raise() const { eventfd_write(Counter.get(), 1); }
  bool isRaised() const;
  void clear() const;

  /// From now on, every wait calls `Serve` whenever the descriptor is readable.
  void serveMeanwhile(int Readable, std::function<void()> Serve);

  /// `Other` is one more descriptor to watch.
  Event wait(int Readable, std::optional<std::chrono::milliseconds> Limit, int Other = -1) const;
  Event wait(const Channel &Worker, std::optional<std::chrono::milliseconds> Limit,
             int Other = -1) const {
    return wait(Worker.descriptor(), Limit, Other);
  }

private:
  Descriptor Counter{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  int Served = -1;
  std::function<void()> Server;
};

} // namespace curepl
