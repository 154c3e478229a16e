#include "input/CommandSyntax.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace curepl {

bool startsWithCommand(StringRef Text, StringRef Name) {
  // `.O2` needs no space, and neither does a command that is not a word.
  return Text.consume_front(Name) &&
         (Text.empty() || !isAlpha(Name.back()) ||
          !(Name == "O" ? isAlpha(Text[0]) : isAlnum(Text[0]) || Text[0] == '_'));
}

StringRef unquoted(StringRef Name) {
  Name = Name.trim();
  return Name.size() > 1 && Name.front() == '"' && Name.back() == '"'
             ? Name.drop_front().drop_back()
             : Name;
}

std::pair<StringRef, StringRef> splitCall(StringRef Call) {
  Call = Call.trim().rtrim(';');
  const size_t Open = Call.ends_with(")")
                          ? Call.find('(', Call.starts_with("\"") ? Call.find('"', 1) : 0)
                          : StringRef::npos;
  return {unquoted(Call.substr(0, Open)), Call.substr(Open)};
}

std::string functionNameFor(StringRef Path) {
  std::string Name = sys::path::stem(Path).str();
  std::ranges::replace_if(Name, [](char Letter) { return !isAlnum(Letter); }, '_');
  return !Name.empty() && isDigit(Name[0]) ? "_" + Name : Name;
}

std::pair<StringRef, StringRef> splitArchitecture(StringRef Argument) {
  const StringRef Last = Argument.rsplit(' ').second;
  const StringRef Architecture = Last.starts_with("sm_") ? Last : "";
  return {Argument.drop_back(Architecture.size()).trim(), Architecture};
}

} // namespace curepl
