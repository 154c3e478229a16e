#include "input/Completeness.h"

#include "llvm/ADT/STLExtras.h"

using namespace clang;

namespace curepl {
namespace {

using Tokens = llvm::ArrayRef<OutlineToken>;
using enum Completeness;

/// Deeper statements are left to the compiler, which refuses them by name.
constexpr unsigned MaxNesting = 1000;

bool isTypeKeyword(const OutlineToken &Token) {
  return Token.isOneOf("void", "bool", "char", "short", "int", "long", "float", "double", "signed",
                       "unsigned", "auto", "const", "volatile", "struct", "class", "typename");
}

bool isSpecifier(const OutlineToken &Token) {
  return Token.isOneOf("static", "inline", "extern", "constexpr", "consteval", "typedef", "export",
                       "__global__", "__device__", "__host__", "__constant__", "__shared__",
                       "__managed__", "__forceinline__", "__noinline__");
}

bool takesAttributeArguments(const OutlineToken &Token) {
  return Token.isOneOf("__attribute__", "__launch_bounds__", "alignas", "__align__", "decltype");
}

bool isOperatorWord(const OutlineToken &Token) {
  return Token.isOneOf("new", "delete", "sizeof", "not", "and", "or", "xor", "co_await");
}

bool isDeclaratorMark(const OutlineToken &Token) {
  return Token.isOneOf(tok::star, tok::amp, tok::ampamp);
}

int angleDepth(Tokens All) {
  int Depth = 0;
  for (const OutlineToken &Token : All)
    Depth += Token.is(tok::less) - Token.is(tok::greater) - 2 * Token.is(tok::greatergreater);
  return Depth;
}

/// Whether the last token reads as the name in a declaration, with a type before it.
bool endsInDeclaredName(Tokens All) {
  if (All.size() < 2 || !All.back().isWord() || angleDepth(All) != 0)
    return false;
  const OutlineToken &Before = All[All.size() - 2];
  if (!isDeclaratorMark(Before))
    return (Before.isWord() && !isOperatorWord(Before)) ||
           Before.isOneOf(tok::greater, tok::greatergreater, tok::ellipsis, tok::l_paren);
  return All.size() > 2 && (Before.SpaceBefore != All.back().SpaceBefore || isTypeKeyword(All[0]));
}

bool looksLikeParameters(Tokens Inside) {
  size_t Length = 0;
  while (Length < Inside.size() && !Inside[Length].isOneOf(tok::equal, tok::l_square) &&
         !(Inside[Length].is(tok::comma) && angleDepth(Inside.take_front(Length)) == 0))
    ++Length;
  const Tokens First = Inside.take_front(Length);
  if (First.empty())
    return Inside.empty();
  const bool IsConversion = First.size() == 2 && First[1].isOneOf(tok::l_paren, tok::l_brace);
  return (isTypeKeyword(First[0]) && !IsConversion) || isDeclaratorMark(First.back()) ||
         First.back().is(tok::ellipsis) || endsInDeclaredName(First);
}

/// Whether `Front(Parameters)` starts a function's declaration.
bool declaresFunction(Tokens Front, Tokens Parameters) {
  if (llvm::any_of(Front, [](const OutlineToken &Token) { return Token.is("operator"); }))
    return Front[0].isWord() && llvm::none_of(Front, [](const auto &Token) {
             return Token.isOneOf(tok::period, tok::arrow);
           });
  if (Front.empty() || !Front.back().isWord() || Front[0].isOneOf("return", "throw", "using") ||
      isOperatorWord(Front[0]) || llvm::any_of(Front, [](const OutlineToken &Token) {
        return Token.isOneOf(tok::equal, tok::period, tok::arrow, tok::lessless, tok::plus,
                             tok::minus, tok::question);
      }))
    return false;

  const OutlineToken &Name = Front.back();
  if (Front.size() > 3 && Front[Front.size() - 2].is(tok::tilde) &&
      Front[Front.size() - 3].is(tok::coloncolon))
    return true;
  while (Front.size() > 2 && Front[Front.size() - 2].is(tok::coloncolon)) {
    Front = Front.drop_back(2);
    if (Front.back().is(Name.Text))
      return true;
  }
  return endsInDeclaredName(Front) &&
         (Front[Front.size() - 2].is("void") || looksLikeParameters(Parameters));
}

bool isFunctionHead(Tokens All) {
  size_t Open = 0;
  while (Open < All.size() &&
         (!All[Open].is(tok::l_paren) || (Open > 0 && takesAttributeArguments(All[Open - 1]))))
    ++Open;
  if (Open == All.size() || !declaresFunction(All.take_front(Open), All[Open].Inside))
    return false;
  const Tokens After = All.drop_front(Open + 1);
  const auto Has = [&](tok::TokenKind Kind) {
    return llvm::any_of(After, [Kind](const OutlineToken &Token) { return Token.is(Kind); });
  };
  // In `S::S() : a{1}` the braces follow a name, and are not the body.
  if (Has(tok::colon))
    return !All.back().is(tok::l_brace) || !All[All.size() - 2].isOneOf(tok::l_paren, tok::l_brace);
  return !Has(tok::l_brace) && !Has(tok::equal);
}

bool isLambdaHead(Tokens All) {
  for (size_t Index = All.size(); Index-- > 0 && !All[Index].is(tok::l_brace);)
    if (All[Index].is(tok::l_square) && (Index == 0 || All[Index - 1].is(tok::equal)))
      return true;
  return false;
}

bool isScopeHead(Tokens All) {
  if (All.size() == 2 && All[0].is("extern") && All[1].is(tok::string_literal))
    return true;
  All = All.drop_while(isSpecifier);
  if (All.empty() || !All[0].isOneOf("struct", "class", "union", "enum", "namespace") ||
      llvm::any_of(All, [](const auto &Token) { return Token.isOneOf(tok::l_brace, tok::equal); }))
    return false;
  // `struct S s` declares a variable.
  const Tokens Name =
      All.drop_front(All.size() > 1 && All[1].isOneOf("class", "struct") ? 2 : 1)
          .take_until([](const auto &Token) { return Token.isOneOf(tok::colon, "final"); });
  return Name.empty() || takesAttributeArguments(Name[0]) ||
         !(endsInDeclaredName(Name) || Name.back().is(tok::l_square));
}

bool needsOperand(Tokens All) {
  const OutlineToken &Last = All.back();
  if (Last.isWord())
    return isSpecifier(Last) || isTypeKeyword(Last) ||
           Last.isOneOf("using", "operator", "requires") ||
           (isOperatorWord(Last) && !Last.is("delete"));
  // The end of a comment that was never begun.
  if (Last.is(tok::slash) && !Last.SpaceBefore && All.size() > 1 &&
      All[All.size() - 2].is(tok::star))
    return false;
  if (Last.isOneOf(tok::greater, tok::greatergreater))
    return angleDepth(All) < 0 || isSpecifier(All[0]) || isTypeKeyword(All[0]);
  if (Last.is(tok::l_paren))
    return All.size() > 1 && takesAttributeArguments(All[All.size() - 2]) && isSpecifier(All[0]);
  return tok::getPunctuatorSpelling(Last.Kind) &&
         !Last.isOneOf(tok::l_square, tok::l_brace, tok::plusplus, tok::minusminus);
}

/// Judges a declaration or an expression that has no semicolon.
Completeness judgeUnterminated(Tokens All) {
  if (All[0].is("template"))
    return All.back().is(tok::l_brace) && !isFunctionHead(All) ? Complete : Unfinished;
  if (isFunctionHead(All) && (All.back().isWord() || !needsOperand(All)))
    return Head;
  if (needsOperand(All))
    return Unfinished;
  return isScopeHead(All) || isLambdaHead(All) ? Head : Complete;
}

/// Reads statements. Each step returns how the input stands if it ends there.
class StatementReader {
public:
  explicit StatementReader(Tokens All) : Rest(All) {}

