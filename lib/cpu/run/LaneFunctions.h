// The LaneFunctions that kernels call. Operands are in BlockState::In, in the instruction's order,
// and the result goes to BlockState::Out. A `find` function returns null for a form that it does
// not have.
#pragma once

#include "cpu/ptx/Syntax.h"
#include "cpu/run/Abi.h"
#include <bit>

namespace curepl::cpu {

template <class Visitor> void forEachLane(uint32_t Mask, Visitor Visit) {
  for (; Mask != 0; Mask &= Mask - 1)
    Visit(std::countr_zero(Mask));
}

/// Only the block's own thread sees shared memory, so that needs no locked instruction.
LaneFunction findAtomic(llvm::StringRef Operation, ptx::Type Type, ptx::Space Where);

/// For match and redux. The second operand is each lane's members.
LaneFunction findWarpFunction(llvm::StringRef Operation, ptx::Type Type);

/// For mbarrier.
LaneFunction findBarrierOperation(llvm::StringRef Operation);

/// vprintf and the like get the addresses of their result and parameters.
LaneFunction findDriverFunction(llvm::StringRef Name);

LaneFunction findTranscendental(llvm::StringRef Opcode);
void findNthSetBit(BlockState &State, uint32_t Mask);
void readClock(BlockState &State, uint32_t Mask);
/// Takes a destination, a source, a size, and how much of that size to copy; the rest becomes zero.
void copyAndFill(BlockState &State, uint32_t Mask);

} // namespace curepl::cpu
