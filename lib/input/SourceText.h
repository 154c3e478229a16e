// What can be told of a source file from its text alone.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace curepl {

bool definesMain(llvm::StringRef Text);

/// The text between the braces of a file that is one block, with its lines where they were.
std::optional<std::string> contentsOfBlock(std::string Text);

} // namespace curepl
