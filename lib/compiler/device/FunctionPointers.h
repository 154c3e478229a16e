// Makes device function pointers and vtables valid in every module.
//
// A function's real address only means something to the module that holds it: the assembler gives a
// kernel the registers that the functions in its own module need. So a pointer is a small number,
// and an indirect call goes to a dispatcher that switches over the numbered functions of its type.
// A dispatcher is an ordinary function in the store. It gets a new body when there is a new
// function to call, and the kernels that reach it are built again.
#pragma once

#include "compiler/ir/DefinitionStore.h"
#include "llvm/ADT/MapVector.h"

namespace curepl {

class FunctionPointers {
public:
  explicit FunctionPointers(DefinitionStore &Store) : Store(Store) {}

  /// Rewrites an input's module before the store takes it.
  void lower(llvm::Module &Module);

  /// Brings the dispatchers up to date, and returns those that changed. They call only functions
  /// that `CanBuild`; calling another traps.
  SymbolSet updateDispatchers(const llvm::Module &Like,
                              llvm::function_ref<bool(Symbol &)> CanBuild);

  static bool isDispatcher(const Symbol &Function);

private:
  struct Dispatcher {
    std::string Name;
    std::optional<std::vector<Symbol *>> Callees;
  };

  void numberFunctions(llvm::Module &Module);
  void define(llvm::Module &Module, llvm::FunctionType *Signature, const Dispatcher &Switch);

  DefinitionStore &Store;
  llvm::MapVector<Symbol *, uint64_t> Numbers;
  llvm::MapVector<llvm::FunctionType *, Dispatcher> Dispatchers;
};

} // namespace curepl
