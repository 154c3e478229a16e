// The shared libraries that user code links against.
#pragma once

#include "llvm/Support/Error.h"

namespace curepl {

class Libraries {
public:
  /// NVIDIA's libraries in these folders are loaded when user code first calls them.
  void useToolkit(std::vector<std::string> Folders) { ToolkitFolders = std::move(Folders); }

  static llvm::Error load(const std::string &Path);

  /// Null if no library has the symbol.
  void *find(llvm::StringRef Name) const;

  /// Such as "cuBLAS"; empty unless the function is from one that needs a GPU.
  static llvm::StringRef libraryNameOf(llvm::StringRef Function);

private:
  std::vector<std::string> ToolkitFolders;
};

} // namespace curepl
