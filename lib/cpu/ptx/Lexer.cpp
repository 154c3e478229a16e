#include "cpu/ptx/Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace curepl::ptx {
namespace {

size_t wordLength(StringRef Text) {
  const bool IsDecimal =
      isDigit(Text[0]) && !(Text.size() > 1 && Text[0] == '0' && isAlpha(Text[1]));
  size_t Length = 0;
  while (Length < Text.size()) {
    const char Next = Text[Length];
    const bool IsExponentSign =
        IsDecimal && (Next == '-' || Next == '+') && toLower(Text[Length - 1]) == 'e';
    // `.reg.b32` is two directives.
    if (Next == '.' && Length > 0 && Text[0] == '.')
      break;
    if (Text.substr(Length).starts_with("::"))
      Length += 2;
    else if (isAlnum(Next) || StringRef("_$%.").contains(Next) || IsExponentSign)
      ++Length;
    else
      break;
  }
  return Length;
}

} // namespace

void Lexer::advance() {
  for (Rest = Rest.ltrim(); Rest.starts_with("//") || Rest.starts_with("/*"); Rest = Rest.ltrim())
    Rest = Rest.drop_front(2).split(Rest[1] == '/' ? "\n" : "*/").second;
  size_t Length = 0;
  if (!Rest.empty())
    Length = Rest[0] == '"' ? std::min(Rest.find('"', 1), Rest.size() - 1) + 1
                            : std::max<size_t>(1, wordLength(Rest));
  Current = Rest.take_front(Length);
  Rest = Rest.drop_front(Length);
}

StringRef Lexer::take() {
  const StringRef Taken = Current;
  advance();
  return Taken;
}

bool Lexer::take(StringRef Wanted) {
  if (Current != Wanted)
    return false;
  advance();
  return true;
}

void Lexer::skipLine() {
  Rest = Rest.split('\n').second;
  advance();
}

StringRef Lexer::line() const {
  if (Current.empty())
    return "the end";
  const size_t Start = Source.rfind('\n', Current.data() - Source.data()) + 1;
  return Source.substr(Start).split('\n').first.trim();
}

} // namespace curepl::ptx
