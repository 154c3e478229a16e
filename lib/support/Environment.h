// Environment variables.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <vector>

namespace curepl {

/// Empty if it is not set.
std::string environmentVariable(const char *Name);

/// As `NAME=value`.
std::vector<std::string> wholeEnvironment();
void adoptEnvironment(const std::vector<std::string> &Settings);

/// Replaces each `$NAME` by its value.
std::string expandVariables(llvm::StringRef Text);

/// The folder that an XDG variable names, or else `Default` in the home folder; empty with no home.
std::string userFolder(const char *Variable, llvm::StringRef Default);

} // namespace curepl
