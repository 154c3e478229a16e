// Answers Tab and Shift-Tab, by parsing the text up to a completion point of Clang's.
#pragma once

#include "compiler/frontend/InputParser.h"

namespace curepl {

/// What Clang would offer at the end of the text. The parser is of no use afterwards.
std::vector<std::string> completeAtEnd(clang::Sema &Analysis, InputParser &Parser,
                                       llvm::StringRef Text);

/// A paragraph on each thing that the name at the end of the text may mean. It spoils the parser
/// too.
std::vector<std::string> describeAtEnd(clang::Sema &Analysis, InputParser &Parser,
                                       llvm::StringRef Text);

} // namespace curepl
