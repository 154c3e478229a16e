// Runs a notebook's cell. The code between its commands is one input, so that it is read as C++ and
// no compile falls between two statements that are being timed. Only code that makes sense line by
// line alone is cut up as the prompt would cut it.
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

/// Whether the first error is a semicolon left out or a name defined twice, which a prompt allows.
bool needsCutting(StringRef Text, const SourcePlace &Origin,
                  const std::vector<CompilerDiagnostic> &All) {
  const CompilerDiagnostic *First = firstError(All);
  if (!First || First->Place.File != Origin.File)
    return false;
  const StringRef Message = First->Message;
  const auto Lines = to_vector(split(Text, '\n'));
  const size_t Index = First->Place.Line - Origin.Line;
  const bool IsLoneName =
      Index < Lines.size() &&
      Message.ends_with(("'" + Lines[Index].split("//").first.trim() + "'").str());
  const CompilerDiagnostic *Next = First + 1;
  return Message.starts_with("expected ';'") ||
         (Message.starts_with("unknown type name") && IsLoneName) ||
         (Next != All.data() + All.size() && StringRef(Next->Message).starts_with("previous ") &&
          Next->Place.File == Origin.File);
}

} // namespace

bool Session::Parts::runByLines(StringRef Text, const SourcePlace &Origin, bool IsLast) {
  const size_t Failures = Core.failures();
  StringRef Rest = Text;
  const auto Run = [&](const Chunk &Input) {
    const StringRef From = Rest.substr(std::min(Rest.find(Input.Text), Rest.size()));
    const SaveAndRestore Result(Out.ExpectsResult,
                                IsLast && !hasCode(From.substr(Input.Text.size())));
    if (Core.failures() == Failures)
      run(Input, {Origin.File,
                  Origin.Line + static_cast<unsigned>(Text.drop_back(From.size()).count('\n'))});
    // It may have been reopened.
    Rest = Lines.text() == Input.Text ? From : From.substr(Input.Text.size());
  };
  for (const StringRef Line : split(Text, '\n'))
    for (const Chunk &Input : Lines.addLine(Line))
      Run(Input);
  if (const std::optional<Chunk> Waiting = Lines.flush())
    Run(*Waiting);
  return Core.failures() == Failures;
}

bool Session::Parts::runCode(StringRef Text, SourcePlace Origin, bool IsLast) {
  const size_t Failures = Core.failures();
  // On their own, headers can be precompiled, and are not read again after a mistake below them.
  if (const size_t End = findOpeningIncludes(Text).End; End != 0) {
    Core.submit({.Text = Text.take_front(End).str(), .Origin = Origin});
    Core.loadHeaders();
    Origin.Line += Text.take_front(End).count('\n');
    Text = Text.drop_front(End);
  }
  if (Core.failures() != Failures || !hasCode(Text))
    return Core.failures() == Failures;

  const SaveAndRestore Result(Out.ExpectsResult, IsLast);
  const std::string Code = Text.rtrim().str();
  if (Core.submit({.Text = Code,
                   .Origin = Origin,
                   .PrintValue = !Meta.RawInput,
                   .Withdraws = std::bind_front(needsCutting, Code, Origin)})
          .Accepted)
    Lines.learnMacros(Code);
  else if (Core.failures() == Failures)
    return runByLines(Code, Origin, IsLast);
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
    Self->runCommand(Line);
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
