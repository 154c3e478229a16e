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

std::string briefName(llvm::StringRef Symbol) {
  constexpr size_t MaxLength = 60;
  std::string Full = sourceName(Symbol);
  if (Full.starts_with("void "))
    Full.erase(0, std::size("void"));
  if (Full.size() <= MaxLength)
    return Full;
  std::string Brief;
  int Depth = 0;
  for (const char Letter : Full) {
    Depth -= Letter == '>' || Letter == ')';
    if (Depth == 0)
      Brief += Letter;
    if ((Letter == '<' || Letter == '(') && Depth++ == 0)
      Brief += "...";
  }
  return Brief;
}

} // namespace curepl
