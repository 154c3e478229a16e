#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <dlfcn.h>

namespace curepl {

/// Opens the library from the first of the folders where that works. If none, null, and dlerror
/// says why.
inline void *openInFolders(llvm::StringRef File, llvm::ArrayRef<std::string> Folders,
                           int Flags = 0) {
  for (const std::string &Folder : Folders)
    if (void *Library = dlopen((Folder + "/" + File).str().c_str(), RTLD_LAZY | Flags))
      return Library;
  return nullptr;
}

} // namespace curepl
