#pragma once

#include "llvm/IR/Function.h"

namespace curepl {

/// Makes the optimiser treat the function's inline PTX as nvcc's does.
void mendInlineAssembly(llvm::Function &Body);

} // namespace curepl
