// The checks of what curepl keeps in the user's folders.
#include "doctor/Checks.h"

#include "KernelSpec.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace curepl::doctor {

Finding checkCache(const std::string &Folder) {
  const char *Remedy = "Set XDG_CACHE_HOME to a folder that you can write, or every start is slow.";
  if (Folder.empty())
    return {"Cache", "there is no home folder", Remedy};
  std::error_code Failed = sys::fs::create_directories(Folder, true, sys::fs::owner_all);
  if (!Failed)
    Failed = sys::fs::access(Folder + "/.", sys::fs::AccessMode::Write);
  if (Failed)
    return {"Cache", "cannot write " + Folder + ": " + Failed.message(), Remedy};
  return {"Cache", Folder};
}

Finding checkNotebookKernel(StringRef Program) {
  const char *Subject = "Jupyter kernel";
  const std::string Own = kernelBeside(Program);
  if (!sys::fs::can_execute(Own))
    return {Subject, "there is no " + Own, "For notebooks, install curepl again."};
  const char *Remedy = "For notebooks, run curepl --install-kernel.";
  const std::string Spec = findKernelSpec(Program);
  if (Spec.empty())
    return {Subject, "not installed", Remedy};
  const std::string Started = programOfKernelSpec(Spec);
  if (Started.empty())
    return {Subject, Spec + " is not valid", Remedy};
  if (!sys::fs::exists(Started))
    return {Subject, Spec + " starts " + Started + ", which is gone", Remedy};
  if (!sys::fs::equivalent(Started, Own))
    return {Subject, Spec + " starts another curepl, " + Started, Remedy};
  return {Subject, Spec};
}

} // namespace curepl::doctor
