#include "input/Outline.h"

#include "input/Language.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace curepl {
namespace {

tok::TokenKind openerOf(tok::TokenKind Closer) {
  switch (Closer) {
  case tok::r_paren:
    return tok::l_paren;
  case tok::r_square:
    return tok::l_square;
  case tok::r_brace:
    return tok::l_brace;
  default:
    return tok::unknown;
  }
}

/// If the text starts a comment or a raw string, what would end it.
std::string terminatorOf(StringRef Text) {
  if (Text.starts_with("/*"))
    return "*/";
  const auto [Prefix, Rest] = Text.split('"');
  if (Prefix.size() <= 3 && Prefix.ends_with("R") && Rest.contains('('))
    return (")" + Rest.split('(').first + "\"").str();
  return {};
}

} // namespace

void Outline::addLine(StringRef Line) {
  Text += Line;
  Text += '\n';
  const bool Continues =
      Terminator.empty() ? Line.rtrim().ends_with("\\") : !Line.contains(Terminator);
  if (!Continues)
    lex();
}

void Outline::forgetText() {
  // Enough for the longest opening of a raw string.
  constexpr size_t Opening = 21;
  Text = Text.substr(std::exchange(Lexed, 0), Terminator.empty() ? std::string::npos : Opening);
  if (!Terminator.empty())
    Text += '\n';
  KeepsTokens = false;
}

void Outline::lex() {
  const char *Begin = Text.c_str() + Lexed;
  const char *End = Text.c_str() + Text.size();
  Lexer Source(SourceLocation(), cxxOptions(), Begin, Begin, End);
  // In this mode, an unterminated comment comes back as a token too.
  Source.SetKeepWhitespaceMode(true);
  Terminator.clear();

  bool SpaceBefore = true;
  bool LineIsBlank = true;
  for (Token Next; Source.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    const StringRef Spelling(Source.getBufferLocation() - Next.getLength(), Next.getLength());
    if (Next.is(tok::unknown) && Spelling.end() == End && !terminatorOf(Spelling).empty()) {
      Terminator = terminatorOf(Spelling);
      Lexed = Spelling.data() - Text.c_str();
      return;
    }
    if (Next.is(tok::comment) || Spelling.trim(" \t\n\v\f\r\\").empty()) {
      if (Next.isNot(tok::comment) && Spelling.count('\n') > Spelling.count('\\')) {
        Where = Place::Code;
        LineIsBlank = true;
      }
      SpaceBefore = true;
      continue;
    }

    HasCode = true;
    const StringRef Word = Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
    if (Where == Place::AfterHash)
      addDirective(Word);
    else if (Next.is(tok::hash) && LineIsBlank)
      Where = Place::AfterHash;
    else if (Where == Place::Code)
      addToken({Next.getKind(), Word.str(), SpaceBefore});
    SpaceBefore = LineIsBlank = false;
  }
  Lexed = Text.size();
}

void Outline::addDirective(StringRef Name) {
  Where = Place::Directive;
  if (Name.starts_with("if")) {
    Conditionals.push_back({Brackets, Tokens.size()});
  } else if (Name == "endif" && !Conditionals.empty()) {
    Conditionals.pop_back();
  } else if (Name.starts_with("el") && !Conditionals.empty()) {
    // Each branch may open the same bracket, so only the last counts.
    Brackets = Conditionals.back().Brackets;
    Tokens.resize(Conditionals.back().TokenCount);
  }
}

void Outline::addToken(OutlineToken Token) {
  const tok::TokenKind Kind = Token.Kind;
  if (const tok::TokenKind Opener = openerOf(Kind); Opener != tok::unknown) {
    if (!Brackets.empty() && Brackets.back() == Opener)
      Brackets.pop_back();
    else
      Broken |= Conditionals.empty();
    return;
  }
  if (KeepsTokens && Brackets.empty())
    Tokens.push_back(std::move(Token));
  else if (KeepsTokens && Brackets.size() == 1 && Brackets[0] == tok::l_paren)
    Tokens.back().Inside.push_back(std::move(Token));
  if (Kind == tok::l_paren || Kind == tok::l_square || Kind == tok::l_brace)
    Brackets.push_back(Kind);
  GreatestDepth = std::max(GreatestDepth, Brackets.size());
}

} // namespace curepl
