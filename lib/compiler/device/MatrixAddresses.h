// LLVM infers the address space of every access but wmma's. A tile in shared memory is then read
// through a generic address, a word at a time, where nvcc has one ldmatrix.
#pragma once

#include "llvm/IR/Function.h"

namespace curepl {

/// For optimised code.
void narrowMatrixAddresses(llvm::Function &Function);

} // namespace curepl
