// Finds what a session compiles against, and is the one source of both compilers' flags.
#pragma once

#include "curepl/Options.h"
#include "protocol/CompilerMessages.h"
#include "protocol/ExecutorMessages.h"
#include "llvm/Support/Error.h"

namespace curepl {

/// The oldest sm_NN that CUDA 13 compiles for.
constexpr unsigned OldestArchitecture = 75;

class Toolchain {
public:
  struct Toolkit {
    std::string Root;
    std::string Headers;
    std::string Libraries;
  };

  static llvm::Expected<Toolchain> find(const Options &Chosen);

  /// The program that runs as a compiler or as the executor.
  const std::string &worker() const { return Worker; }
  StartCompiler compiler(bool ForDevice, const std::string &Architecture) const;

  /// Later ones only supply the libraries that the first lacks, as one from conda often does.
  llvm::ArrayRef<Toolkit> toolkits() const { return Toolkits; }
  /// Those given with -I.
  std::vector<std::string> userIncludeFolders() const;
  /// The first has the runtime. Empty without CUDA.
  std::vector<std::string> cudaLibraryFolders() const;
  /// Where libraries are looked for after the user's folders.
  std::vector<std::string> systemLibraryFolders() const;

private:
  llvm::Error findCuda();

  Options Chosen;
  std::string Resources;
  std::string Worker;
  /// The conda environment that has the C++ library, if the machine's own is not to be used.
  std::string Conda;
  std::vector<Toolkit> Toolkits;
};

/// The curepl binary that belongs to this library.
std::string installedProgram();

/// Fails unless CUDA 13 compiles for `Wanted` and, if it must, the device can run that.
llvm::Error checkArchitecture(llvm::StringRef Wanted, const DeviceReport &Device, bool MustRun);

} // namespace curepl
