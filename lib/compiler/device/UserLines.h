// Gives code from library headers the line of the user's call, as LLVM's PTX has no `inlined_at`.
#pragma once

#include "llvm/IR/Function.h"

namespace curepl {

void moveToUserLines(llvm::Function &Body);

} // namespace curepl
