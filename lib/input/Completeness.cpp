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

/// What follows the `<...>` that `All` starts with, if that is closed.
std::optional<Tokens> afterAngles(Tokens All) {
  int Depth = 0;
  while (!All.empty()) {
    Depth += angleDepth(All.consume_front());
    if (Depth <= 0)
      return All;
  }
  return std::nullopt;
}

template <class... Ts> bool contains(Tokens All, Ts... Choices) {
  return llvm::any_of(All, [&](const OutlineToken &Token) { return Token.isOneOf(Choices...); });
}

/// Whether `All` ends in the `requires` or `requires (T t)` that starts an expression, and not a
/// clause, so that the braces after it are not a body.
bool awaitsRequirements(Tokens All) {
  if (!All.empty() && All.back().is(tok::l_paren))
    All = All.drop_back();
  return All.size() > 1 && All.back().is("requires") &&
         All[All.size() - 2].isOneOf("requires", "and", "or", tok::ampamp, tok::pipepipe,
                                     tok::equal, tok::exclaim);
}

bool endsInRequirements(Tokens All) {
  return All.back().is(tok::l_brace) && awaitsRequirements(All.drop_back());
}

/// Whether the last token reads as the name in a declaration, with a type before it.
bool endsInDeclaredName(Tokens All) {
  if (All.size() < 2 || !All.back().isWord() || angleDepth(All) != 0)
    return false;
  const OutlineToken &Before = All[All.size() - 2];
  if (!isDeclaratorMark(Before))
    return (Before.isWord() && !isOperatorWord(Before)) ||
           Before.isOneOf(tok::greater, tok::greatergreater, tok::ellipsis, tok::l_paren);
  return All.size() > 2 && (Before.SpaceBefore != All.back().SpaceBefore || isTypeKeyword(All[0]) ||
                            isSpecifier(All[0]));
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
  if (contains(Front, "operator"))
    return Front[0].isWord() && !contains(Front, tok::period, tok::arrow);
  if (Front.empty() || !Front.back().isWord() || Front[0].isOneOf("return", "throw", "using") ||
      isOperatorWord(Front[0]) ||
      contains(Front, tok::equal, tok::period, tok::arrow, tok::lessless, tok::plus, tok::minus,
               tok::question))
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
  // In `S::S() : a{1}` the braces follow a name, and are not the body.
  if (contains(After, tok::colon))
    return !All.back().is(tok::l_brace) || !All[All.size() - 2].isOneOf(tok::l_paren, tok::l_brace);
  return !contains(After, tok::equal) &&
         (!contains(After, tok::l_brace) || endsInRequirements(All));
}

bool isLambdaHead(Tokens All) {
  for (; !All.empty() && !All.back().is(tok::l_brace); All = All.drop_back())
    if (All.back().is(tok::l_square) && (All.size() == 1 || All[All.size() - 2].is(tok::equal)))
      return true;
  return false;
}

bool isScopeHead(Tokens All) {
  if (All.size() == 2 && All[0].is("extern") && All[1].is(tok::string_literal))
    return true;
  All = All.drop_while(isSpecifier);
  if (All.empty() || !All[0].isOneOf("struct", "class", "union", "enum", "namespace") ||
      contains(All, tok::l_brace, tok::equal))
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
  if (awaitsRequirements(All))
    return true;
  if (Last.isWord())
    return isSpecifier(Last) || (isTypeKeyword(Last) && !contains(All, "new")) ||
           Last.isOneOf("using", "operator", "requires") ||
           (isOperatorWord(Last) && !Last.is("delete"));
  // The end of a comment that was never begun.
  if (Last.is(tok::slash) && !Last.SpaceBefore && All.size() > 1 &&
      All[All.size() - 2].is(tok::star))
    return false;
  if (Last.isOneOf(tok::greater, tok::greatergreater))
    return angleDepth(All) < 0 ||
           ((isSpecifier(All[0]) || isTypeKeyword(All[0])) && !contains(All, tok::equal));
  if (Last.is(tok::l_paren))
    return All.size() > 1 && takesAttributeArguments(All[All.size() - 2]) &&
           (isSpecifier(All[0]) || All.size() == 2);
  return tok::getPunctuatorSpelling(Last.Kind) &&
         !Last.isOneOf(tok::l_square, tok::l_brace, tok::plusplus, tok::minusminus);
}

bool isStandardType(const OutlineToken &Name) {
  return Name.isOneOf("string", "string_view", "size_t", "ptrdiff_t", "int8_t", "int16_t",
                      "int32_t", "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "vector",
                      "array", "deque", "list", "map", "set", "unordered_map", "unordered_set",
                      "pair", "tuple", "optional", "variant", "span", "function", "complex",
                      "unique_ptr", "shared_ptr");
}

