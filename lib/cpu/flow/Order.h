// Puts a program's blocks in the order in which divergent lanes take turns.
//
// The lanes in the earliest block run first. Every edge goes forward except one for each loop, from
// a latch that comes after the whole body. So lanes that part meet again at the first block they
// share, and none starts an iteration before all have finished the last.
#pragma once

#include "cpu/flow/Program.h"

namespace curepl::cpu {

/// Also drops the blocks that are empty or cannot be reached.
void orderBlocks(Program &Code);

} // namespace curepl::cpu
