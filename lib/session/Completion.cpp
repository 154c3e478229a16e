#include "session/Completion.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace curepl {
namespace {

std::vector<std::string> filesIn(StringRef Folder) {
  std::vector<std::string> Names;
  std::error_code Failed;
  for (sys::fs::directory_iterator Entry(Folder.empty() ? "." : Folder, Failed), End;
       !Failed && Entry != End; Entry.increment(Failed))
    Names.push_back(sys::path::filename(Entry->path()).str() +
                    (sys::fs::is_directory(Entry->path()) ? "/" : ""));
  return Names;
}

StringRef tailAfter(StringRef Text, function_ref<bool(char)> IsBoundary) {
  size_t Start = Text.size();
  while (Start > 0 && !IsBoundary(Text[Start - 1]))
    --Start;
  return Text.substr(Start);
}

} // namespace

Session::Completions completeText(StringRef Open, StringRef Text, Engine &Core,
                                  const Commands &Meta) {
  std::vector<std::string> Candidates = Meta.names();
  const auto Starts = [](StringRef Stem) {
    return [Stem](StringRef Candidate) { return Candidate.starts_with(Stem); };
  };

  StringRef Stem = Text;
  if (Open.empty() && Text.contains(' ') && Meta.recognises(Text)) {
    const StringRef Path = Text.split(' ').second.ltrim();
    Stem = tailAfter(Path, [](char Letter) { return Letter == '/'; });
    Candidates = filesIn(Path.drop_back(Stem.size()));
  } else if (!Open.empty() || Text.empty() || none_of(Candidates, Starts(Text))) {
    const bool IsHeader =
        Text.ltrim().starts_with("#") && Text.find_first_of("<\"") != StringRef::npos;
    Stem = tailAfter(Text, [IsHeader](char Letter) {
      return IsHeader ? StringRef("<\"/").contains(Letter) : !isAlnum(Letter) && Letter != '_';
    });
    const std::string Input = (Open + (Open.empty() ? "" : "\n") + Text).str();
    Candidates =
        expectedToOptional(Core.query({"complete", Input})).value_or(std::vector<std::string>());
  }

  erase_if(Candidates, std::not_fn(Starts(Stem)));
  sort(Candidates);
  Candidates.erase(unique(Candidates), Candidates.end());
  return {Stem.size(), std::move(Candidates)};
}

} // namespace curepl
