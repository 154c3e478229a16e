// Runs other programs for meta commands.
#pragma once

#include "session/Console.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace curepl {

/// Runs it on the console's streams. Its exit status is its own business.
llvm::Error runProgram(llvm::ArrayRef<llvm::StringRef> Arguments, const Console &Out,
                       const Interrupts &Keys);

/// Its standard output, if it succeeds.
llvm::Expected<std::string> outputOf(llvm::ArrayRef<llvm::StringRef> Arguments, const Console &Out,
                                     const Interrupts &Keys);

} // namespace curepl
