// Wraps the last expression of an input in a call that prints it.
#pragma once

#include "clang/Sema/Ownership.h"

namespace clang {
class Sema;
class VarDecl;
} // namespace clang

namespace curepl {

/// The variable as an expression, at the place where it is declared.
clang::Expr *referTo(clang::Sema &Analysis, clang::VarDecl *Variable);

clang::StmtResult printVariable(clang::Sema &Analysis, clang::VarDecl *Variable);

/// Takes a finished expression statement, which must not be of type void.
clang::StmtResult printExpression(clang::Sema &Analysis, clang::Expr *Statement);

/// The same, but the value is only kept from being optimised away.
clang::StmtResult keepExpression(clang::Sema &Analysis, clang::Expr *Statement);

/// Gives a body to each instance of `__curepl::describe` that lacks one. False if none did.
bool defineDescribers(clang::Sema &Analysis);

} // namespace curepl
