// NVIDIA's math library, read one function at a time as device code calls for it.
#pragma once

#include "compiler/ir/DefinitionStore.h"
#include "llvm/Support/Error.h"

namespace curepl {

class Libdevice {
public:
  explicit Libdevice(std::string Path) : Path(std::move(Path)) {}

  /// Adds to the store what the new definitions use of the library.
  llvm::Error supply(const SymbolSet &Changed, DefinitionStore &Store);

private:
  std::string Path;
  std::unique_ptr<llvm::Module> Library;
};

} // namespace curepl
