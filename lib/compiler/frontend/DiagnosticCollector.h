// Turns Clang's diagnostics into data for the session, showing nothing that curepl generated.
#pragma once

#include "protocol/CompilerMessages.h"
#include "clang/Basic/Diagnostic.h"
#include "clang/Lex/Preprocessor.h"
#include <functional>

namespace curepl {

SourcePlace placeOf(const clang::SourceManager &Sources, clang::SourceLocation Location);

class DiagnosticCollector : public clang::DiagnosticConsumer, public clang::CommentHandler {
public:
  DiagnosticCollector(clang::DiagnosticOptions &Options, bool Verify)
      : Options(Options), Verify(Verify) {}

  /// Sees every diagnostic, with the ID of the last one that was not a note.
  std::function<void(const clang::Diagnostic &, unsigned PrimaryID)> Observer;
  /// While set, a result that goes unused is no mistake: the prompt prints it.
  bool InStatement = false;

  /// The name of the input, if its text is not the user's.
  std::string GeneratedFile;

  std::vector<CompilerDiagnostic> takeDiagnostics();
  std::vector<SourceComment> takeComments() { return std::exchange(Comments, {}); }

  void BeginSourceFile(const clang::LangOptions &Options, const clang::Preprocessor *) override {
    Language = &Options;
  }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override;
  bool HandleComment(clang::Preprocessor &Source, clang::SourceRange Comment) override;

private:
  bool isWanted(clang::DiagnosticsEngine::Level Level, const clang::Diagnostic &Info);
  std::string render(clang::DiagnosticsEngine::Level Level, const clang::Diagnostic &Info,
                     std::string Message);
  void addNoteOnce(const std::string &Message);

  clang::DiagnosticOptions &Options;
  const clang::LangOptions *Language = nullptr;
  bool Verify;
  unsigned PrimaryID = 0;
  bool DropNotes = false;
  unsigned Errors = 0;
  std::vector<CompilerDiagnostic> Diagnostics;
  std::vector<SourceComment> Comments;
};

} // namespace curepl
