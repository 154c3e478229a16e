// The part of the CUDA runtime that kernels call, above all to launch other kernels. It is a static
// library, so a module that uses it is assembled as relocatable code and linked by nvJitLink.
#pragma once

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace curepl {

/// Gives the input's calls of the device runtime the library's names, and adds those to `Supplied`.
void bindDeviceRuntime(llvm::Module &Input, llvm::StringSet<> &Supplied);

bool usesDeviceRuntime(const llvm::Module &Unit);

/// Returns the cubin that can be loaded. The library and the linker are looked for in `Folders`.
llvm::Expected<std::string> linkDeviceRuntime(llvm::StringRef Relocatable,
                                              llvm::StringRef Architecture,
                                              llvm::ArrayRef<std::string> Folders);

} // namespace curepl
