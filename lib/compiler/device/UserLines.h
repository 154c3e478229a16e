#pragma once

#include "llvm/IR/Function.h"

namespace curepl {

/// Gives code from library headers the line of the user's call, as LLVM's PTX has no `inlined_at`.
void moveToUserLines(llvm::Function &Body);

} // namespace curepl
