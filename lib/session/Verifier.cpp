#include "session/Verifier.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace curepl {
namespace {

constexpr std::array<StringLiteral, 4> SeverityNames{"note", "remark", "warning", "error"};

using Directive = Verifier::Directive;

/// Reads what follows the `@`.
void parsePlace(StringRef Place, Directive &Parsed) {
  int Offset = 0;
  if (Place.starts_with("+") || Place.starts_with("-")) {
    to_integer(Place.ltrim('+'), Offset, 10);
    Parsed.Line += Offset;
    return;
  }
  if (Place.contains(':') || Place == "*") {
    const StringRef File = Place.rsplit(':').first;
    Parsed.File = File == "*" ? "" : File.str();
    Parsed.NamesClingInput = File.starts_with("input_line_") || File.starts_with("<<<");
    Place = Place.rsplit(':').second;
  }
  Parsed.IsAbsolute = true;
  if (!to_integer(Place, Parsed.Line, 10))
    Parsed.Line = 0;
}

void parseCount(StringRef Count, Directive &Parsed) {
  if (!Count.consumeInteger(10, Parsed.Least))
    Parsed.Most = Parsed.Least;
  if (Count == "+")
    Parsed.Most = UINT_MAX;
  else if (Count.consume_front("-"))
    to_integer(Count, Parsed.Most, 10);
}

/// Takes `text}}` off the front, where the text may hold balanced `{{` and `}}`.
StringRef takeText(StringRef &Rest) {
  size_t End = 0;
  for (int Depth = 1; End < Rest.size(); ++End) {
    const StringRef Here = Rest.substr(End, 2);
    Depth += (Here == "{{") - (Here == "}}");
    if (Depth == 0)
      break;
    End += Here == "{{" || Here == "}}";
  }
  const StringRef Text = Rest.take_front(End);
  Rest = Rest.substr(End + 2);
  return Text.trim();
}

void parseDirectives(const SourceComment &Comment, std::vector<Directive> &Found) {
  const Regex Head("expected-(note|remark|warning|error)(-re)?(@<<<[^{]*>>>[^ {]*|@[^ {]+)? "
                   "*([0-9]+-[0-9]+|[0-9]*\\+?) *\\{\\{");
  StringRef Rest = Comment.Text;
  for (SmallVector<StringRef> Match; Head.match(Rest, &Match);) {
    const StringRef Before(Comment.Text.data(), Match[0].data() - Comment.Text.data());
    Directive &Parsed = Found.emplace_back();
    Parsed.Level = static_cast<Severity>(find(SeverityNames, Match[1]) - SeverityNames.begin());
    Parsed.File = Comment.Place.File;
    Parsed.Line = Comment.Place.Line + Before.count('\n');
    Parsed.IsPattern = !Match[2].empty();
    if (!Match[3].empty())
      parsePlace(Match[3].drop_front(), Parsed);
    parseCount(Match[4], Parsed);
    Rest = Rest.drop_front(Match[0].end() - Rest.begin());
    Parsed.Text = takeText(Rest);
  }
}

bool textMatches(const Directive &Wanted, StringRef Message) {
  if (!Wanted.IsPattern)
    return Message.contains(Wanted.Text);
  std::string Pattern;
  for (StringRef Rest = Wanted.Text; !Rest.empty();) {
    const auto [Literal, After] = Rest.split("{{");
    Pattern += Regex::escape(Literal);
    Rest = After;
    if (!Rest.empty())
      Pattern += "(" + takeText(Rest).str() + ")";
  }
  return Regex(Pattern).match(Message);
}

bool placeMatches(const Directive &Wanted, const SourcePlace &Place) {
  if (Wanted.NamesClingInput)
    return StringRef(Place.File).starts_with("input_line_");
  return StringRef(Place.File).ends_with(Wanted.File) &&
         (Wanted.Line == 0 || Wanted.Line == Place.Line);
}

std::string complaint(Severity Level, StringRef Problem, StringRef File, unsigned Line,
                      StringRef Text) {
  return ("error: 'expected-" + SeverityNames[static_cast<size_t>(Level)] + "' diagnostics " +
          Problem + ": \n  File " + File + " Line " + Twine(Line) + ": " + Text + "\n")
      .str();
}

} // namespace

void Verifier::add(const CompileReply &Reply, const CompileInput &Input) {
  const size_t Known = Directives.size();
  for (const SourceComment &Comment : Reply.Comments) {
    parseDirectives(Comment, Directives);
    ExpectsNothing |= StringRef(Comment.Text).contains("expected-no-diagnostics");
  }
  for (Directive &Each : drop_begin(Directives, Known)) {
    if (!Each.IsAbsolute || Each.File != inputName(Input.Number) || Each.Line == 0)
      continue;
    // Cling puts a line of its own before a statement, and one after it.
    Each.Line -= Reply.StartsAsStatement && Each.Line > 1;
    if (Reply.StartsAsStatement && Each.Line == StringRef(Input.Text).count('\n') + 2)
      Each.Least = Each.Line = 0;
  }
  append_range(Unmatched, Reply.Diagnostics);
}

std::string Verifier::finish() {
  if (Directives.empty() && !ExpectsNothing)
    return "error: no expected directives found: consider use of 'expected-no-diagnostics'\n";

  // Those that name a place in our own terms choose first.
  std::ranges::stable_partition(Directives,
                                [](const Directive &Each) { return !Each.NamesClingInput; });
  std::vector<const Directive *> Unseen;
  StringSet<> ClingInputsSeen;
  for (const Directive &Wanted : Directives) {
    unsigned Count = 0;
    erase_if(Unmatched, [&](const CompilerDiagnostic &Seen) {
      const bool Matches = Count < Wanted.Most && Seen.Level == Wanted.Level &&
                           placeMatches(Wanted, Seen.Place) && textMatches(Wanted, Seen.Message);
      Count += Matches;
      return Matches;
    });
    if (Count < Wanted.Least)
      Unseen.push_back(&Wanted);
    else if (Wanted.NamesClingInput)
      ClingInputsSeen.insert(Wanted.File);
  }

  std::string Report;
  // Cling's wrapper adds errors of its own to an input's, so one match for such an input will do.
  for (const Directive *Each : Unseen)
    if (!Each->NamesClingInput || !ClingInputsSeen.contains(Each->File))
      Report += complaint(Each->Level, "expected but not seen", Each->File, Each->Line, Each->Text);
  for (const CompilerDiagnostic &Seen : Unmatched)
    Report += complaint(Seen.Level, "seen but not expected", Seen.Place.File, Seen.Place.Line,
                        Seen.Message);
  return Report;
}

} // namespace curepl
