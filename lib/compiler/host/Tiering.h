// Decides whether code is worth optimising. Straight-line code that runs once is not: it takes
// longer to optimise than to run.
#pragma once

#include "compiler/ir/DefinitionStore.h"

namespace curepl {

bool hasLoop(const llvm::Function &Function);

/// Whether running the roots may repeat something that is not optimised yet: a loop, a recursion,
/// or a function whose address is taken and which anything may therefore call.
bool mayRunLong(llvm::ArrayRef<Symbol *> Roots,
                llvm::function_ref<bool(const Symbol &)> IsOptimised);

/// The optimiser makes an endless loop of a recursion with no base case, which should overflow the
/// stack and be reported.
void keepEndlessRecursion(llvm::Function &Function);

} // namespace curepl
