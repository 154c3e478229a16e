#include "cpu/emit/FloatFormats.h"

#include <cmath>

using namespace llvm;

namespace curepl::cpu {
namespace {

Value *widenHalf(StepEmitter &E, Value *Bits, ptx::Type From) {
  IRBuilder<> &B = E.B;
  Type *Floats = E.lanesOf(B.getFloatTy());
  if (From.Kind == ptx::Type::BrainFloat)
    return B.CreateBitCast(B.CreateShl(B.CreateZExt(Bits, E.integers(32)), 16), Floats);
  return B.CreateFPExt(B.CreateBitCast(Bits, E.lanesOf(B.getHalfTy())), Floats);
}

Value *nearestHalf(StepEmitter &E, Value *Single, ptx::Type To) {
  IRBuilder<> &B = E.B;
  if (To.Kind == ptx::Type::Float)
    return bitsOf(E, B.CreateFPTrunc(Single, E.lanesOf(B.getHalfTy())));
  Value *Bits = bitsOf(E, Single);
  Value *Rounded =
      B.CreateSelect(B.CreateFCmpUNO(Single, Single), Bits, withBiasToEven(E, Bits, 16));
  return B.CreateTrunc(B.CreateLShr(Rounded, 16), E.integers(16));
}

} // namespace

Value *packHalves(StepEmitter &E, Value *Low, Value *High) {
  return E.B.CreateOr(E.B.CreateZExt(Low, E.integers(32)),
                      E.B.CreateShl(E.B.CreateZExt(High, E.integers(32)), 16));
}

std::optional<Rounding> takeRounding(StepEmitter &E, StringRef Suffix) {
  static constexpr StringLiteral Names[] = {"rn", "rm", "rp", "rz"};
  for (const auto &[Index, Name] : enumerate(Names))
    if (E.take((Name + Suffix).str()))
      return static_cast<Rounding>(Index);
  return std::nullopt;
}

Value *flush(StepEmitter &E, Value *Number) {
  IRBuilder<> &B = E.B;
  Value *Bits = bitsOf(E, Number);
  const unsigned Size = Bits->getType()->getScalarSizeInBits();
  const uint64_t Exponent = Size == 16 ? 0x7c00 : Size == 32 ? 0x7f800000 : 0x7ff0000000000000;
  Value *Zero = B.CreateAnd(Bits, uint64_t{1} << (Size - 1));
  return B.CreateBitCast(B.CreateSelect(B.CreateIsNull(B.CreateAnd(Bits, Exponent)), Zero, Bits),
                         Number->getType());
}

Value *saturate(StepEmitter &E, Value *Number) {
  IRBuilder<> &B = E.B;
  Value *Positive =
      B.CreateSelect(B.CreateFCmpOGT(Number, floatLike(Number, 0)), Number, floatLike(Number, 0));
  return B.CreateSelect(B.CreateFCmpOLT(Positive, floatLike(Number, 1)), Positive,
                        floatLike(Number, 1));
}

Value *rectify(StepEmitter &E, Value *Number) {
  return E.B.CreateSelect(E.B.CreateFCmpOLE(Number, floatLike(Number, 0)), floatLike(Number, 0),
                          Number);
}

Value *readFloat(StepEmitter &E, size_t Index, ptx::Type Type, unsigned Element, bool Flush) {
  Value *Number = E.read(Index, Type);
  if (Type.Bits == 16)
    Number = E.B.CreateTrunc(E.B.CreateLShr(Number, 16 * Element), E.integers(16));
  if (Type.Kind == ptx::Type::BrainFloat)
    Number = widenHalf(E, Number, Type);
  if (Flush)
    Number = flush(E, Number);
  return Number->getType()->isFPOrFPVectorTy() ? Number : widenHalf(E, Number, Type);
}

Value *widenEightBits(StepEmitter &E, Value *Word, ptx::Type From) {
  IRBuilder<> &B = E.B;
  const auto AsHalf = [&](Value *Bits) {
    return widenHalf(E, B.CreateTrunc(Bits, E.integers(16)), ptx::F16);
  };
  // An e5m2 is the upper byte of a half. An e4m3 is that with a shorter exponent and no infinity.
  if (From.Kind == ptx::Type::E5M2)
    return AsHalf(B.CreateShl(Word, 8));
  Value *Magnitude = B.CreateAnd(Word, 0x7f);
  Value *Scaled =
      AsHalf(B.CreateShl(B.CreateAdd(B.CreateAnd(Word, 0xff), B.CreateAnd(Word, 0x80)), 7));
  return B.CreateSelect(B.CreateICmpEQ(Magnitude, integerLike(Word, 0x7f)),
                        ConstantFP::getNaN(Scaled->getType()),
                        B.CreateFMul(Scaled, floatLike(Scaled, 256)));
}

Value *narrowToEightBits(StepEmitter &E, Value *Single, ptx::Type To) {
  IRBuilder<> &B = E.B;
  const bool IsE4M3 = To.Kind == ptx::Type::E4M3;
  const int Fraction = IsE4M3 ? 3 : 2;
  const int Bias = IsE4M3 ? 7 : 15;
  const int Dropped = 23 - Fraction;
  Value *Magnitude = B.CreateMinNum(B.CreateUnaryIntrinsic(Intrinsic::fabs, Single),
                                    floatLike(Single, IsE4M3 ? 448 : 57344));
  Value *Bits = bitsOf(E, Magnitude);
  Value *Normal = B.CreateSub(B.CreateLShr(withBiasToEven(E, Bits, Dropped), Dropped),
                              integerLike(Bits, (127 - Bias) << Fraction));
  // Adding a number whose last place is the least subnormal rounds to a multiple of that.
  Value *Anchor = floatLike(Single, std::ldexp(1, 1 - Bias + Dropped));
  Value *Subnormal = B.CreateSub(bitsOf(E, B.CreateFAdd(Magnitude, Anchor)), bitsOf(E, Anchor));
  Value *Rounded = B.CreateSelect(
      B.CreateFCmpOLT(Magnitude, floatLike(Single, std::ldexp(1, 1 - Bias))), Subnormal, Normal);
  return B.CreateSelect(
      B.CreateFCmpUNO(Single, Single), integerLike(Bits, 0x7f),
      B.CreateOr(Rounded, B.CreateAnd(B.CreateLShr(bitsOf(E, Single), 24), 0x80)));
}

Value *withBiasToEven(StepEmitter &E, Value *Bits, unsigned Dropped) {
  IRBuilder<> &B = E.B;
  return B.CreateAdd(Bits, B.CreateAdd(B.CreateAnd(B.CreateLShr(Bits, Dropped), 1),
                                       integerLike(Bits, (1 << (Dropped - 1)) - 1)));
}

Value *redirect(StepEmitter &E, Value *Nearest, Value *IsAbove, Value *IsBelow, Rounding Mode) {
  IRBuilder<> &B = E.B;
  // Adding one to the bits moves away from zero.
  Value *Bits = bitsOf(E, Nearest);
  Value *IsNegative = B.CreateIsNeg(Bits);
  Value *Wrong = Mode == Rounding::Down ? IsAbove
                 : Mode == Rounding::Up ? IsBelow
                                        : B.CreateSelect(IsNegative, IsBelow, IsAbove);
  Value *Step =
      B.CreateSelect(B.CreateXor(IsNegative, IsBelow), integerLike(Bits, 1), integerLike(Bits, -1));
  return B.CreateBitCast(B.CreateSelect(Wrong, B.CreateAdd(Bits, Step), Bits), Nearest->getType());
}

Value *toOdd(StepEmitter &E, Value *Nearest, Value *IsAbove, Value *IsBelow) {
  IRBuilder<> &B = E.B;
  Value *Bits = bitsOf(E, redirect(E, Nearest, IsAbove, IsBelow, Rounding::TowardZero));
  return B.CreateBitCast(
      B.CreateOr(Bits, B.CreateZExt(B.CreateOr(IsAbove, IsBelow), Bits->getType())),
      Nearest->getType());
}

Value *narrow(StepEmitter &E, Value *Wide, ptx::Type To, Rounding Mode, bool KeepsPayload) {
  IRBuilder<> &B = E.B;
  const bool ToHalf = To.Bits == 16;
  if (ToHalf && Wide->getType()->getScalarSizeInBits() == 64) {
    Value *Single = B.CreateFPTrunc(Wide, E.lanesOf(B.getFloatTy()));
    Value *Back = B.CreateFPExt(Single, Wide->getType());
    Wide = toOdd(E, Single, B.CreateFCmpOGT(Back, Wide), B.CreateFCmpOLT(Back, Wide));
  }
  Value *Result =
      ToHalf ? nearestHalf(E, Wide, To) : B.CreateFPTrunc(Wide, E.lanesOf(B.getFloatTy()));
  if (Mode != Rounding::Nearest) {
    Value *Back = ToHalf ? widenHalf(E, Result, To) : B.CreateFPExt(Result, Wide->getType());
    Result = redirect(E, Result, B.CreateFCmpOGT(Back, Wide), B.CreateFCmpOLT(Back, Wide), Mode);
  }
  if (!ToHalf || KeepsPayload)
    return Result;
  return B.CreateSelect(B.CreateFCmpUNO(Wide, Wide), integerLike(Result, 0x7fff), Result);
}

} // namespace curepl::cpu
