// Reads a script from the standard input, which it shares with user code.
#pragma once

#include "curepl/Session.h"
#include <chrono>

namespace curepl {

/// Reads and runs lines until the session or the input ends.
void runPipe(Session &Interpreter);

/// Whether reading the standard input would not block.
bool inputIsWaiting(std::chrono::milliseconds Within = {});

} // namespace curepl
