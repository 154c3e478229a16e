// Answers `.class`, `.Class`, `.g`, `.typedef`, `.namespace`, `.files` and `.fileEx` in Cling's
// forms.
#pragma once

#include "clang/AST/ASTContext.h"

namespace curepl {

/// With no name, lists what the user has declared.
std::vector<std::string> inspect(clang::ASTContext &AST, llvm::StringRef Command,
                                 llvm::StringRef Name);

} // namespace curepl
