// The shared libraries that user code links against.
#pragma once

#include "llvm/Support/Error.h"

namespace curepl {

class Device;

class Libraries {
public:
  /// NVIDIA's libraries in these folders are loaded when user code first calls them.
  void useToolkit(std::vector<std::string> Folders) { ToolkitFolders = std::move(Folders); }

  static llvm::Error load(const std::string &Path);

  /// Null if no library has the symbol.
  void *find(llvm::StringRef Name) const;

private:
  std::vector<std::string> ToolkitFolders;
};

/// Adds to a message that quotes a function of CUDA's why there is no such function. `Cuda` is
/// null if the session has no device.
std::string explainMissingCudaFunction(const std::string &Message, const Device *Cuda);

} // namespace curepl
