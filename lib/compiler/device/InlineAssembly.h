// Makes the optimiser treat inline PTX as nvcc's does.
#pragma once

#include "llvm/IR/Function.h"

namespace curepl {

void mendInlineAssembly(llvm::Function &Body);

} // namespace curepl
