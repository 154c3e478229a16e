// To host code, a __device__ or __constant__ variable is an empty shadow. Clang says nothing of
// using that, so `dv + 1` would give 1 whatever the variable holds.
#pragma once

#include "clang/AST/Expr.h"

namespace curepl {

/// The variable in device memory that the expression is, or is a part of; null if there is none.
const clang::VarDecl *deviceVariableOf(const clang::Expr *Value);

/// Reports where a host function or a variable's initialiser reads or writes such a variable.
void diagnoseHostAccess(clang::Decl *Root, clang::DiagnosticsEngine::Level Level);

} // namespace curepl
