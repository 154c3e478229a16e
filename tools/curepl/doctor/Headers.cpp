// Asks Clang's driver where the compilers will look, so that the answer cannot differ from theirs.
#include "doctor/Checks.h"

#include "compiler/frontend/Invocation.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace curepl::doctor {
namespace {

Finding findHeader(const clang::HeaderSearchOptions &Search, const char *Subject,
                   const std::string &Header, const char *Remedy) {
  for (const clang::HeaderSearchOptions::Entry &Entry : Search.UserEntries)
    if (SmallString<128> Folder;
        sys::fs::exists(Entry.Path + "/" + Header) && !sys::fs::real_path(Entry.Path, Folder))
      return {Subject, Folder.str().str()};
  return {Subject, "no folder has <" + Header + ">", Remedy};
}

} // namespace

std::vector<Finding> checkHeaders(const StartCompiler &Config) {
  auto Invocation = createInvocation(Config);
  if (!Invocation)
    return {{"C++ headers", toString(Invocation.takeError()), "Correct the compiler flags."}};
  clang::HeaderSearchOptions &Search = (*Invocation)->getHeaderSearchOpts();
  // The groups are searched in turn, whatever the order of the flags.
  std::ranges::stable_sort(Search.UserEntries, {}, &clang::HeaderSearchOptions::Entry::Group);
  return {findHeader(Search, "C++ headers", "cstdio",
                     "Install g++, in the version of the newest gcc on this machine."),
          findHeader(Search, "C headers", "stdio.h",
                     "Install the C library's headers: libc6-dev or glibc-devel.")};
}

} // namespace curepl::doctor
