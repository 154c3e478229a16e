// Tab completion: commands and files here, and everything in C++ from the host compiler.
#pragma once

#include "curepl/Session.h"
#include "session/Commands.h"

namespace curepl {

/// `Open` is the unfinished input that `Text` continues.
Session::Completions completeText(llvm::StringRef Open, llvm::StringRef Text, Engine &Core,
                                  const Commands &Meta);

} // namespace curepl
