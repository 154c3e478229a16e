#include "cpu/ptx/Lexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace curepl::ptx {
namespace {

size_t wordLength(StringRef Text) {
  const char Second = Text.size() > 1 ? toLower(Text[1]) : ' ';
  const bool IsDecimal =
      Text[0] == '.' ? isDigit(Second) : isDigit(Text[0]) && !StringRef("xfd").contains(Second);
  size_t Length = 0;
  while (Length < Text.size()) {
    const char Next = Text[Length];
    const bool IsExponentSign =
        IsDecimal && (Next == '-' || Next == '+') && toLower(Text[Length - 1]) == 'e';
    // `.reg.b32` is two directives, and `7% 4` a remainder.
    if (Length > 0 && (Next == '%' || (Next == '.' && Text[0] == '.')))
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

size_t tokenLength(StringRef Text) {
  if (Text[0] == '"')
    return std::min(Text.find('"', 1), Text.size() - 1) + 1;
  if (const size_t Length = wordLength(Text))
    return Length;
  return is_contained({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"}, Text.take_front(2)) ? 2 : 1;
}

} // namespace

void Lexer::advance() {
  for (Rest = Rest.ltrim(); Rest.starts_with("//") || Rest.starts_with("/*"); Rest = Rest.ltrim())
    Rest = Rest.drop_front(2).split(Rest[1] == '/' ? "\n" : "*/").second;
  const size_t Length = Rest.empty() ? 0 : tokenLength(Rest);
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
