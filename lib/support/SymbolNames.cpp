#include "support/SymbolNames.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Demangle/Demangle.h"

namespace curepl {

std::string sourceName(llvm::StringRef Symbol) {
  std::string Name = llvm::demangle(Symbol.split(VersionSuffix).first);
  const std::string Tag = ("[abi:" + VersionTagPrefix).str();
  for (size_t At = Name.find(Tag); At != std::string::npos; At = Name.find(Tag, At))
    Name.erase(At, Name.find(']', At) + 1 - At);
  return Name;
}

} // namespace curepl
