// `-Xclang -verify`: compares each input's diagnostics with its `expected-error {{...}}` comments.
// Clang's own verifier cannot serve, as it sees one compiler's diagnostics and dies with a
// rollback.
#pragma once

#include "protocol/CompilerMessages.h"

namespace curepl {

class Verifier {
public:
  /// Returns the mismatches in Clang's words, or nothing.
  std::string check(const CompileReply &Reply, const std::string &InputName);

  /// The complaint, if no directive was ever read.
  std::string finish();

  bool hasFailed() const { return Failed; }

private:
  bool SawDirective = false;
  bool Failed = false;
};

} // namespace curepl
