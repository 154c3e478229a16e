// For a session with a Listener: passes on values, stderr and requests for input. Two pipes could
// not keep stdout and stderr in order, so the `stderr` and `stdin` of C and C++ are replaced.
#pragma once

#include "protocol/Channel.h"
#include "protocol/RelayMessages.h"
#include <atomic>
#include <mutex>

namespace curepl {

/// There is at most one in a process, and it is never destroyed.
class Relay {
public:
  Relay(Channel Session, const std::atomic<bool> &Muted);

  /// Returns once the session has delivered it.
  RelayReply send(const Relayed &Message);

private:
  ssize_t read(char *Into, size_t Size);

  const pid_t Process = getpid();
  std::mutex Lock;
  Channel Session;
  const std::atomic<bool> &Muted;
  /// Of the last line of input.
  std::string Unread;
};

} // namespace curepl
