// Environment variables.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace curepl {

/// Empty if it is not set.
std::string environmentVariable(const char *Name);

/// Replaces each `$NAME` by its value.
std::string expandVariables(llvm::StringRef Text);

/// The folder that an XDG variable names, or else `Default` in the home folder; empty with no home.
std::string userFolder(const char *Variable, llvm::StringRef Default);

} // namespace curepl
