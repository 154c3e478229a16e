#include "support/Environment.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <unistd.h>

using namespace llvm;

namespace curepl {

std::string environmentVariable(const char *Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

std::vector<std::string> wholeEnvironment() {
  std::vector<std::string> Settings;
  for (char **Each = environ; Each && *Each; ++Each)
    Settings.emplace_back(*Each);
  return Settings;
}

void adoptEnvironment(const std::vector<std::string> &Settings) {
  for (const StringRef Each : Settings)
    setenv(Each.split('=').first.str().c_str(), Each.split('=').second.str().c_str(), 1);
}

std::string expandVariables(StringRef Text) {
  std::string Result;
  for (size_t Dollar = Text.find('$'); Dollar != StringRef::npos; Dollar = Text.find('$')) {
    const StringRef Name = Text.drop_front(Dollar + 1).take_while([](char Letter) {
      return isAlnum(Letter) || Letter == '_';
    });
    Result += Text.take_front(Dollar);
    Result += Name.empty() ? "$" : environmentVariable(Name.str().c_str());
    Text = Text.drop_front(Dollar + 1 + Name.size());
  }
  return Result + Text.str();
}

std::string userFolder(const char *Variable, StringRef Default) {
  if (std::string Named = environmentVariable(Variable); !Named.empty())
    return Named;
  SmallString<128> Home;
  return sys::path::home_directory(Home) ? (Home + "/" + Default).str() : "";
}

} // namespace curepl
