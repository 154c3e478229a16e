#include "executor/Libraries.h"

#include "executor/cuda/Device.h"
#include "support/Error.h"
#include "support/SharedLibrary.h"
#include "support/ToolkitLibraries.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"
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

bool isInDriverApi(StringRef Function) {
  return Function.size() > 2 && Function.starts_with("cu") && isUpper(Function[2]);
}

struct ClosedLibrary {
  /// What its functions' names start with.
  StringLiteral Prefix;
  StringLiteral Name;
  /// CUDA 13's version.
  StringLiteral File;
};

const ClosedLibrary *closedLibraryOf(StringRef Function) {
  static constexpr ClosedLibrary All[] = {{"cublasLt", "cuBLASLt", toolkit::CublasLt},
                                          {"cublas", "cuBLAS", toolkit::Cublas},
                                          {"cufft", "cuFFT", toolkit::Cufft},
                                          {"cusparse", "cuSPARSE", toolkit::Cusparse},
                                          {"cusolver", "cuSOLVER", toolkit::Cusolver}};
  const auto *Found =
      find_if(All, [&](const ClosedLibrary &Each) { return Function.starts_with(Each.Prefix); });
  return Found == std::end(All) ? nullptr : Found;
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

  if (Name.starts_with("__atomic_"))
    consumeError(load("libatomic.so.1"));
  else if (!ToolkitFolders.empty() && isInDriverApi(Name))
    consumeError(load("libcuda.so.1"));
  else if (const ClosedLibrary *Holder = closedLibraryOf(Name))
    openInFolders(Holder->File, ToolkitFolders, RTLD_GLOBAL);
  else
    return nullptr;
  return dlsym(RTLD_DEFAULT, Symbol.c_str());
}

std::string explainMissingCudaFunction(const std::string &Message, const Device *Cuda) {
  SmallVector<StringRef> Match;
  if (!Cuda ||
      !Regex("'(cu(da|blas|blasLt|fft|rand|sparse|solver)?[A-Z][^']*)'").match(Message, &Match))
    return Message;
  const bool OnCpu = Cuda->Api->isCpu();
  const std::string First = StringRef(Message).split('\n').first.str();
  const ClosedLibrary *Holder = closedLibraryOf(Match[1]);
  if (!Holder && !isInDriverApi(Match[1]))
    return OnCpu ? First + "; the CPU device does not implement that" : Message;
  const std::string Library = Holder ? Holder->Name.str() : "the driver API";
  return First + (OnCpu ? "; " + Library + " needs a GPU, and has no form for the CPU device"
                        : "; is " + Library + " installed?");
}

} // namespace curepl
