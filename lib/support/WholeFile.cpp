#include "support/WholeFile.h"

#include "support/Descriptor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <fcntl.h>

using namespace llvm;

namespace curepl {

Error replaceFile(StringRef Path, StringRef Contents) {
  const std::string Folder =
      sys::path::has_parent_path(Path) ? sys::path::parent_path(Path).str() : ".";
  const Descriptor Nameless(open(Folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  // NFS has no such files.
  if (!Nameless)
    return writeToOutput(Path, [&](raw_ostream &Out) {
      Out << Contents;
      return Error::success();
    });

  raw_fd_ostream Out(Nameless.get(), /*shouldClose=*/false, /*unbuffered=*/true);
  Out << Contents;
  std::error_code Failed = Out.error();
  Out.clear_error();
  const auto LinkAs = [&](const std::string &Name) {
    const std::string Own = "/proc/self/fd/" + std::to_string(Nameless.get());
    return linkat(AT_FDCWD, Own.c_str(), AT_FDCWD, Name.c_str(), AT_SYMLINK_FOLLOW) == 0
               ? std::error_code()
               : errnoAsErrorCode();
  };
  if (!Failed)
    Failed = LinkAs(Path.str());
  // A link cannot replace a file. The spare name lasts from one call to the next.
  if (Failed == std::errc::file_exists) {
    const std::string Spare = (Path + ".new-" + Twine(getpid())).str();
    Failed = LinkAs(Spare);
    if (!Failed)
      Failed = sys::fs::rename(Spare, Path);
    unlink(Spare.c_str());
  }
  return Failed ? createFileError(Path, Failed) : Error::success();
}

} // namespace curepl
