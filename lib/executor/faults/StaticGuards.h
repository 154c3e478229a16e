// The locks around the initialisers of static locals. A fault jumps out of an initialiser, and the
// next call would wait for ever on the lock that it left held.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace curepl {

/// A stand-in for one of the C++ runtime's guard functions, or null for any other name.
void *findGuardFunction(llvm::StringRef Name);

/// Releases the locks that this thread holds, so that their initialisers run again.
void abandonStaticGuards();

} // namespace curepl
