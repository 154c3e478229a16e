// What a notebook shows for a name: its declaration, where that is, and its comment.
#pragma once

#include "clang/AST/Decl.h"
#include "clang/Lex/MacroInfo.h"

namespace curepl {

/// Holds the text that is being completed, which is in no input yet.
inline constexpr llvm::StringLiteral CompletionFile = "/curepl-completion";

/// Without its body and attributes.
std::string declarationText(const clang::Decl *Declaration);

std::string documentationOf(const clang::NamedDecl *Declaration);
std::string documentationOf(const clang::MacroInfo &Macro, const clang::ASTContext &AST);

} // namespace curepl
