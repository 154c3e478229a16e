// The compiler process. It must stay single-threaded, as it is checkpointed by fork().
#pragma once

#include "protocol/Channel.h"

namespace curepl {

/// Answers CompilerRequests until the session hangs up.
[[noreturn]] void runCompiler(Channel Session);

} // namespace curepl
