// `#pragma cling`, which does in a header or a notebook what meta commands do at the prompt.
#pragma once

#include "protocol/CompilerMessages.h"
#include "clang/Lex/Preprocessor.h"

namespace curepl {

/// Pragmas that the session has to carry out are appended to `Found`.
void addClingPragmas(clang::Preprocessor &Source, std::vector<Pragma> &Found);

void addIncludeFolder(clang::Preprocessor &Source, llvm::StringRef Folder);

} // namespace curepl
