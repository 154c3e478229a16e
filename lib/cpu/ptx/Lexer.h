// Splits PTX into words, strings and marks. A word keeps its dots: `ld.global.f32`.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace curepl::ptx {

class Lexer {
public:
  explicit Lexer(llvm::StringRef Source) : Source(Source), Rest(Source) { advance(); }

  /// Empty at the end.
  llvm::StringRef peek() const { return Current; }
  llvm::StringRef take();
  bool take(llvm::StringRef Wanted);

  /// For the directives that end with their line.
  void skipLine();
  /// Makes every later token the end.
  void stop() { Current = Rest = {}; }

  /// The text of the line that the current token is on.
  llvm::StringRef line() const;

private:
  void advance();

  llvm::StringRef Source;
  llvm::StringRef Rest;
  llvm::StringRef Current;
};

} // namespace curepl::ptx
