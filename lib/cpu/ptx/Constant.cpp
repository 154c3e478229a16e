#include "cpu/ptx/Constant.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Error.h"

using namespace llvm;

namespace curepl::ptx {
namespace {

/// The host's rounding mode must not matter, so floats are worked out in software.
constexpr RoundingMode Nearest = RoundingMode::NearestTiesToEven;

struct Number {
  static Number integer(uint64_t Bits, bool IsUnsigned = false) {
    return {Operand::Integer, Bits, IsUnsigned};
  }
  static Number real(const APFloat &Value) {
    return {Operand::Float64, Value.bitcastToAPInt().getZExtValue()};
  }
  APFloat asReal() const { return APFloat(bit_cast<double>(Bits)); }

  Operand::Form Kind;
  uint64_t Bits;
  bool IsUnsigned = false;
};

std::optional<Number> readLiteral(StringRef Text) {
  if (Text == "WARP_SZ")
    return Number::integer(32);
  uint64_t Bits = 0;
  const bool IsSingle = Text.consume_front_insensitive("0f");
  if (IsSingle || Text.consume_front_insensitive("0d"))
    return to_integer(Text, Bits, 16)
               ? std::optional(Number{IsSingle ? Operand::Float32 : Operand::Float64, Bits})
               : std::nullopt;
  if (to_integer(Text.rtrim('U'), Bits))
    return Number::integer(Bits, Text.ends_with("U") || Bits > INT64_MAX);
  APFloat Decimal(0.0);
  if (!Text.contains_insensitive('e') && !Text.contains('.'))
    return std::nullopt;
  return expectedToOptional(Decimal.convertFromString(Text, Nearest))
             ? std::optional(Number::real(Decimal))
             : std::nullopt;
}

/// Zero for what is no binary operator.
int precedenceOf(StringRef Mark) {
  return StringSwitch<int>(Mark)
      .Cases({"*", "/", "%"}, 10)
      .Cases({"+", "-"}, 9)
      .Cases({"<<", ">>"}, 8)
      .Cases({"<", ">", "<=", ">="}, 7)
      .Cases({"==", "!="}, 6)
      .Case("&", 5)
      .Case("^", 4)
      .Case("|", 3)
      .Case("&&", 2)
      .Case("||", 1)
      .Default(0);
}

template <class T> std::optional<Number> compare(StringRef Mark, const T &A, const T &B) {
  return StringSwitch<std::optional<Number>>(Mark)
      .Case("<", Number::integer(A < B))
      .Case(">", Number::integer(A > B))
      .Case("<=", Number::integer(A <= B))
      .Case(">=", Number::integer(A >= B))
      .Case("==", Number::integer(A == B))
      .Case("!=", Number::integer(A != B))
      .Default(std::nullopt);
}

std::optional<Number> combineReals(StringRef Mark, const APFloat &A, const APFloat &B) {
  return StringSwitch<std::optional<Number>>(Mark)
      .Case("+", Number::real(A + B))
      .Case("-", Number::real(A - B))
      .Case("*", Number::real(A * B))
      .Case("/", Number::real(A / B))
      .Default(compare(Mark, A, B));
}

std::optional<Number> combineIntegers(StringRef Mark, Number Left, Number Right) {
  const bool IsUnsigned = Left.IsUnsigned || Right.IsUnsigned || Mark == "%";
  const APSInt A(APInt(64, Left.Bits), IsUnsigned);
  const APSInt B(APInt(64, Right.Bits), IsUnsigned);
  const auto Of = [](const APSInt &Value) {
    return Number::integer(Value.getZExtValue(), Value.isUnsigned());
  };
  if (Mark == "/" || Mark == "%")
    return B.isZero() ? std::nullopt : std::optional(Of(Mark == "/" ? A / B : A % B));
  const APSInt Shifted(A, Left.IsUnsigned);
  const unsigned Count = Right.Bits % 64;
  return StringSwitch<std::optional<Number>>(Mark)
      .Case("+", Of(A + B))
      .Case("-", Of(A - B))
      .Case("*", Of(A * B))
      .Case("&", Of(A & B))
      .Case("^", Of(A ^ B))
      .Case("|", Of(A | B))
      .Case("<<", Of(Shifted << Count))
      .Case(">>", Of(Shifted >> Count))
      .Case("&&", Number::integer(Left.Bits && Right.Bits))
      .Case("||", Number::integer(Left.Bits || Right.Bits))
      .Default(compare(Mark, A, B));
}

std::optional<Number> combine(StringRef Mark, Number Left, Number Right) {
  if (Left.Kind != Right.Kind || Left.Kind == Operand::Float32)
    return std::nullopt;
  return Left.Kind == Operand::Integer ? combineIntegers(Mark, Left, Right)
                                       : combineReals(Mark, Left.asReal(), Right.asReal());
}

std::optional<Number> applyUnary(StringRef Mark, Number Given) {
  if (Mark == "+")
    return Given;
  if (Given.Kind == Operand::Float64 && Mark == "-")
    return Number::real(-Given.asReal());
  if (Given.Kind != Operand::Integer)
    return std::nullopt;
  return StringSwitch<Number>(Mark)
      .Case("-", Number::integer(-Given.Bits, Given.IsUnsigned))
      .Case("!", Number::integer(Given.Bits == 0))
      .Case("~", Number::integer(~Given.Bits, true))
      .Default(Number::integer(Given.Bits, Mark == ".u64"));
}

std::optional<Number> parseConditional(Lexer &Tokens, unsigned Depth);

std::optional<Number> parseUnary(Lexer &Tokens, unsigned Depth) {
  if (Depth > MaxNesting)
    return std::nullopt;
  StringRef Mark = Tokens.peek();
  if (Tokens.take("(")) {
    Mark = Tokens.peek();
    if (!Tokens.take(".s64") && !Tokens.take(".u64")) {
      const std::optional<Number> Inside = parseConditional(Tokens, Depth + 1);
      return Tokens.take(")") ? Inside : std::nullopt;
    }
    if (!Tokens.take(")"))
      return std::nullopt;
  } else if (is_contained({"+", "-", "!", "~"}, Mark)) {
    Tokens.take();
  } else {
    const std::optional<Number> Literal = readLiteral(Mark);
    if (Literal)
      Tokens.take();
    return Literal;
  }
  const std::optional<Number> Given = parseUnary(Tokens, Depth + 1);
  return Given ? applyUnary(Mark, *Given) : std::nullopt;
}

/// Takes the operators that bind tighter than `Floor`.
std::optional<Number> parseBinary(Lexer &Tokens, int Floor, unsigned Depth) {
  std::optional<Number> Left = parseUnary(Tokens, Depth);
  while (Left && precedenceOf(Tokens.peek()) > Floor) {
    const StringRef Mark = Tokens.take();
    const std::optional<Number> Right = parseBinary(Tokens, precedenceOf(Mark), Depth);
    Left = Right ? combine(Mark, *Left, *Right) : std::nullopt;
  }
  return Left;
}

std::optional<Number> parseConditional(Lexer &Tokens, unsigned Depth) {
  const std::optional<Number> Condition = parseBinary(Tokens, 0, Depth);
  if (!Condition || !Tokens.take("?"))
    return Condition;
  const std::optional<Number> First = parseConditional(Tokens, Depth + 1);
  if (!First || !Tokens.take(":"))
    return std::nullopt;
  const std::optional<Number> Second = parseConditional(Tokens, Depth + 1);
  // The one that is chosen keeps its signedness.
  return Second && Condition->Bits ? First : Second;
}

} // namespace

std::optional<Operand> parseConstant(Lexer &Tokens) {
  const std::optional<Number> Found = parseConditional(Tokens, 0);
  if (!Found)
    return std::nullopt;
  return Operand{.Kind = Found->Kind, .Value = static_cast<int64_t>(Found->Bits)};
}

} // namespace curepl::ptx
