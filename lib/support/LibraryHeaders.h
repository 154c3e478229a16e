// Tells the user's source files from those that come with the compiler, the system or the toolkit.
#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace curepl {

inline bool isLibraryHeader(llvm::StringRef File) {
  static constexpr std::array Folders{
      "/lib/curepl/",         "/include/curepl/",   "/include/c++/",
      "/usr/include/",        "/include/cccl/",     "-linux/include/",
      "/local/cuda/include/", "/opt/cuda/include/", "/cuda-13."};
  return llvm::any_of(Folders, [File](llvm::StringRef Folder) { return File.contains(Folder); });
}

/// These libraries fill a tile only in part, and then compute with all of it.
inline bool isCubOrThrustHeader(llvm::StringRef File) {
  return isLibraryHeader(File) && (File.contains("/cub/") || File.contains("/thrust/"));
}

} // namespace curepl
