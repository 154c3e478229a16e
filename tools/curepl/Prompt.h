// The terminal prompt, on libedit.
#pragma once

#include "curepl/Session.h"
#include "llvm/ADT/StringRef.h"

namespace curepl {

/// Reads and runs lines until the session ends or the user types Ctrl-D. `Program` is this binary.
void runPrompt(Session &Interpreter, llvm::StringRef Program);

} // namespace curepl
