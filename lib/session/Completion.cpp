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

/// Commands are no business of the compiler's.
std::string codeIn(StringRef Text, const Commands &Meta) {
  return join(map_range(split(Text, '\n'),
                        [&](StringRef Line) { return Meta.recognises(Line) ? StringRef() : Line; }),
              "\n");
}

std::vector<std::string> ask(Engine &Core, StringRef Topic, const std::string &Text) {
  return expectedToOptional(Core.query({Topic.str(), Text})).value_or(std::vector<std::string>());
}

} // namespace

Session::Completions completeText(StringRef Open, StringRef Lines, Engine &Core,
                                  const Commands &Meta) {
  const StringRef Text = tailAfter(Lines, [](char Letter) { return Letter == '\n'; });
  std::vector<std::string> Candidates = Meta.names();
  const auto Starts = [](StringRef Stem) {
    return [Stem](StringRef Candidate) { return Candidate.starts_with(Stem); };
  };

  StringRef Stem = Text;
  const bool IsArgument = Open.empty() && Text.contains(' ') && Meta.recognises(Text);
  if (IsArgument && Meta.takesCode(Text))
    return completeText(Open, (Lines.drop_back(Text.size()) + " " + Text.split(' ').second).str(),
                        Core, Meta);
  if (IsArgument) {
    const StringRef Path = Text.split(' ').second.ltrim();
    Stem = tailAfter(Path, [](char Letter) { return Letter == '/'; });
    Candidates = filesIn(Path.drop_back(Stem.size()));
  } else if (!Open.empty() || Text.empty() || none_of(Candidates, Starts(Text))) {
    const bool IsHeader =
        Text.ltrim().starts_with("#") && Text.find_first_of("<\"") != StringRef::npos;
    Stem = tailAfter(Text, [IsHeader](char Letter) {
      return IsHeader ? StringRef("<\"/").contains(Letter)
                      : isASCII(Letter) && !isAlnum(Letter) && Letter != '_';
    });
    Candidates = ask(Core, "complete",
                     (Open + "\n" + codeIn(Lines.drop_back(Text.size()), Meta) + Text).str());
  }

  erase_if(Candidates, std::not_fn(Starts(Stem)));
  sort(Candidates);
  Candidates.erase(unique(Candidates), Candidates.end());
  return {Stem.size(), std::move(Candidates)};
}

std::string describeText(StringRef Text, Engine &Core, const Commands &Meta) {
  if (const StringRef Line = Text.substr(Text.rfind('\n') + 1); Meta.recognises(Line))
    return Meta.helpFor(Line);
  std::vector<std::string> Paragraphs = ask(Core, "describe", codeIn(Text, Meta));
  sort(Paragraphs);
  Paragraphs.erase(unique(Paragraphs), Paragraphs.end());
  // The host's form of a runtime function is the one that is documented.
  std::ranges::stable_partition(Paragraphs,
                                [](StringRef Each) { return !Each.starts_with("__device__"); });
  return join(Paragraphs, "\n\n");
}

} // namespace curepl
