// Prints a value by its shape, as `(type) value`.
#pragma once

#include "executor/cuda/DeviceMemory.h"
#include "protocol/Shape.h"
#include "llvm/ADT/ArrayRef.h"

namespace curepl {

struct PrintedValue {
  const ValueShape &Described;
  /// The ones that the shapes refer to by number.
  llvm::ArrayRef<void *> Functions;
  const void *Address;
  /// Null without CUDA.
  DeviceMemory *Remote;
};

std::string printValue(const PrintedValue &Value);

/// The JSON that the value's mime_bundle_repr gives; empty if it has none.
std::string printBundle(const PrintedValue &Value);

/// One of the functions that prelude/Printing.h calls back, or null.
void *findPrinterCallback(llvm::StringRef Name);

} // namespace curepl
