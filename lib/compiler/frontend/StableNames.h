// Makes symbols mean the same thing in every input and on both sides.
#pragma once

#include "compiler/frontend/Emitter.h"
#include "compiler/ir/ParsedInput.h"
#include "clang/AST/Decl.h"

namespace curepl {

/// Clang numbers unnamed structs in the order it first mangles them, which differs between host and
/// device: `run<<<1, 1>>>(unnamed)` would launch another instance, silently. So while code is
/// generated, each has a typedef name made from where it was declared.
class UnnamedTypes {
public:
  void add(llvm::ArrayRef<clang::NamedDecl *> Declarations, unsigned Input);
  void setNamed(bool Named);

private:
  std::vector<std::pair<clang::TagDecl *, clang::TypedefNameDecl *>> Names;
};

/// In CUDA mode Clang numbers a namespace's lambdas from one again each time it is opened, so two
/// lambdas get one name, and one's kernel runs for the other. `Count` is how many were numbered.
void numberLambdasInNamespaces(llvm::ArrayRef<clang::Decl *> Roots, unsigned &Count);

/// A static variable is emitted when first used, which is too late for its initialiser, and a
/// device variable must be emitted on both sides in the same input.
void emitVariablesAtOnce(llvm::ArrayRef<clang::NamedDecl *> Declarations);

/// Adds the input's number to the symbols that Clang makes up anew in each module, such as `.str`.
void numberMadeUpSymbols(llvm::Module &Module, const Emitter &Declarations, unsigned Input);

/// Without relocatable device code, Clang's linkage for kernels and device variables is not the one
/// that they were declared with. Restores that, and gives the unit's private symbols the suffix, as
/// host and device must agree on their names.
void prepareForLinking(ParsedInput &Unit, const Emitter &Declarations, llvm::StringRef Suffix);

} // namespace curepl
