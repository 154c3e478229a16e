// The fatbinary stage: assembles PTX, and wraps both forms as the CUDA runtime expects them.
#pragma once

#include "llvm/Support/Error.h"

namespace curepl {

/// Returns the cubin. An error quotes the lines of PTX that the assembler rejects.
llvm::Expected<std::string> assemble(const std::string &Ptx, llvm::StringRef Architecture,
                                     const std::vector<std::string> &Flags, std::string &Log);

llvm::Expected<std::string> wrapInFatbinary(const std::string &Ptx, llvm::StringRef Cubin,
                                            llvm::StringRef Architecture);

} // namespace curepl
