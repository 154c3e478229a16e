// Gives the session a reason when a compiler runs out of stack or memory.
#pragma once

#include "protocol/Channel.h"

namespace curepl {

/// Also fixes the size of the stack. `Session` must live as long as the process.
void reportExhaustionTo(const Channel &Session);

} // namespace curepl
