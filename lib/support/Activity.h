#pragma once

#include <cstdint>
#include <string>

namespace curepl {

/// A kernel, a copy or a fill that a device has run.
struct Activity {
  /// A kernel's symbol, or words such as "copy, host to device".
  std::string Name;
  double Seconds = 0;
  /// Zero for a kernel.
  uint64_t Bytes = 0;
};

inline std::string nameOfCopy(bool FromDevice, bool ToDevice) {
  return std::string("copy, ") + (FromDevice ? "device" : "host") + " to " +
         (ToDevice ? "device" : "host");
}

inline constexpr const char *NameOfFill = "memset";

} // namespace curepl
