// Makes a recursive call a jump, with the caller's registers kept on the thread's own stack. Lanes
// at different depths are then just lanes in different blocks, and barriers and locks work at any
// depth.
#pragma once

#include "cpu/flow/Program.h"

namespace curepl::cpu {

struct RecursiveCall {
  /// An empty block that goes straight on to what follows the call.
  unsigned Site;
  /// The callee's first block, and the Switch that its returns go through.
  unsigned Entry;
  unsigned Return;
  /// The callee, and all that is flattened into it, have registers from this one up.
  unsigned FirstRegister;
  /// The callee's registers for the addresses of its results and parameters, and those addresses.
  std::vector<std::pair<unsigned, Source>> Arguments;
};

/// `Frame` is the register that local variables are relative to; Code.LocalSize is their size, and
/// becomes that of the whole stack.
void lowerRecursion(Program &Code, llvm::ArrayRef<RecursiveCall> Calls, unsigned Frame,
                    uint64_t StackSize);

} // namespace curepl::cpu
