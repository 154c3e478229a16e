#pragma once

#include "cpu/flow/Program.h"
#include "llvm/ADT/SparseBitVector.h"

namespace curepl::cpu {

using RegisterSet = llvm::SparseBitVector<>;

/// For each block, the registers that a thread entering it may still read.
std::vector<RegisterSet> findLiveIn(const Program &Code);

} // namespace curepl::cpu
