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
  explicit Relay(Channel Session);

  /// Returns once the session has delivered it.
  RelayReply send(const Relayed &Message);

  std::atomic<bool> Muted = false;

private:
  ssize_t read(char *Into, size_t Size);

  const pid_t Process = getpid();
  std::mutex Lock;
  Channel Session;
  /// Of the last line of input.
  std::string Unread;
};

} // namespace curepl