/// Whether `All` is one name that can only be a type: `std::vector<int>` or `static S`, but not
/// `S` or `pi<int>`.
bool isLoneType(Tokens All) {
  Tokens Rest =
      All.drop_while([](const auto &Token) { return isSpecifier(Token) || Token.is("const"); });
  const bool IsStandard = Rest.size() > 2 && Rest[0].is("std") && Rest[1].is(tok::coloncolon) &&
                          isStandardType(Rest[2]);
  if (IsStandard)
    Rest = Rest.drop_front(2);
  else if (Rest.size() == All.size())
    return false;
  while (Rest.size() > 2 && Rest[1].is(tok::coloncolon) && !IsStandard)
    Rest = Rest.drop_front(2);
  if (Rest.empty() || !Rest.consume_front().isWord())
    return false;
  if (!Rest.empty() && Rest[0].is(tok::less))
    Rest = afterAngles(Rest).value_or(Rest);
  return Rest.empty();
}

/// A type ends in tokens that an expression cannot end in: `using P = int *`.
Completeness judgeAlias(Tokens All) {
  const bool IsCutShort = All.back().isOneOf(tok::equal, tok::coloncolon, tok::arrow, "typename",
                                             "struct", "class", "decltype");
  return IsCutShort || angleDepth(All) > 0 ? Unfinished : Complete;
}

/// Whether the braces at the end are those of `X<T>::X() : a{1}`.
bool endsInMemberInitialiser(Tokens All) {
  const Tokens Front = All.take_until([](const auto &Token) { return Token.is(tok::colon); });
  return Front.size() < All.size() && !contains(Front, "struct", "class", "union") &&
         !All[All.size() - 2].isOneOf(tok::l_paren, tok::l_brace, tok::ellipsis);
}

/// Whether there is an `=` that is neither an operator's name nor a default template argument.
bool hasInitialiser(Tokens All) {
  int Depth = 0;
  for (size_t Index = 1; Index < All.size(); ++Index) {
    if (All[Index - 1].is("operator"))
      continue;
    Depth += angleDepth(All[Index]);
    if (Depth == 0 && All[Index].is(tok::equal))
      return true;
  }
  return false;
}

Completeness judgeTemplate(Tokens All) {
  if (!hasInitialiser(All)) {
    const Tokens Declared = afterAngles(All.drop_front()).value_or(All);
    const bool HasBody = Declared.size() > 1 && All.back().is(tok::l_brace) &&
                         !endsInRequirements(All) && !endsInMemberInitialiser(Declared);
    return HasBody ? Complete : Unfinished;
  }
  if (contains(All, "using"))
    return judgeAlias(All);
  if (needsOperand(All))
    return Unfinished;
  if (contains(All, "concept"))
    return MayGoOn;
  return isLambdaHead(All) ? Head : Complete;
}

/// Judges a declaration or an expression that has no semicolon.
Completeness judgeUnterminated(Tokens All) {
  if (All[0].is("template"))
    return judgeTemplate(All);
  if (All[0].is("using") && contains(All, tok::equal))
    return judgeAlias(All);
  // An attribute, or the start of a lambda.
  if (All.size() == 1 && All[0].is(tok::l_square))
    return Unfinished;
  if (isLoneType(All) || (All[0].is("typedef") && All.back().is(tok::l_brace)))
    return Unfinished;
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
    return handlers(take(tok::l_brace));
  }

  Completeness handlers(bool Closed) {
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
      // The body of a function, as in `int f() try {}`.
      if (take("try")) {
        Rest = Rest.drop_until([](const auto &Token) { return Token.isOneOf("catch", tok::semi); });
        return handlers(!Rest.empty());
      }
      // A word after a body starts something new.
      if (Rest.consume_front().is(tok::l_brace) && !Rest.empty() && Rest[0].isWord() &&
          !endsInRequirements(Start.drop_back(Rest.size())))
        return Complete;
    }
    return judgeUnterminated(Start);
  }

  Tokens Rest;
};

} // namespace

Completeness judge(Tokens All) {
  // Spares a generated sum or list from being read again at each of its lines.
  if (All.size() > MaxNesting &&
      All.back().isOneOf(tok::comma, tok::plus, tok::minus, tok::lessless))
    return Unfinished;
  return StatementReader(All).readAll();
}

bool continues(Completeness Judged, const OutlineToken &First) {
  if (Judged == MayGoOn)
    return First.isOneOf("else", "catch", tok::ampamp, tok::pipepipe);
  if (Judged == LoneType)
    return First.isWord() || isDeclaratorMark(First);
  return First.isOneOf(tok::l_brace, tok::colon, tok::arrow, tok::equal, tok::semi, tok::comma,
                       "const", "noexcept", "try", "requires", "mutable", "final", "__attribute__");
}

} // namespace curepl
