#include "input/Macros.h"

#include "input/Language.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/STLExtras.h"

using namespace clang;

namespace curepl {
namespace {

using Tokens = std::vector<MacroToken>;

/// Macros can multiply without bound. Beyond these, their uses stay plain names.
constexpr size_t MaxProducedTokens = 100'000;
constexpr size_t MaxDepth = 64;

std::optional<Tokens> lexWholeLine(StringRef Line) {
  // A line that is cut short swallows this mark, or is joined to it.
  const std::string Text = (Line + "\n@").str();
  Lexer Source(SourceLocation(), cxxOptions(), Text.data(), Text.data(), Text.data() + Text.size());
  Tokens All;
  for (Token Next; Source.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    const StringRef Spelling(Source.getBufferLocation() - Next.getLength(), Next.getLength());
    if (Spelling == "@" && Spelling.end() == Text.data() + Text.size() && Next.isAtStartOfLine())
      return All;
    All.push_back(
        {Next.getKind(), Spelling.str(), Next.hasLeadingSpace() || Next.isAtStartOfLine()});
    // The lexer counts a backslash and a line break as part of the token after them.
    if (Spelling.starts_with("\\\n"))
      All.back().Spelling.erase(0, 2);
  }
  return std::nullopt;
}

/// `Rest` is what follows the name in a #define.
Macro readDefinition(ArrayRef<MacroToken> Rest) {
  Macro Read;
  Read.TakesArguments = !Rest.empty() && Rest[0].Kind == tok::l_paren && !Rest[0].SpaceBefore;
  for (bool AfterName = false; Read.TakesArguments && !Rest.empty();) {
    const MacroToken &Next = Rest.consume_front();
    if (Next.Kind == tok::r_paren)
      break;
    Read.IsVariadic = Next.Kind == tok::ellipsis;
    if (Read.IsVariadic && !AfterName)
      Read.Parameters.emplace_back("__VA_ARGS__");
    AfterName = Next.Kind == tok::raw_identifier;
    if (AfterName)
      Read.Parameters.push_back(Next.Spelling);
  }
  Read.Body = Rest;
  return Read;
}

/// Takes `(...)` off `Unread`, whose next token is its last. Returns nothing if it is not closed.
std::optional<std::vector<Tokens>> takeArguments(const Macro &Used, Tokens &Unread) {
  std::vector<Tokens> Arguments(1);
  Unread.pop_back();
  for (int Depth = 0; !Unread.empty();) {
    MacroToken Next = std::move(Unread.back());
    Unread.pop_back();
    Depth += (Next.Kind == tok::l_paren) - (Next.Kind == tok::r_paren);
    if (Depth < 0)
      return Arguments;
    const bool TakesTheRest = Used.IsVariadic && Arguments.size() == Used.Parameters.size();
    if (Depth == 0 && Next.Kind == tok::comma && !TakesTheRest)
      Arguments.emplace_back();
    else
      Arguments.back().push_back(std::move(Next));
  }
  return std::nullopt;
}

Tokens substitute(const Macro &Used, std::vector<Tokens> Arguments) {
  Arguments.resize(Used.Parameters.size());
  Tokens Result;
  tok::TokenKind Previous = tok::unknown;
  for (const MacroToken &Next : Used.Body) {
    const size_t Index = llvm::find(Used.Parameters, Next.Spelling) - Used.Parameters.begin();
    const size_t Start = Result.size();
    if (Previous == tok::hash)
      Result.push_back({tok::string_literal, "\"\""});
    else if (Index < Arguments.size() && Start < MaxProducedTokens)
      llvm::append_range(Result, Arguments[Index]);
    else if (Next.Kind != tok::hash && Next.Kind != tok::hashhash)
      Result.push_back(Next);
    // Tokens with no space between them are pasted when the result is lexed.
    if (Start < Result.size())
      Result[Start].SpaceBefore = Next.SpaceBefore && Previous != tok::hashhash;
    Previous = Next.Kind;
  }
  return Result;
}

} // namespace

void Macros::learn(StringRef Line) {
  if (!Line.contains('#'))
    return;
  const Tokens All = lexWholeLine(Line).value_or(Tokens());
  if (All.size() < 3 || All[0].Kind != tok::hash || All[2].Kind != tok::raw_identifier)
    return;
  if (All[1].Spelling == "define")
    Defined[All[2].Spelling] = readDefinition(ArrayRef(All).drop_front(3));
  else if (All[1].Spelling == "undef")
    Defined.erase(All[2].Spelling);
}

std::optional<std::string> Macros::expand(StringRef Line) const {
  std::optional<Tokens> Lexed = lexWholeLine(Line);
  if (!Lexed)
    return std::nullopt;
  Tokens &Unread = *Lexed;
  if (Unread.empty() || Unread[0].Kind == tok::hash)
    return Line.str();
  std::ranges::reverse(Unread);

  std::string Result;
  std::vector<const Macro *> Expanding;
  size_t Produced = 0;
  while (!Unread.empty()) {
    const MacroToken Next = std::move(Unread.back());
    Unread.pop_back();
    Expanding.resize(Next.Depth);
    const auto Found = Defined.find(Next.Spelling);
    const Macro *Used = Found == Defined.end() ? nullptr : &Found->second;
    const bool IsCalled = !Unread.empty() && Unread.back().Kind == tok::l_paren;
    if (!Used || (Used->TakesArguments && !IsCalled) || llvm::is_contained(Expanding, Used) ||
        Produced > MaxProducedTokens || Next.Depth > MaxDepth) {
      // With `*p` for b, `a/b` must not start a comment.
      Result += (Next.SpaceBefore || Result.ends_with('/') ? " " : "") + Next.Spelling;
      continue;
    }

    auto Arguments = Used->TakesArguments ? takeArguments(*Used, Unread) : std::vector<Tokens>();
    if (!Arguments)
      return std::nullopt;
    Tokens Replacement = substitute(*Used, std::move(*Arguments));
    Produced += Replacement.size();
    Expanding.push_back(Used);
    if (!Replacement.empty())
      Replacement[0].SpaceBefore = Next.SpaceBefore;
    // In `FOR(i, n)if (c)`, the word must not be pasted to the end of the expansion.
    if (!Unread.empty() && Unread.back().Kind == tok::raw_identifier)
      Unread.back().SpaceBefore = true;
    for (MacroToken &Each : llvm::reverse(Replacement)) {
      Each.Depth = Expanding.size();
      Unread.push_back(std::move(Each));
    }
  }
  return Result;
}

} // namespace curepl
