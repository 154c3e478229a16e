// Asks a compiler where it will look, so that the answer cannot differ from a session's.
#include "doctor/Checks.h"

#include "session/WorkerProcess.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace curepl::doctor {
namespace {

Finding findHeader(ArrayRef<std::string> Folders, const char *Subject, const std::string &Header,
                   const char *Remedy) {
  for (const StringRef Folder : Folders)
    if (SmallString<128> Real;
        sys::fs::exists(Folder + "/" + Header) && !sys::fs::real_path(Folder, Real))
      return {Subject, Real.str().str()};
  return {Subject, "no folder has <" + Header + ">", Remedy};
}

} // namespace

std::vector<Finding> checkHeaders(const std::string &Worker, const StartCompiler &Config) {
  Channel Compiler;
  const auto Process =
      expectedToOptional(WorkerProcess::spawn(Worker, WorkerProcess::Role::Compiler, Compiler));
  Compiler.send(CompilerRequest(ListHeaderFolders{Config}));
  const std::optional<Answer> Folders = Compiler.receive<Answer>();
  if (!Folders)
    return {{"Compiler", Worker + " does not run", "Install curepl again."}};
  if (!Folders->Failure.empty())
    return {{"C++ headers", Folders->Failure, "Correct the compiler flags."}};
  return {findHeader(Folders->Lines, "C++ headers", "cstdio",
                     "Install g++, in the version of the newest gcc on this machine."),
          findHeader(Folders->Lines, "C headers", "stdio.h",
                     "Install the C library's headers: libc6-dev or glibc-devel.")};
}

} // namespace curepl::doctor
