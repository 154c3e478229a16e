// Remembers the macros that were typed, so that `FOR(i, 3)` is judged as the loop head that it is.
// Only the shape of an expansion matters, as the compiler gets the text as typed. No #if is
// evaluated, so the last definition counts, and macros from headers are left to the compiler.
#pragma once

#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/StringMap.h"
#include <optional>
#include <string>
#include <vector>

namespace curepl {

struct MacroToken {
  clang::tok::TokenKind Kind = clang::tok::unknown;
  std::string Spelling;
  bool SpaceBefore = false;
  /// How many expansions it came out of.
  size_t Depth = 0;
};

struct Macro {
  bool TakesArguments = false;
  bool IsVariadic = false;
  std::vector<std::string> Parameters;
  std::vector<MacroToken> Body;
};

class Macros {
public:
  /// Takes note of the line if it is a #define or an #undef.
  void learn(llvm::StringRef Line);

  /// Returns nothing if the line is cut short: in a comment, a raw string or a macro's arguments,
  /// or by a backslash.
  std::optional<std::string> expand(llvm::StringRef Line) const;

private:
  llvm::StringMap<Macro> Defined;
};

} // namespace curepl
