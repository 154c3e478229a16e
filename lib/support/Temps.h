// The folder of --save-temps.
#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace curepl {

class Temps {
public:
  /// With an empty folder, nothing is saved.
  explicit Temps(std::string Folder = {}) : Folder(std::move(Folder)) {}

  llvm::Error save(const llvm::Twine &Name,
                   llvm::function_ref<void(llvm::raw_ostream &)> Write) const;
  llvm::Error save(const llvm::Twine &Name, llvm::StringRef Contents) const;
  llvm::Error copy(const llvm::Twine &Path, const llvm::Twine &Name) const;

private:
  std::string Folder;
};

} // namespace curepl
