// Tells a thread that skips a barrier from one that has returned, which no barrier waits for.
#pragma once

#include "cpu/flow/Program.h"

namespace curepl::cpu {

/// The last block with work in it that every path from `From` goes through, and that does not lead
/// back. ExitBlock if there is none. The program's blocks must be in order.
unsigned findRejoin(const Program &Code, unsigned From);

} // namespace curepl::cpu
