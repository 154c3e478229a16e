#include "compiler/frontend/DiagnosticCollector.h"

#include "compiler/frontend/EarlierTypes.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/TextDiagnostic.h"

using namespace clang;

namespace curepl {
namespace {

/// Clang's own limit is set far higher, so that one attempt finds all of a file's redefinitions.
constexpr unsigned MaxErrorsShown = 20;

/// Every input counts as included by an empty main file, which is not worth a line. Nor is the
/// #include by which the session loads a file.
class InputRenderer : public TextDiagnostic {
public:
  InputRenderer(raw_ostream &Out, const LangOptions &Language, DiagnosticOptions &Options,
                StringRef GeneratedFile)
      : TextDiagnostic(Out, Language, Options), GeneratedFile(GeneratedFile) {}

private:
  void emitIncludeLocation(FullSourceLoc Location, PresumedLoc Presumed) override {
    if (!Location.getManager().isWrittenInMainFile(Location) &&
        Presumed.getFilename() != GeneratedFile)
      TextDiagnostic::emitIncludeLocation(Location, Presumed);
  }

  StringRef GeneratedFile;
};

std::string renderWithoutPlace(DiagnosticsEngine::Level Level, StringRef Message, bool Colour) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out.enable_colors(Colour);
  TextDiagnostic::printDiagnosticLevel(Out, Level, Colour);
  Out << Message << '\n';
  return Text;
}

Severity severityOf(DiagnosticsEngine::Level Level) {
  switch (Level) {
  case DiagnosticsEngine::Note:
    return Severity::Note;
  case DiagnosticsEngine::Remark:
    return Severity::Remark;
  case DiagnosticsEngine::Warning:
    return Severity::Warning;
  default:
    return Severity::Error;
  }
}

bool isAboutUnusedResult(unsigned ID) {
  return llvm::is_contained<unsigned>({diag::warn_unused_comparison, diag::warn_unused_expr,
                                       diag::warn_unused_call, diag::warn_unused_result,
                                       diag::warn_unused_return_type, diag::warn_unused_constructor,
                                       diag::warn_unused_volatile, diag::warn_unused_voidptr},
                                      ID);
}

} // namespace

SourcePlace placeOf(const SourceManager &Sources, SourceLocation Location) {
  const PresumedLoc Presumed = Sources.getPresumedLoc(Location);
  if (Presumed.isInvalid())
    return {};
  return {Presumed.getFilename(), Presumed.getLine(), Presumed.getColumn()};
}

std::vector<CompilerDiagnostic> DiagnosticCollector::takeDiagnostics() {
  Errors = 0;
  return std::exchange(Diagnostics, {});
}

bool DiagnosticCollector::isWanted(DiagnosticsEngine::Level Level, const Diagnostic &Info) {
  if (Level == DiagnosticsEngine::Note)
    return !DropNotes;
  if (Level == DiagnosticsEngine::Warning && InStatement && isAboutUnusedResult(Info.getID())) {
    // Cling drops the warning but not its note, and tests written for it expect that note.
    DropNotes = !Verify;
    return false;
  }
  Errors += Level >= DiagnosticsEngine::Error;
  DropNotes = Errors > MaxErrorsShown && !Verify;
  return !DropNotes;
}

std::string DiagnosticCollector::render(DiagnosticsEngine::Level Level, const Diagnostic &Info,
                                        std::string Message) {
  const StringRef Flag = Info.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(Info.getID());
  if (!Flag.empty())
    Message += (" [-W" + Flag + "]").str();
  if (!Language || Info.getLocation().isInvalid() ||
      placeOf(Info.getSourceManager(), Info.getLocation()).File == GeneratedFile)
    return renderWithoutPlace(Level, Message, Options.ShowColors);

  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out.enable_colors(Options.ShowColors);
  InputRenderer(Out, *Language, Options, GeneratedFile)
      .emitDiagnostic(FullSourceLoc(Info.getLocation(), Info.getSourceManager()), Level, Message,
                      Info.getRanges(), Info.getFixItHints());
  return Text;
}

void DiagnosticCollector::HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) {
  DiagnosticConsumer::HandleDiagnostic(Level, Info);
  if (Level != DiagnosticsEngine::Note)
    PrimaryID = Info.getID();
  if (Observer)
    Observer(Info, PrimaryID);
  if (!isWanted(Level, Info))
    return;

  SmallString<128> Formatted;
  // At a prompt a variable reads as a local, and Cling, which makes it one, words this error so.
  if (Info.getID() == diag::err_invalid_token_after_toplevel_declarator)
    Formatted =
        Info.getDiags()->getDiagnosticIDs()->getDescription(diag::err_expected_semi_declaration);
  else
    Info.FormatDiagnostic(Formatted);
  if (Formatted.starts_with("use of undeclared identifier 'gCling'")) {
    Diagnostics.push_back(
        {.Level = Severity::Error,
         .Rendered = "error: gCling is one of Cling's internals, and curepl does not have it\n"});
    // Whatever follows comes of Clang's guess at another name.
    Errors = MaxErrorsShown;
    DropNotes = true;
    return;
  }
  CompilerDiagnostic &Result = Diagnostics.emplace_back();
  Result.Level = severityOf(Level);
  Result.Message = Formatted.str();
  if (Info.getLocation().isValid())
    Result.Place = placeOf(Info.getSourceManager(), Info.getLocation());
  Result.Rendered = render(Level, Info, Result.Message);
  // Tests written for Cling expect no such note.
  if (Errors > 0 && !Verify)
    for (const std::string &Sentence : explainEarlierTypes(Info))
      addNoteOnce(Sentence);
}

void DiagnosticCollector::addNoteOnce(const std::string &Message) {
  if (std::ranges::count(Diagnostics, Message, &CompilerDiagnostic::Message) == 0)
    Diagnostics.push_back(
        {Severity::Note,
         {},
         Message,
         renderWithoutPlace(DiagnosticsEngine::Note, Message, Options.ShowColors)});
}

bool DiagnosticCollector::HandleComment(Preprocessor &Source, SourceRange Comment) {
  const SourceManager &Sources = Source.getSourceManager();
  const char *Begin = Sources.getCharacterData(Comment.getBegin());
  const StringRef Text(Begin, Sources.getCharacterData(Comment.getEnd()) - Begin);
  if (Text.contains("expected-") && !Sources.isInSystemHeader(Comment.getBegin()))
    Comments.push_back({placeOf(Sources, Comment.getBegin()), Text.str()});
  return false;
}

} // namespace curepl
