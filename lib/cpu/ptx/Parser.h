#pragma once

#include "cpu/ptx/Syntax.h"
#include "llvm/Support/Error.h"

namespace curepl::ptx {

/// Checks the syntax only; the assembler has checked the rest. The source must outlive the result.
llvm::Expected<Module> parse(llvm::StringRef Source);

} // namespace curepl::ptx
