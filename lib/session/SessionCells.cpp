// Runs a notebook's cell. The code between its commands is one input, so that it is read as C++ and
// no compile falls between two statements that are being timed. It is cut only where a prompt would
// allow what C++ does not: at a missing semicolon, and before a second definition.
#include "session/SessionParts.h"

#include "input/Includes.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace curepl {
namespace {

std::string withPlainLines(StringRef Text) {
  Text.consume_front(ByteOrderMark);
  std::string Plain = join(split(Text, "\r\n"), "\n");
  std::ranges::replace(Plain, '\r', '\n');
  return Plain;
}

bool hasCode(StringRef Text) {
  const OpeningIncludes Found = findOpeningIncludes(Text);
  return !Found.AreEverything || !Found.Headers.empty();
}

/// The length of the first `Count` lines, or zero unless they end outside all brackets. With
/// `AfterStatement`, the most of those lines that end in a semicolon or a brace.
size_t lengthOfLines(StringRef Text, size_t Count, bool AfterStatement) {
  Outline Shape;
  size_t Length = 0;
  for (const StringRef Line : split(Text, '\n')) {
    if (Count-- == 0)
      break;
    Shape.addLine(Line);
    if (!Shape.isOpen() && !Shape.tokens().empty() &&
        (AfterStatement ? Shape.tokens().back().isOneOf(clang::tok::semi, clang::tok::l_brace)
                        : Count == 0))
      Length = Line.end() - Text.begin();
  }
  return Length;
}

/// Where to cut the text so that its first error goes away; zero if there is no such place.
size_t findCut(StringRef Text, const SourcePlace &Origin,
               const std::vector<CompilerDiagnostic> &All) {
  const CompilerDiagnostic *First = firstError(All);
  if (!First || First->Place.File != Origin.File || First->Place.Line < Origin.Line)
    return 0;
  const size_t Index = First->Place.Line - Origin.Line;
  const CompilerDiagnostic *Note = First + 1;
  if (Note != All.data() + All.size() && StringRef(Note->Message).starts_with("previous ") &&
      Note->Place.File == Origin.File)
    return Note->Place.Line < First->Place.Line ? lengthOfLines(Text, Index, true) : 0;

  const size_t Length = lengthOfLines(Text, Index + 1, false);
  const StringRef Line = Text.take_front(Length)
                             .substr(Text.take_front(Length).rfind('\n') + 1)
                             .split("//")
                             .first.rtrim();
  const StringRef Message = First->Message;
  const bool LacksSemicolon = Message.starts_with("expected ';'")
                                  ? First->Place.Column > Line.size()
                                  : Message == "unknown type name '" + Line.ltrim().str() + "'";
  const StringRef Rest = Text.drop_front(Length).ltrim();
  return LacksSemicolon && !Rest.empty() && Rest.take_while(isAlnum) != "else" ? Length : 0;
}

} // namespace

bool Session::Parts::runCode(StringRef Text, SourcePlace Origin, bool IsLast) {
  const size_t Failures = Core.failures();
  const auto Skip = [&](size_t Length) {
    Origin.Line += Text.take_front(Length).count('\n');
    Text = Text.drop_front(Length);
  };
  // On their own, headers can be precompiled, and are not read again after a mistake below them.
  if (const size_t End = findOpeningIncludes(Text).End; End != 0) {
    Core.submit({.Text = Text.take_front(End).str(), .Origin = Origin});
    Core.loadHeaders();
    Skip(End);
  }
  Text = Text.rtrim();
  for (StringRef Piece = Text; Core.failures() == Failures && hasCode(Text);) {
    const SaveAndRestore Result(Out.ExpectsResult,
                                IsLast && !hasCode(Text.drop_front(Piece.size())));
    size_t Cut = 0;
    const auto Withdraws = [&](const std::vector<CompilerDiagnostic> &All) {
      return (Cut = findCut(Piece, Origin, All)) != 0;
    };
    if (Core.submit({.Text = Piece.str(),
                     .Origin = Origin,
                     .PrintValue = !Meta.RawInput,
                     .Withdraws = Withdraws})
            .Accepted)
      Lines.learnMacros(Piece);
    if (Cut == 0)
      Skip(Piece.size());
    Piece = Cut == 0 ? Text : Piece.take_front(Cut);
  }
  return Core.failures() == Failures;
}

bool Session::runCell(std::string_view Text, std::string_view Name) {
  const scope_exit Deliver([this] { Self->Out.flush(); });
  cancelInput();
  // A front end may have ignored `.q`.
  Self->Meta.Quit = false;
  if (!Self->isAcceptable(Text))
    return false;

  const std::string Plain = withPlainLines(Text);
  const size_t Failures = Self->Core.failures();
  SourcePlace Origin{std::string(Name), 1};
  StringRef Rest = Plain;
  Chunker Shape = Self->Lines;
  for (const StringRef Line : split(Plain, '\n')) {
    if (Shape.isUnfinished() || !Self->Meta.recognises(Line)) {
      Shape.addLine(Line);
      continue;
    }
    const StringRef Before = Rest.take_front(Line.begin() - Rest.begin());
    if (!Self->runCode(Before, Origin, false))
      return false;
    Origin.Line += Before.count('\n');
    Rest = Rest.drop_front(Before.size() + Line.size());
    Shape.flush();
    const SaveAndRestore Result(Self->Out.ExpectsResult, !hasCode(Rest));
    Self->runCommand(Line, Origin);
    if (Self->Core.failures() != Failures || hasEnded())
      return Self->Core.failures() == Failures;
  }
  return Self->runCode(Rest, Origin, true);
}

Session::Progress Session::judge(std::string_view Text) const {
  Chunker Shape = Self->Lines;
  Shape.flush();
  const std::string Plain = withPlainLines(Text);
  for (const StringRef Line : split(Plain, '\n')) {
    if (Shape.isUnfinished() || !Self->Meta.recognises(Line))
      Shape.addLine(Line);
    if (Shape.wasBroken())
      return {Progress::State::Broken};
  }
  return {Shape.needsMore() ? Progress::State::Unfinished : Progress::State::Complete,
          Shape.depth()};
}

} // namespace curepl
