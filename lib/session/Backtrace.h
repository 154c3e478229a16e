// Turns the executor's code addresses into the user's files and lines.
#pragma once

#include "protocol/ExecutorMessages.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace curepl {

/// One line for each frame, read from the line tables of the inputs' object files.
std::string describeBacktrace(const std::vector<CodeAddress> &Frames,
                              llvm::function_ref<llvm::StringRef(unsigned Input)> ObjectOf);

} // namespace curepl
