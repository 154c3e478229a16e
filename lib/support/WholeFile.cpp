#include "support/WholeFile.h"

#include "support/Descriptor.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <fcntl.h>
#include <sys/wait.h>

using namespace llvm;

namespace curepl {
namespace {

std::error_code giveName(const Descriptor &File, const std::string &Path,
                         const std::string &Folder) {
  const std::string Own = "/proc/self/fd/" + std::to_string(File.get());
  const auto LinkAs = [&](const std::string &Name) {
    return linkat(AT_FDCWD, Own.c_str(), AT_FDCWD, Name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (LinkAs(Path))
    return {};
  // A link cannot replace a file, so that takes two steps. A child finishes them if we are killed.
  const std::string Spare = Folder + "/.curepl-" + std::to_string(getpid());
  const pid_t Child = errno == EEXIST ? fork() : -1;
  if (Child == 0) {
    setsid();
    const int Failure = LinkAs(Spare) && rename(Spare.c_str(), Path.c_str()) == 0 ? 0 : errno;
    unlink(Spare.c_str());
    _exit(Failure);
  }
  if (Child < 0)
    return errnoAsErrorCode();
  // It stays zero in a program that ignores its children.
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0);
  return {WIFEXITED(Status) ? WEXITSTATUS(Status) : EINTR, std::generic_category()};
}

} // namespace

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

  if (const ErrorOr<sys::fs::perms> Mode = sys::fs::getPermissions(Path))
    std::ignore = sys::fs::setPermissions(Nameless.get(), *Mode);
  raw_fd_ostream Out(Nameless.get(), /*shouldClose=*/false, /*unbuffered=*/true);
  Out << Contents;
  std::error_code Failed = Out.error();
  Out.clear_error();
  if (!Failed)
    Failed = giveName(Nameless, Path.str(), Folder);
  return Failed ? createFileError(Path, Failed) : Error::success();
}

} // namespace curepl
