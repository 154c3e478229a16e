// LLVM marks a loop that it has unrolled `nounroll`, and nvcc does not, so only under nvcc would
// the assembler unroll it further. That costs a tight loop 10%.
#pragma once

#include "llvm/IR/Module.h"

namespace curepl {

/// Before optimising: notes the loops that have a `#pragma unroll`, which has the last word.
void markUnrollPragmas(llvm::Function &Body);

/// After optimising: takes the mark off the other loops, unless they only run a few times.
void leaveUnrollingToAssembler(llvm::Module &Unit);

} // namespace curepl
