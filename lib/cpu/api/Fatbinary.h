// Reads what the CPU device needs out of a fatbinary.
#pragma once

#include "llvm/ADT/StringMap.h"

namespace curepl::cpu {

struct FatbinaryContents {
  llvm::StringRef Ptx;
  /// By kernel, from the cubin, so that a launch that a GPU would refuse is refused here too.
  llvm::StringMap<int> RegisterCounts;
};

/// The image must not be compressed.
FatbinaryContents readFatbinary(const char *Image);

} // namespace curepl::cpu
