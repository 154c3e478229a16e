// Spells a type the way the value printer shows it.
#pragma once

#include "clang/AST/ASTContext.h"

namespace curepl {

/// Keeps the typedefs that people write for classes and enums, and resolves the rest.
clang::QualType displayedType(const clang::ASTContext &AST, clang::QualType Type);

/// A lambda's type says where it was written only if `LocateLambdas`.
std::string typeName(const clang::ASTContext &AST, clang::QualType Type,
                     bool LocateLambdas = false);

} // namespace curepl
