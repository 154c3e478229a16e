// Prints a value by its shape, as `(type) value`.
#pragma once

#include "protocol/Shape.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace curepl {

/// `Functions` are the ones that the shapes refer to by number.
std::string printValue(const ValueShape &Described, llvm::ArrayRef<void *> Functions,
                       const void *Value);

/// The JSON that the value's mime_bundle_repr gives; empty if it has none.
std::string printBundle(const ValueShape &Described, llvm::ArrayRef<void *> Functions,
                        const void *Value);

/// One of the functions that prelude/Printing.h calls back, or null.
void *findPrinterCallback(llvm::StringRef Name);

} // namespace curepl
