// The doctor's checks. Each must work whatever else is missing.
#pragma once

#include "session/Toolchain.h"

namespace curepl::doctor {

struct Finding {
  std::string Subject;
  /// What was found, or what is wrong.
  std::string Text;
  /// What to do about it; empty if all is well.
  std::string Remedy;
};

/// Such as "CUDA 13.1" for 13010.
inline std::string cudaVersionText(unsigned Version) {
  return "CUDA " + std::to_string(Version / 1000) + "." + std::to_string(Version % 1000 / 10);
}

/// The NVIDIA driver, and each GPU that it finds.
std::vector<Finding> checkGpu();
/// The CUDA toolkit, and its optional parts.
std::vector<Finding> checkToolkit(const Options &Chosen);
/// The headers of the C++ library and of the C library.
std::vector<Finding> checkHeaders(const std::string &Worker, const StartCompiler &Config);
Finding checkCache(const std::string &Folder);
Finding checkNotebookKernel(llvm::StringRef Program);

/// Starts a session and runs code in it, a kernel if the language is CUDA. Says what ran, and
/// where.
llvm::Expected<std::string> runTrial(Options Chosen);

} // namespace curepl::doctor
