// Names that curepl makes up, and how to keep them out of what users read.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <string>

namespace curepl {

/// Starts the name of the function that holds a top-level statement.
inline constexpr llvm::StringLiteral StatementPrefix = "__curepl_statement_";
/// Starts the ABI tag that tells a redefinition from what it shadows.
inline constexpr llvm::StringLiteral VersionTagPrefix = "curepl";
/// Comes before the input number in a symbol that would otherwise repeat.
inline constexpr llvm::StringLiteral VersionSuffix = "$in";

/// The symbol as its author wrote it: "scale(float*, int)".
std::string sourceName(llvm::StringRef Symbol);

/// The same for a table: without the return type, and without what makes a library's names very
/// long.
std::string briefName(llvm::StringRef Symbol);

} // namespace curepl
