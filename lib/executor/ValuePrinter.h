// Prints a value by its shape, as `(type) value`.
#pragma once

#include "protocol/Shape.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace curepl {

/// Memory that only a device can read in place.
class RemoteMemory {
public:
  struct Region {
    const char *Start;
    /// From there to the end of the allocation.
    uint64_t Size;
    /// Such as "device".
    llvm::StringRef Space;
  };

  virtual ~RemoteMemory() = default;
  /// Nothing for host memory.
  virtual std::optional<Region> regionAt(const void *Address) = 0;
  /// Given a place in a device variable's host shadow, the same place in the variable.
  virtual Region variableAt(const void *InShadow) = 0;
  virtual std::string read(const char *Address, size_t Size) = 0;
};

struct PrintedValue {
  const ValueShape &Described;
  /// The ones that the shapes refer to by number.
  llvm::ArrayRef<void *> Functions;
  const void *Address;
  /// Null without CUDA.
  RemoteMemory *Remote;
};

std::string printValue(const PrintedValue &Value);

/// The JSON that the value's mime_bundle_repr gives; empty if it has none.
std::string printBundle(const PrintedValue &Value);

/// One of the functions that prelude/Printing.h calls back, or null.
void *findPrinterCallback(llvm::StringRef Name);

} // namespace curepl
