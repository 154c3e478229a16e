#pragma once

#include "CommandLine.h"

namespace curepl {

/// Tells Jupyter of the kernel that is installed beside `Program`. Returns the folder written.
llvm::Expected<std::string> installKernelSpec(const CommandLine &Command, llvm::StringRef Program);

} // namespace curepl
