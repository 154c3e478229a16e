// Gives each device variable one storage, although every input's code is a module of its own.
//
// The first module that needs a variable holds it. Later modules find its address in a table that
// the executor fills when it loads them; the assembler would silently give them a private copy of
// an `extern` one. A __constant__ must stay in constant memory to be as fast as in a compiled
// program, so each module has a copy, which the executor keeps equal. What cannot change is simply
// repeated.
#pragma once

#include "compiler/ir/DefinitionStore.h"

namespace curepl {

class DeviceVariables {
public:
  explicit DeviceVariables(DefinitionStore &Store) : Store(Store) {}

  /// Call with each input's new definitions.
  void declare(const SymbolSet &Changed, const llvm::StringSet<> &ManagedNames);

  /// Whether a module needs the variable's definition, or will reach an earlier module's.
  bool needsDefinition(const Symbol &Variable) const;

  /// Rewrites the unit's variables and describes them in Code. The host can name `Exported` ones.
  void place(llvm::Module &Unit, const SymbolSet &Exported, DeviceCode &Code);

private:
  DefinitionStore &Store;
  llvm::DenseSet<const Symbol *> Placed;
  llvm::DenseSet<const Symbol *> Managed;
};

} // namespace curepl
