// Completion and descriptions: commands and files here, and everything in C++ from the host
// compiler.
#pragma once

#include "curepl/Session.h"
#include "session/Commands.h"

namespace curepl {

/// `Open` is the unfinished input that `Lines` continue.
Session::Completions completeText(llvm::StringRef Open, llvm::StringRef Lines, Engine &Core,
                                  const Commands &Meta);

std::string describeText(llvm::StringRef Text, Engine &Core, const Commands &Meta);

} // namespace curepl