  Completeness readAll() {
    Completeness Result = Complete;
    while (!Rest.empty())
      Result = statement(0);
    return Result;
  }

private:
  template <class T> bool take(T Wanted) {
    if (Rest.empty() || !Rest[0].is(Wanted))
      return false;
    Rest = Rest.drop_front();
    return true;
  }

  Completeness statement(unsigned Depth) {
    if (Depth > MaxNesting) {
      Rest = {};
      return Complete;
    }
    if (Rest.empty())
      return Unfinished;
    if (take(tok::l_brace) || take(tok::semi))
      return Complete;
    if (take("if"))
      return afterIf(Depth);
    if (take("for") || take("while") || take("switch")) {
      take(tok::l_paren);
      return statement(Depth + 1);
    }
    if (take("do")) {
      statement(Depth + 1);
      const bool Closed = take("while") && take(tok::l_paren);
      return take(tok::semi) || Closed ? Complete : Unfinished;
    }
    if (!take("try"))
      return simple();
    bool Closed = take(tok::l_brace);
    while (take("catch"))
      Closed = take(tok::l_paren) && take(tok::l_brace);
    return Closed ? MayGoOn : Unfinished;
  }

  Completeness afterIf(unsigned Depth) {
    while (take("constexpr") || take("consteval") || take(tok::exclaim))
      ;
    take(tok::l_paren);
    const Completeness Then = statement(Depth + 1);
    if (take("else"))
      return statement(Depth + 1);
    return Then == Complete ? MayGoOn : Then;
  }

  Completeness simple() {
    const Tokens Start = Rest;
    while (!Rest.empty()) {
      if (take(tok::semi))
        return Complete;
      // A word after a body starts something new.
      if (take(tok::l_brace) && !Rest.empty() && Rest[0].isWord())
        return Complete;
      if (!Rest.empty() && !Rest[0].isOneOf(tok::semi, tok::l_brace))
        Rest = Rest.drop_front();
    }
    return judgeUnterminated(Start);
  }

  Tokens Rest;
};

} // namespace

Completeness judge(Tokens All) { return StatementReader(All).readAll(); }

bool continues(Completeness Judged, const OutlineToken &First) {
  if (Judged == MayGoOn)
    return First.isOneOf("else", "catch");
  return First.isOneOf(tok::l_brace, tok::colon, tok::arrow, tok::equal, tok::semi, tok::comma,
                       "const", "noexcept", "try", "requires", "mutable", "final", "__attribute__");
}

} // namespace curepl
