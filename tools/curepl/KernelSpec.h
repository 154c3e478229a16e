#pragma once

#include "CommandLine.h"

namespace curepl {

/// The notebook kernel that is installed beside `Program`.
std::string kernelBeside(llvm::StringRef Program);

/// Tells Jupyter of this installation's kernel. Returns the folder written.
llvm::Expected<std::string> installKernelSpec(const CommandLine &Command);

/// The kernel.json that Jupyter would take for curepl; empty if there is none.
std::string findKernelSpec(llvm::StringRef Program);

/// The program that a kernel.json starts; empty if the file is not valid.
std::string programOfKernelSpec(llvm::StringRef File);

} // namespace curepl
