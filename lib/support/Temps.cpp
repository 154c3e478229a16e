#include "support/Temps.h"

#include "support/Error.h"
#include "llvm/Support/FileSystem.h"

namespace curepl {

llvm::Error Temps::save(const llvm::Twine &Name,
                        llvm::function_ref<void(llvm::raw_ostream &)> Write) const {
  if (Folder.empty())
    return llvm::Error::success();
  return inStage("--save-temps",
                 llvm::writeToOutput((Folder + "/" + Name).str(), [&](llvm::raw_ostream &Out) {
                   Write(Out);
                   return llvm::Error::success();
                 }));
}

llvm::Error Temps::save(const llvm::Twine &Name, llvm::StringRef Contents) const {
  return save(Name, [&](llvm::raw_ostream &Out) { Out << Contents; });
}

llvm::Error Temps::copy(const llvm::Twine &Path, const llvm::Twine &Name) const {
  if (Folder.empty())
    return llvm::Error::success();
  return inStage("--save-temps",
                 llvm::errorCodeToError(llvm::sys::fs::copy_file(Path, Folder + "/" + Name)));
}

} // namespace curepl
