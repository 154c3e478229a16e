// Waits for a worker or for Ctrl-C, whichever comes first.
#pragma once

#include "protocol/Channel.h"
#include "llvm/Support/Errno.h"
#include <chrono>
#include <poll.h>
#include <sys/eventfd.h>

namespace curepl {

class Interrupts {
public:
  enum class Event : uint8_t { Message, Interrupt, Timeout };

  /// Safe in a signal handler and from any thread.
  void raise() const { eventfd_write(Counter.get(), 1); }

  void clear() const {
    eventfd_t Count = 0;
    eventfd_read(Counter.get(), &Count);
  }

  Event wait(const Channel &Worker, std::optional<std::chrono::milliseconds> Limit) const {
    pollfd Watched[] = {{Worker.descriptor(), POLLIN, 0}, {Counter.get(), POLLIN, 0}};
    if (llvm::sys::RetryAfterSignal(-1, poll, +Watched, 2, Limit ? Limit->count() : -1) == 0)
      return Event::Timeout;
    if (Watched[0].revents != 0)
      return Event::Message;
    clear();
    return Event::Interrupt;
  }

private:
  Descriptor Counter{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
};

} // namespace curepl
