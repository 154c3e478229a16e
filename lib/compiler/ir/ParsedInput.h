// What the front end hands to a back end for one input.
#pragma once

#include "protocol/Code.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"

namespace curepl {

/// A function with a new body. Clang emits it under a new name, so that its static locals and
/// lambdas are new too; from here on that name stands for the old symbol.
struct Rebinding {
  std::string OldSymbol;
  std::string NewSymbol;
};

/// An attribute of a kernel.
inline constexpr llvm::StringLiteral HasNoReturnStatement = "curepl-no-return-statement";

struct ParsedInput {
  unsigned Number = 0;
  /// Unoptimised, and with no symbol that another input could also use for something else.
  std::unique_ptr<llvm::Module> Module;
  std::vector<Rebinding> Rebindings;
  /// Host only: the functions to run after the module's initialisers.
  std::vector<std::string> LastStatements;
  /// Host only.
  std::vector<DeviceHandle> Handles;
  /// Device only: the variables that need storage even if no kernel uses them.
  std::vector<std::string> Exported;
  llvm::StringSet<> Managed;
};

} // namespace curepl
