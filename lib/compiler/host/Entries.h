// Finds the functions that run an input.
#pragma once

#include "protocol/Code.h"
#include "llvm/IR/Module.h"

namespace curepl {

/// Moves the module's constructors and destructors to Code.Entries and Code.Finalizers, and deletes
/// the functions that only served to call them in order.
void extractEntries(llvm::Module &Module, HostCode &Code);

} // namespace curepl
