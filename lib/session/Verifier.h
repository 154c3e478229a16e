// `-Xclang -verify`: compares a session's diagnostics with its `expected-error {{...}}` comments.
// Clang's own verifier cannot serve, as it sees one compiler's diagnostics and dies with a
// rollback.
#pragma once

#include "protocol/CompilerMessages.h"

namespace curepl {

class Verifier {
public:
  struct Directive {
    Severity Level = Severity::Error;
    /// Empty for any file.
    std::string File;
    /// Zero for any line.
    unsigned Line = 0;
    /// The line is as Cling numbers it.
    bool IsAbsolute = false;
    /// Cling's own inputs take up numbers, so this may be any input of ours.
    bool NamesClingInput = false;
    unsigned Least = 1;
    unsigned Most = 1;
    std::string Text;
    bool IsPattern = false;
  };

  void add(const CompileReply &Reply, const CompileInput &Input);

  /// Returns the mismatches in Clang's words, or nothing.
  std::string finish();

private:
  std::vector<Directive> Directives;
  std::vector<CompilerDiagnostic> Unmatched;
  bool ExpectsNothing = false;
};

} // namespace curepl
