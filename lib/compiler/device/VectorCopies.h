// Clang copies a float4 with memcpy, which LLVM splits into narrow accesses or sends through local
// memory. Makes each such copy 128-bit loads and stores, as nvcc does.
#pragma once

#include "llvm/IR/Function.h"

namespace curepl {

void widenVectorCopies(llvm::Function &Body);

} // namespace curepl
