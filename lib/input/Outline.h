// Lexes an open input line by line with Clang's lexer, and keeps its outline: the tokens outside
// all brackets, with each bracketed group as one token. Each line is lexed once.
#pragma once

#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>
#include <vector>

namespace curepl {

struct OutlineToken {
  /// Keywords are raw identifiers, and a group is its opening bracket.
  clang::tok::TokenKind Kind = clang::tok::unknown;
  /// Of an identifier.
  std::string Text;
  bool SpaceBefore = false;
  /// The outline of what is in parentheses.
  std::vector<OutlineToken> Inside;

  bool is(clang::tok::TokenKind Other) const { return Kind == Other; }
  bool is(llvm::StringRef Word) const { return Text == Word; }
  bool isWord() const { return Kind == clang::tok::raw_identifier; }
  template <class... Ts> bool isOneOf(Ts... Choices) const { return (is(Choices) || ...); }
};

class Outline {
public:
  void addLine(llvm::StringRef Line);

  /// From now on, keeps only what it takes to find where the input ends.
  void forgetText();

  /// Without the last newline.
  llvm::StringRef text() const { return llvm::StringRef(Text).substr(0, Text.size() - 1); }
  const std::vector<OutlineToken> &tokens() const { return Tokens; }
  size_t depth() const { return Brackets.size(); }
  size_t greatestDepth() const { return GreatestDepth; }

  /// Inside a bracket, a comment, a raw string or an #if, or after a backslash.
  bool isOpen() const { return Lexed < Text.size() || !Brackets.empty() || !Conditionals.empty(); }
  /// A closing bracket did not match, so more lines cannot help.
  bool isBroken() const { return Broken; }
  bool hasCode() const { return HasCode; }

private:
  struct Conditional {
    std::vector<clang::tok::TokenKind> Brackets;
    size_t TokenCount;
  };

  void lex();
  void addToken(OutlineToken Token);
  void addDirective(llvm::StringRef Name);

  std::string Text;
  size_t Lexed = 0;
  /// What ends the comment or raw string that is open.
  std::string Terminator;
  enum class Place : unsigned char { Code, AfterHash, Directive } Where = Place::Code;
  std::vector<OutlineToken> Tokens;
  std::vector<clang::tok::TokenKind> Brackets;
  std::vector<Conditional> Conditionals;
  size_t GreatestDepth = 0;
  bool KeepsTokens = true;
  bool Broken = false;
  bool HasCode = false;
};

} // namespace curepl
