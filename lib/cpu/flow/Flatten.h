// Makes a Program of a kernel. Each call gets its own copy of the callee, unless it is recursive.
#pragma once

#include "cpu/flow/Program.h"
#include "llvm/Support/Error.h"

namespace curepl::cpu {

/// Where each parameter lies in a launch's buffer, and then that buffer's size.
std::vector<uint64_t> parameterOffsets(const ptx::Function &Kernel);

/// `Addresses` has the module's global and constant variables. The kernel sees `SharedGap` more
/// bytes before each shared variable than there are, which only the checker can undo.
llvm::Expected<Program> flatten(const ptx::Module &Module, const ptx::Function &Kernel,
                                const llvm::StringMap<char *> &Addresses, uint64_t StackSize,
                                uint64_t SharedGap);

} // namespace curepl::cpu
