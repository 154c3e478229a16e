// Adds the steps that call the checker to a program.
#pragma once

#include "cpu/check/Plan.h"

namespace curepl::cpu {

/// The gap to flatten a kernel with, if it has that many shared variables.
uint64_t sharedGapFor(size_t Variables);

/// The program's blocks must be in order, and stay so.
Plan instrument(Program &Code, const ptx::Module &Module);

} // namespace curepl::cpu
