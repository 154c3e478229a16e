#pragma once

#include "curepl/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace curepl {

struct CommandLine {
  Options Session;
  /// Files and lines to run in place of the standard input.
  std::vector<std::string> Inputs;
  /// What follows `--`, for a program's main.
  std::vector<std::string> ProgramArguments;
  bool InstallKernel = false;
  /// Empty to install for the user.
  std::string KernelPrefix;
  /// The flags to install the kernel with.
  std::vector<std::string> KernelFlags;
  bool RunDoctor = false;
  bool ShowHelp = false;
  bool ShowVersion = false;
  bool ShowBanner = true;
  bool Verbose = false;
};

llvm::Expected<CommandLine> parseCommandLine(llvm::ArrayRef<const char *> Arguments);

void printHelp(llvm::raw_ostream &Out);

} // namespace curepl
