#include "executor/Libraries.h"

#include "support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include <dlfcn.h>
#include <pthread.h>
#include <sys/stat.h>

using namespace llvm;

namespace curepl {
namespace {

/// glibc gives programs these from a static archive, so dlsym may not find them.
void *findInStaticLibc(StringRef Name) {
  return StringSwitch<void *>(Name)
      .Cases({"stat", "stat64"}, reinterpret_cast<void *>(&stat))
      .Cases({"fstat", "fstat64"}, reinterpret_cast<void *>(&fstat))
      .Cases({"lstat", "lstat64"}, reinterpret_cast<void *>(&lstat))
      .Cases({"fstatat", "fstatat64"}, reinterpret_cast<void *>(&fstatat))
      .Case("pthread_atfork", reinterpret_cast<void *>(&pthread_atfork))
      .Case("at_quick_exit", reinterpret_cast<void *>(&at_quick_exit))
      .Default(nullptr);
}

/// The library that a function belongs to by its name, with CUDA 13's version of it.
StringRef toolkitLibraryFor(StringRef Name) {
  return StringSwitch<StringRef>(Name)
      .StartsWith("cublasLt", "libcublasLt.so.13")
      .StartsWith("cublas", "libcublas.so.13")

      .StartsWith("cufft", "libcufft.so.12")
      .StartsWith("cusparse", "libcusparse.so.12")
      .StartsWith("cusolver", "libcusolver.so.12")
      .Default("");
}

} // namespace

Error Libraries::load(const std::string &Path) {
  if (!dlopen(Path.c_str(), RTLD_LAZY | RTLD_GLOBAL))
    return failure(dlerror());
  return Error::success();
}

void *Libraries::find(StringRef Name) const {
  const std::string Symbol = Name.str();
  if (void *Address = dlsym(RTLD_DEFAULT, Symbol.c_str()))
    return Address;
  if (void *Address = findInStaticLibc(Name))
    return Address;

  std::string Path;
  if (Name.starts_with("__atomic_"))
    Path = "libatomic.so.1";
  else if (ToolkitFolder.empty())
    return nullptr;
  else if (Name.size() > 2 && Name.starts_with("cu") && isUpper(Name[2]))
    Path = "libcuda.so.1";
  else if (!toolkitLibraryFor(Name).empty())
    Path = ToolkitFolder + "/" + toolkitLibraryFor(Name).str();
  if (Path.empty() || errorToBool(load(Path)))
    return nullptr;
  return dlsym(RTLD_DEFAULT, Symbol.c_str());
}

} // namespace curepl
