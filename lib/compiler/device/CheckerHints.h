// What the CPU device's checker could not otherwise tell from optimised PTX.
#pragma once

#include "llvm/IR/Module.h"

namespace curepl {

/// Before optimising, which would fold away a read of shared memory that nothing writes.
void keepSharedReads(llvm::Module &Unit);

/// After optimising. A thread that goes round a barrier to the kernel's end looks like one that has
/// returned, which is allowed. So a kernel with no `return` ends in an instruction that does
/// nothing.
void markCommonEnd(llvm::Function &Kernel);

} // namespace curepl
