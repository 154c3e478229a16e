// `for (i = threadIdx.x; i < 256; i += 32)` runs at most eight times, so LLVM writes it out with a
// branch after each turn, and each load then waits for the one before. Unrolled in groups, as by
// nvcc, the loads of a group are in flight together.
#pragma once

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace curepl {

void unrollShortLoopsInGroups(llvm::PassBuilder &Builder);

} // namespace curepl
