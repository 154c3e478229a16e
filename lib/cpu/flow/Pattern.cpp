#include "cpu/flow/Pattern.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

constexpr Pattern Varying{Pattern::Varying};
constexpr Pattern Uniform{Pattern::Linear};

KnownBits knownBits(const Pattern &Value) {
  KnownBits Known(64);
  Known.Zero = Value.Zeros;
  return Known;
}

Pattern constant(int64_t Value) {
  return {Pattern::Linear, 0, true, ~static_cast<uint64_t>(Value)};
}

int64_t wrapping(uint64_t Value) { return static_cast<int64_t>(Value); }

Pattern add(const Pattern &Left, const Pattern &Right) {
  if (Left.Kind == Pattern::Varying || Right.Kind == Pattern::Varying)
    return Varying;
  return {Pattern::Linear, wrapping(static_cast<uint64_t>(Left.Stride) + Right.Stride),
          Left.Exact && Right.Exact,
          KnownBits::add(knownBits(Left), knownBits(Right)).Zero.getZExtValue()};
}

Pattern scale(const Pattern &Value, int64_t Factor) {
  const KnownBits Product =
      KnownBits::mul(knownBits(Value), KnownBits::makeConstant(APInt(64, Factor)));
  return {Value.Kind, wrapping(static_cast<uint64_t>(Value.Stride) * Factor), Value.Exact,
          Product.Zero.getZExtValue()};
}

/// Wraps the pattern to a width; what lies above is left unknown.
Pattern truncate(Pattern Value, unsigned Bits) {
  if (Bits >= 64 || Value.Kind == Pattern::Varying)
    return Value;
  return {Value.Kind, SignExtend64(Value.Stride, Bits), true,
          Value.Zeros & maskTrailingOnes<uint64_t>(Bits)};
}

class Transfer {
public:
  Transfer(const Step &Each, ArrayRef<Pattern> Registers, const Program &Code,
           const Variant &Launch)
      : Each(Each), Registers(Registers), Code(Code), Launch(Launch) {}

  Pattern run() const {
    if (Each.is("special"))
      return special(Each.Modifiers[0]);
    if (Each.is("activemask"))
      return Uniform;
    if (Each.is("vote"))
      return source(1).isUniform() ? Uniform : Varying;
    if (Each.is("shfl"))
      return Each.has("idx") && source(1).isUniform() && Each.Sources[2].isConstant() &&
                     Each.Sources[2].Value == 31
                 ? Uniform
                 : Varying;

    const bool AllUniform = all_of(seq(Each.Sources.size()),
                                   [this](size_t Index) { return source(Index).isUniform(); });
    if (Each.is("ld", "ldu", "isspacep"))
      return AllUniform ? Uniform : Varying;
    if (!isPure(Each))
      return Varying;
    const Pattern Result =
        isIntegral() ? truncate(integer(), Each.Types[0].Bits << Each.has("wide")) : Varying;
    return Result.Kind == Pattern::Varying && AllUniform ? Uniform : Result;
  }

private:
  Pattern source(size_t Index) const {
    const Source &Given = Each.Sources[Index];
    if (Given.isConstant())
      return constant(Given.Value);
    return Given.Value == 0 ? Registers[Given.Register]
                            : add(Registers[Given.Register], constant(Given.Value));
  }

  Pattern special(StringRef Name) const {
    const uint64_t BelowWidth = Launch.Width - 1;
    if (Name == "frame")
      return {Pattern::Linear, static_cast<int64_t>(Code.LocalSize)};
    if (Name == "%laneid")
      return {Pattern::Linear, 1, true, ~uint64_t{0}};
    if (Name.starts_with("%lanemask") || (Name.starts_with("%tid") && !Launch.InRows))
      return Varying;
    if (Name == "%tid.x")
      return {Pattern::Linear, 1, true, ~uint64_t{1023} | BelowWidth};
    if (Name == "%ntid.x" && Launch.WholeRows)
      return {Pattern::Linear, 0, true, ~uint64_t{2047} | BelowWidth};
    return Uniform;
  }

  bool isIntegral() const {
    return Each.Results.size() == 1 && !Each.has("sat") && !Each.has("hi") && !Each.Types.empty() &&
           Code.RegisterBits[Each.Results[0]] == Each.Types[0].Bits << Each.has("wide") &&
           all_of(Each.Types, [](ptx::Type Type) {
             return Type.Kind <= ptx::Type::Signed && Type.Count == 1 && Type.Bits >= 8 &&
                    Type.Bits <= 64;
           });
  }

  /// If the value is `base | lane << k` with no bit shared, the bits that hold the lane.
  std::optional<uint64_t> laneBits(const Pattern &Value, unsigned Bits) const {
    if (Value.isUniform())
      return 0;
    if (Value.Kind == Pattern::Varying || !Value.Exact || Value.Stride < 0 ||
        !isPowerOf2_64(Value.Stride) || Log2_64(Value.Stride) + Log2_32(Launch.Width) >= Bits)
      return std::nullopt;
    const uint64_t Lane = (Launch.Width - 1) * static_cast<uint64_t>(Value.Stride);
    return (Value.Zeros & Lane) == Lane ? std::optional(Lane) : std::nullopt;
  }

