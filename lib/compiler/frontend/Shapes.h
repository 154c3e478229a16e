// Describes a type for the executor's value printer.
#pragma once

#include "protocol/Shape.h"
#include "clang/AST/Type.h"
#include "clang/Sema/Ownership.h"

namespace clang {
class Sema;
} // namespace clang

namespace curepl {

struct Description {
  ValueShape Value;
  /// What Shape::Function indexes.
  std::vector<clang::FunctionDecl *> Functions;
};

Description describe(clang::Sema &Analysis, clang::QualType Type, clang::SourceLocation Location);

/// Builds `Namespace::Name(Arguments)`; invalid, with no diagnostic, if there is no such name.
clang::ExprResult callByName(clang::Sema &Analysis, llvm::StringRef Namespace, llvm::StringRef Name,
                             clang::MultiExprArg Arguments, clang::SourceLocation Location);

} // namespace curepl
