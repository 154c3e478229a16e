// The fatbinary stage: assembles PTX, and wraps both forms as the CUDA runtime expects them.
#pragma once

#include "llvm/Support/Error.h"

namespace curepl {

struct Assembled {
  /// Empty if the PTX was rejected.
  std::string Cubin;
  std::string Log;
  auto fields() { return std::tie(Cubin, Log); }
};

Assembled assemble(const std::string &Ptx, llvm::StringRef Architecture,
                   const std::vector<std::string> &Flags);

/// Users have not seen the PTX, so this quotes the lines that the log names.
std::string explainRejection(llvm::StringRef Log, llvm::StringRef Ptx);

llvm::Expected<std::string> wrapInFatbinary(const std::string &Ptx, llvm::StringRef Cubin,
                                            llvm::StringRef Architecture);

} // namespace curepl
