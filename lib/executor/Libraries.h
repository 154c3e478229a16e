// The shared libraries that user code links against.
#pragma once

#include "llvm/Support/Error.h"

namespace curepl {

class Libraries {
public:
  /// NVIDIA's libraries in this folder are loaded when user code first calls them.
  void useToolkit(std::string Folder) { ToolkitFolder = std::move(Folder); }

  static llvm::Error load(const std::string &Path);

  /// Null if no library has the symbol.
  void *find(llvm::StringRef Name) const;

private:
  std::string ToolkitFolder;
};

} // namespace curepl
