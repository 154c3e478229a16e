// Translates a kernel to one LLVM function, a KernelEntry.
//
// Each block has a mask of the lanes that wait in it. A block ends by handing its lanes to its
// successors and jumping to the earliest block that has any; where the analysis shows that no lane
// can be waiting elsewhere, that is an ordinary branch.
#pragma once

#include "cpu/flow/Analysis.h"
#include "cpu/run/Abi.h"
#include "llvm/IR/Module.h"

namespace curepl::cpu {

/// The error names what is not implemented.
llvm::Expected<KernelLayout> emitKernel(const Analysis &Facts, const AddressWindow &Window,
                                        bool HasAvx512, llvm::Function &Into);

} // namespace curepl::cpu
