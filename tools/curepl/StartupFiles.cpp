#include "StartupFiles.h"

#include "support/Environment.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace curepl {

std::vector<std::string> findStartupFiles() {
  std::string Home = environmentVariable("CLING_HOME");
  if (Home.empty())
    Home = userFolder("XDG_CONFIG_HOME", ".config") + "/cling";

  std::vector<std::string> Files;
  std::error_code Failed;
  for (sys::fs::directory_iterator Entry(Home + "/.cling.d", Failed), End; !Failed && Entry != End;
       Entry.increment(Failed))
    if (StringRef(Entry->path()).ends_with(".C"))
      Files.push_back(Entry->path());
  sort(Files);
  return Files;
}

} // namespace curepl
