#include "session/Verifier.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace curepl {
namespace {

constexpr std::array<StringLiteral, 4> SeverityNames{"note", "remark", "warning", "error"};

struct Directive {
  Severity Level = Severity::Error;
  /// Empty for any file.
  std::string File;
  /// Zero for any line.
  unsigned Line = 0;
  /// The line is as Cling numbers it.
  bool IsAbsolute = false;
  unsigned Least = 1;
  unsigned Most = 1;
  std::string Text;
  bool IsPattern = false;
};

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
  const Regex Head(
      "expected-(note|remark|warning|error)(-re)?(@[^ {]+)? *([0-9]+-[0-9]+|[0-9]*\\+?) *\\{\\{");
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

/// `Shift` is how many lines Cling would have put in front of the input.
bool placeMatches(const Directive &Wanted, const SourcePlace &Place, StringRef Input,
                  unsigned Shift) {
  const StringRef File = Place.File;
  // Cling's own inputs take up numbers, so a directive's number for an earlier input is not ours.
  if (Wanted.IsAbsolute && Wanted.File != Input &&
      StringRef(Wanted.File).starts_with("input_line_"))
    return File.starts_with("input_line_");
  const unsigned Line = Place.Line + (Wanted.IsAbsolute && File == Input ? Shift : 0);
  return File.ends_with(Wanted.File) && (Wanted.Line == 0 || Wanted.Line == Line);
}

std::string complaint(Severity Level, StringRef Problem, StringRef File, unsigned Line,
                      StringRef Text) {
  return ("error: 'expected-" + SeverityNames[static_cast<size_t>(Level)] + "' diagnostics " +
          Problem + ": \n  File " + File + " Line " + Twine(Line) + ": " + Text + "\n")
      .str();
}

} // namespace

std::string Verifier::check(const CompileReply &Reply, const std::string &InputName) {
  std::vector<Directive> Directives;
  for (const SourceComment &Comment : Reply.Comments) {
    parseDirectives(Comment, Directives);
    SawDirective |=
        !Directives.empty() || StringRef(Comment.Text).contains("expected-no-diagnostics");
  }

  std::string Report;
  std::vector<CompilerDiagnostic> Unmatched = Reply.Diagnostics;
  for (const Directive &Wanted : Directives) {
    unsigned Count = 0;
    erase_if(Unmatched, [&](const CompilerDiagnostic &Seen) {
      const bool Matches = Count < Wanted.Most && Seen.Level == Wanted.Level &&
                           placeMatches(Wanted, Seen.Place, InputName, Reply.StartsAsStatement) &&
                           textMatches(Wanted, Seen.Message);
      Count += Matches;
      return Matches;
    });
    if (Count < Wanted.Least)
      Report +=
          complaint(Wanted.Level, "expected but not seen", Wanted.File, Wanted.Line, Wanted.Text);
  }
  for (const CompilerDiagnostic &Seen : Unmatched)
    Report += complaint(Seen.Level, "seen but not expected", Seen.Place.File, Seen.Place.Line,
                        Seen.Message);
  Failed |= !Report.empty();
  return Report;
}

std::string Verifier::finish() {
  Failed |= !SawDirective;
  return SawDirective ? ""
                      : "error: no expected directives found: consider use of "
                        "'expected-no-diagnostics'\n";
}

} // namespace curepl
