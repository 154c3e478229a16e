// The unoptimised IR of everything defined so far, and what uses what. Machine code is made from
// copies, so whatever reaches a function can be built again when that function gets a new body.
#pragma once

#include "compiler/ir/ParsedInput.h"
#include "llvm/ADT/SetVector.h"

namespace curepl {

struct Symbol {
  struct Use {
    Symbol *Target;
    /// False if the address is taken.
    bool OnlyCalled;
  };

  llvm::StringRef Name;
  /// Null while it is only declared.
  llvm::GlobalObject *Definition = nullptr;
  llvm::SmallVector<Use, 2> Uses;
  llvm::SmallSetVector<Symbol *, 2> Users;
  bool IsFunction = false;

  llvm::Function *function() const { return llvm::dyn_cast_or_null<llvm::Function>(Definition); }
  llvm::GlobalVariable *variable() const {
    return llvm::dyn_cast_or_null<llvm::GlobalVariable>(Definition);
  }
};

using SymbolSet = llvm::SetVector<Symbol *>;

class DefinitionStore {
public:
  /// Call before adding the module that has the new bodies.
  void rebind(llvm::ArrayRef<Rebinding> Rebindings);

  /// Returns the symbols that got their first or a new definition. Any other definition of a known
  /// symbol is Clang emitting an inline function again, and is ignored.
  SymbolSet add(std::unique_ptr<llvm::Module> Module);

  /// Adds one definition from a module that the caller keeps.
  void define(llvm::GlobalObject &Definition);

  /// Frees the body of a function that has run once and that nothing can call.
  void discard(Symbol &Function);

  Symbol &operator[](llvm::StringRef Name);

  /// Oldest first.
  SymbolSet definedFunctions();

private:
  llvm::StringMap<Symbol> Symbols;
  llvm::StringMap<Symbol *> Aliases;
  llvm::StringSet<> NewBodies;
  std::vector<std::unique_ptr<llvm::Module>> Modules;
};

/// Whether the operand is what a call calls. Any other use of a function takes its address.
bool isCallee(const llvm::Use &Operand);

/// The roots and all that they reach. `Follow` says which uses to go along.
SymbolSet reachableFrom(llvm::ArrayRef<Symbol *> Roots,
                        llvm::function_ref<bool(const Symbol &, const Symbol::Use &)> Follow);

/// The changed symbols and all whose optimised code may have taken them in.
SymbolSet affectedBy(const SymbolSet &Changed);

} // namespace curepl
