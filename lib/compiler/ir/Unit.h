// Copies definitions out of the store into one module for a back end.
#pragma once

#include "compiler/ir/DefinitionStore.h"

namespace curepl {

/// The copies keep their linkage; whatever else they use is declared. `Like` gives the target and
/// the module flags.
std::unique_ptr<llvm::Module> copyIntoUnit(DefinitionStore &Store, llvm::ArrayRef<Symbol *> Symbols,
                                           const llvm::Module &Like);

/// The type with no struct names in it. Clang makes a new type for a class in each module, and a
/// call whose type differs from its callee's in that way is never inlined.
llvm::Type *withoutStructNames(llvm::Type *Type);

} // namespace curepl