  Pattern widen(Pattern Value, ptx::Type From) const {
    Value = truncate(Value, From.Bits);
    if (!From.isSigned())
      Value.Zeros |= maskTrailingZeros<uint64_t>(From.Bits);
    if (laneBits(Value, From.Bits))
      return Value;
    if (From.Bits != 32 || Launch.HasHugeAllocation || std::abs(Value.Stride) > 1 << 16)
      return Varying;
    return {Value.Kind, Value.Stride, false};
  }

  Pattern product() const {
    const ptx::Type Type = Each.Types[0];
    const auto Factor = [&](size_t Index) {
      return Each.has("wide") ? widen(source(Index), Type) : source(Index);
    };
    for (const size_t Index : {1, 0})
      if (const Source &Given = Each.Sources[Index]; Given.isConstant())
        return scale(Factor(1 - Index),
                     Type.isSigned()
                         ? SignExtend64(Given.Value, Type.Bits)
                         : wrapping(Given.Value & maskTrailingOnes<uint64_t>(Type.Bits)));
    if (!source(0).isUniform() || !source(1).isUniform())
      return Varying;
    return {Pattern::Linear, 0, true,
            KnownBits::mul(knownBits(Factor(0)), knownBits(Factor(1))).Zero.getZExtValue()};
  }

  Pattern bitwise() const {
    const size_t Fixed = source(1).isUniform();
    const Pattern Mask = source(Fixed);
    const Pattern Value = source(1 - Fixed);
    const std::optional<uint64_t> Lane = laneBits(Value, Each.Types[0].Bits);
    if (!Lane || !Mask.isUniform())
      return Varying;
    const bool LeavesLaneClear = (Mask.Zeros & *Lane) == *Lane;
    if (!Each.is("and"))
      return LeavesLaneClear
                 ? Pattern{Pattern::Linear, Value.Stride, true, Value.Zeros & Mask.Zeros}
                 : Varying;
    if (!LeavesLaneClear && !(Each.Sources[Fixed].isConstant() && (Mask.Zeros & *Lane) == 0))
      return Varying;
    return {Pattern::Linear, LeavesLaneClear ? 0 : Value.Stride, true, Value.Zeros | Mask.Zeros};
  }

  Pattern shift() const {
    const uint64_t Count = Each.Sources[1].Value;
    if (!Each.Sources[1].isConstant() || Count >= Each.Types[0].Bits)
      return Varying;
    const Pattern Value = truncate(source(0), Each.Types[0].Bits);
    if (Each.is("shl"))
      return scale(Value, wrapping(uint64_t{1} << Count));
    const std::optional<uint64_t> Lane = laneBits(Value, Each.Types[0].Bits);
    if (!Lane || (*Lane >> Count != 0 && Value.Stride >> Count == 0))
      return Varying;
    return {Pattern::Linear, Value.Stride >> Count, true, Value.Zeros >> Count};
  }

  Pattern integer() const {
    if (Each.is("mov") && Each.Sources.size() == 1)
      return source(0);
    if (Each.is("cvta"))
      return add(source(0), Uniform);
    if (Each.is("cvt"))
      return Each.Types[1].Bits < Each.Types[0].Bits ? widen(source(0), Each.Types[1]) : source(0);
    if (Each.is("add"))
      return add(source(0), source(1));
    if (Each.is("sub"))
      return add(source(0), scale(source(1), -1));
    if (Each.is("neg"))
      return scale(source(0), -1);
    if (Each.is("not"))
      return add(scale(source(0), -1), constant(-1));
    if (Each.is("mul"))
      return product();
    if (Each.is("mad"))
      return add(product(), source(2));
    if (Each.is("and", "or", "xor"))
      return bitwise();
    if (Each.is("shl", "shr"))
      return shift();
    if (Each.is("selp") && source(2).isUniform())
      return source(0).join(source(1));
    return Varying;
  }

  const Step &Each;
  ArrayRef<Pattern> Registers;
  const Program &Code;
  const Variant &Launch;
};

} // namespace

Pattern Pattern::join(const Pattern &Other) const {
  if (Kind == Unseen || Other.Kind == Unseen)
    return Kind == Unseen ? Other : *this;
  if (Kind == Varying || Other.Kind == Varying || Stride != Other.Stride)
    return {Varying};
  return {Linear, Stride, Exact && Other.Exact, Zeros & Other.Zeros};
}

Pattern patternOf(const Step &Each, ArrayRef<Pattern> Registers, const Program &Code,
                  const Variant &Launch) {
  Pattern Result = Transfer(Each, Registers, Code, Launch).run();
  if (Result.Kind == Pattern::Varying)
    return Varying;
  Result.Kind = Pattern::Linear;
  return Result;
}

bool isAnchoredAtLastLane(const Step &Each, ArrayRef<Pattern> Registers, const Pattern &Result) {
  const bool IsConversion = Each.is("cvt") && Each.Types[1].Bits < Each.Types[0].Bits;
  if (Result.Exact || !(IsConversion || Each.has("wide")))
    return false;
  const Source &Index = Each.Sources[Each.Sources[0].isConstant()];
  // A lane's index may go below zero if unsigned, or above the largest if signed, and then be
  // unused.
  return Each.Types.back().isSigned() == (Registers[Index.Register].Stride < 0);
}

} // namespace curepl::cpu
