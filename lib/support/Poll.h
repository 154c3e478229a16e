// Asks about one descriptor without reading from it.
#pragma once

#include <chrono>
#include <poll.h>

namespace curepl {

/// A hang-up always counts. A negative time is no limit.
inline bool hasEvent(int Descriptor, short Wanted, std::chrono::milliseconds Within = {}) {
  pollfd Watched{Descriptor, Wanted, 0};
  return poll(&Watched, 1, static_cast<int>(Within.count())) > 0;
}

} // namespace curepl
