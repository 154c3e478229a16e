// Reads Sema's report of a clash with an earlier input, and chooses how the earlier declaration is
// to make way. Redefinitions carries that out.
#pragma once

#include "compiler/frontend/UserDeclarations.h"
#include "protocol/CompilerMessages.h"
#include "clang/Basic/Diagnostic.h"

namespace curepl {

/// What would mend the error with ID `ErrorID`, if `Note` points at what it clashes with.
std::optional<Amendment> mendClash(const clang::Diagnostic &Note, unsigned ErrorID,
                                   const UserDeclarations &Earlier, const clang::ASTContext &AST);

/// A member or a specialisation has no name of its own to hide.
bool canHide(const clang::NamedDecl *Declaration);

bool isNestedClassOutOfLine(const clang::NamedDecl *Declaration);

/// Whether callers can be given a new body. That of a constexpr function may already be folded into
/// constants and types.
bool bindsLate(const clang::FunctionDecl *Function);

} // namespace curepl
