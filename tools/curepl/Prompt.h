// The terminal prompt, on libedit.
#pragma once

#include "curepl/Session.h"
#include <chrono>

namespace curepl {

/// Reads and runs lines until the session ends or the user types Ctrl-D.
void runPrompt(Session &Interpreter);

/// Whether reading the standard input would not block.
bool inputIsWaiting(std::chrono::milliseconds Within = {});

} // namespace curepl
