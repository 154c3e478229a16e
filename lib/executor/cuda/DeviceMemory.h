// Finds and reads what is in a device's memory, for showing it.
#pragma once

#include "llvm/Support/Error.h"
#include <optional>

namespace curepl {

class Device;

struct DeviceRegion {
  const char *Start;
  /// From there to the end of the allocation or variable.
  uint64_t Size;
  /// Such as "device".
  llvm::StringRef Space;
};

/// Given a place in a device variable's host shadow, the same place in the variable. Nothing for
/// any other address.
llvm::Expected<std::optional<DeviceRegion>> findBehindShadow(Device &Cuda, const void *Address);

/// For the value printer, which user code calls: a failure is thrown as an InputFailure.
class DeviceMemory {
public:
  /// If `Waits`, the first read waits for the work that may still be writing.
  DeviceMemory(Device &Cuda, bool Waits) : Cuda(Cuda), Waits(Waits) {}

  /// Nothing for host memory.
  std::optional<DeviceRegion> regionAt(const void *Address) const;
  DeviceRegion variableAt(const void *InShadow) const;
  std::string read(const char *Address, size_t Size);

private:
  Device &Cuda;
  bool Waits;
};

} // namespace curepl
