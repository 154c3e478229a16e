// cvt, with the GPU's rounding and saturation.
#include "cpu/emit/FloatFormats.h"
#include <cmath>

using namespace llvm;

namespace curepl::cpu {
namespace {

APInt limitOf(ptx::Type Type, bool Upper) {
  if (Type.isSigned())
    return Upper ? APInt::getSignedMaxValue(Type.Bits) : APInt::getSignedMinValue(Type.Bits);
  return Upper ? APInt::getMaxValue(Type.Bits) : APInt::getZero(Type.Bits);
}

/// The least number above the type's range, which every float type holds exactly.
Constant *pastLimit(const Value *Like, ptx::Type Type) {
  return floatLike(Like, std::ldexp(1, static_cast<int>(Type.Bits - Type.isSigned())));
}

Value *integerFromInteger(StepEmitter &E, ptx::Type To, ptx::Type From) {
  IRBuilder<> &B = E.B;
  Value *Number = E.read(0, From);
  if (E.take("sat")) {
    if (From.isSigned() && (!To.isSigned() || To.Bits < From.Bits))
      Number = B.CreateBinaryIntrinsic(
          Intrinsic::smax, Number,
          ConstantInt::get(Number->getType(), limitOf(To, false).sextOrTrunc(From.Bits)));
    if (To.Bits - To.isSigned() < From.Bits - From.isSigned())
      Number = B.CreateBinaryIntrinsic(
          From.isSigned() ? Intrinsic::smin : Intrinsic::umin, Number,
          ConstantInt::get(Number->getType(), limitOf(To, true).zext(From.Bits)));
  }
  return B.CreateIntCast(Number, E.integers(To.Bits), From.isSigned());
}

Value *toWhole(StepEmitter &E, Value *Number, Rounding Mode) {
  static constexpr Intrinsic::ID ByMode[] = {Intrinsic::roundeven, Intrinsic::floor,
                                             Intrinsic::ceil, Intrinsic::trunc};
  return E.B.CreateUnaryIntrinsic(ByMode[static_cast<size_t>(Mode)], Number);
}

/// Out of range, the result is unspecified but not poison.
Value *castToInteger(StepEmitter &E, Value *Whole, ptx::Type To) {
  return E.B.CreateFreeze(E.B.CreateCast(To.isSigned() ? Instruction::FPToSI : Instruction::FPToUI,
                                         Whole, E.integers(To.Bits)));
}

Value *integerFromFloat(StepEmitter &E, ptx::Type To, ptx::Type From) {
  IRBuilder<> &B = E.B;
  E.take("sat");
  Value *Whole = readFloat(E, 0, From, 0, E.take("ftz") && From == ptx::F32);
  // The cast itself rounds toward zero.
  if (const auto Mode = takeRounding(E, "i"); Mode && Mode != Rounding::TowardZero)
    Whole = toWhole(E, Whole, *Mode);
  Type *Integers = E.integers(To.Bits);
  Value *Result = castToInteger(E, Whole, To);
  Result = B.CreateSelect(B.CreateFCmpOGE(Whole, pastLimit(Whole, To)),
                          ConstantInt::get(Integers, limitOf(To, true)), Result);
  Result = B.CreateSelect(
      B.CreateFCmpOLT(Whole, floatLike(Whole, limitOf(To, false).signedRoundToDouble())),
      ConstantInt::get(Integers, limitOf(To, false)), Result);
  // NaN gives zero, except the top bit alone where either type is 64 bits wide.
  const APInt ForNaN =
      From.Bits == 64 || To.Bits == 64 ? APInt::getSignMask(To.Bits) : APInt::getZero(To.Bits);
  return B.CreateSelect(B.CreateFCmpUNO(Whole, Whole), ConstantInt::get(Integers, ForNaN), Result);
}

Value *floatFromInteger(StepEmitter &E, ptx::Type To, ptx::Type From) {
  IRBuilder<> &B = E.B;
  E.take("ftz");
  const Rounding Mode = takeRounding(E).value_or(Rounding::Nearest);
  Value *Number = E.read(0, From);
  Value *Result = B.CreateCast(From.isSigned() ? Instruction::SIToFP : Instruction::UIToFP, Number,
                               E.lanesOf(To == ptx::F32 ? B.getFloatTy() : B.getDoubleTy()));
  const bool RoundsTwice = To.Bits == 16 && From.Bits == 64;
  if (Mode != Rounding::Nearest || RoundsTwice) {
    Value *Back = castToInteger(E, Result, From);
    Value *IsPast = B.CreateFCmpOGE(Result, pastLimit(Result, From));
    const auto Less = From.isSigned() ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
    Value *IsAbove = B.CreateOr(IsPast, B.CreateICmp(Less, Number, Back));
    Value *IsBelow = B.CreateAnd(B.CreateNot(IsPast), B.CreateICmp(Less, Back, Number));
    Result = RoundsTwice ? toOdd(E, Result, IsAbove, IsBelow)
                         : redirect(E, Result, IsAbove, IsBelow, Mode);
  }
  if (E.take("sat"))
    Result = saturate(E, Result);
  return To.Bits == 16 ? narrow(E, Result, To, Mode) : Result;
}

Value *floatFromFloat(StepEmitter &E, ptx::Type To, ptx::Type From) {
  IRBuilder<> &B = E.B;
  const bool Flushes = E.take("ftz");
  const bool Saturates = E.take("sat");
  const bool Rectifies = E.take("relu");
  const std::optional<Rounding> ToWhole = takeRounding(E, "i");
  const Rounding Mode = takeRounding(E).value_or(Rounding::Nearest);

  const auto Convert = [&](size_t Index) {
    Value *Number = readFloat(E, Index, From, 0, Flushes && From == ptx::F32);
    if (ToWhole)
      Number = toWhole(E, Number, *ToWhole);
    if (Saturates || Rectifies)
      Number = Saturates ? saturate(E, Number) : rectify(E, Number);
    // A NaN keeps its payload only to or from a double, and in a plain widening of a bf16.
    if (From.Bits < 64 && (ToWhole || Flushes ||
                           (From.Kind == ptx::Type::Float && From.Bits == 16 && To == ptx::F32)))
      Number = B.CreateBitCast(withCanonicalNaN(B, bitsOf(E, Number)), Number->getType());
    if (To.Bits == 16 || To.Bits < From.Bits)
      Number = narrow(E, Number, To, Mode, /*KeepsPayload=*/From == ptx::F64);
    else if (To == ptx::F64)
      Number = B.CreateFPExt(Number, E.lanesOf(B.getDoubleTy()));
    return Flushes && To == ptx::F32 ? flush(E, Number) : Number;
  };
  return To.Count == 1 ? Convert(0) : packHalves(E, Convert(1), Convert(0));
}

Value *tensorFloatFromSingle(StepEmitter &E, ptx::Type, ptx::Type From) {
  IRBuilder<> &B = E.B;
  constexpr unsigned Dropped = std::countr_zero(TensorFloatMask);
  Value *Number = E.read(0, From);
  if (E.take("relu"))
    Number = rectify(E, Number);
  const StringRef Mode = E.takeOneOf({"rna", "rn", "rz"});
  Value *Bits = bitsOf(E, Number);
  Value *Biased = Mode == "rna"  ? B.CreateAdd(Bits, integerLike(Bits, 1 << (Dropped - 1)))
                  : Mode == "rn" ? withBiasToEven(E, Bits, Dropped)
                                 : Bits;
  return B.CreateAnd(
      B.CreateSelect(B.CreateFCmpUNO(Number, Number), integerLike(Bits, INT32_MAX), Biased),
      TensorFloatMask);
}

/// The first of two sources gives the upper byte.
Value *eightBitsFromFloats(StepEmitter &E, ptx::Type To, ptx::Type From) {
  if (!E.take("rn") || !E.take("satfinite"))
    E.refuse();
  const bool Rectifies = E.take("relu");
  const auto Convert = [&](unsigned Byte) {
    Value *Number = From.Count == 2 ? readFloat(E, 0, From, Byte, false) : E.read(1 - Byte, From);
    return narrowToEightBits(E, Rectifies ? rectify(E, Number) : Number, To);
  };
  return E.B.CreateOr(Convert(0), E.B.CreateShl(Convert(1), 8));
}

Value *halvesFromEightBits(StepEmitter &E, ptx::Type To, ptx::Type From) {
  E.take("rn");
  const bool Rectifies = E.take("relu");
  const auto Convert = [&](unsigned Byte) {
    Value *Number = widenEightBits(E, E.B.CreateLShr(E.read(0, ptx::U32), 8 * Byte), From);
    return narrow(E, Rectifies ? rectify(E, Number) : Number, To, Rounding::Nearest, false);
  };
  return packHalves(E, Convert(0), Convert(1));
}

using Conversion = Value *(*)(StepEmitter &, ptx::Type To, ptx::Type From);

Conversion findConversion(ptx::Type To, ptx::Type From) {
  if (To.isEightBitFloat() || From.isEightBitFloat())
    return To.isEightBitFloat() ? eightBitsFromFloats : halvesFromEightBits;
  if (To.Kind == ptx::Type::TensorFloat)
    return tensorFloatFromSingle;
  if (From.Count != 1)
    return nullptr;
  return To.isFloat() ? (From.isFloat() ? floatFromFloat : floatFromInteger)
                      : (From.isFloat() ? integerFromFloat : integerFromInteger);
}

} // namespace

bool emitConversion(StepEmitter &E) {
  if (!E.Current.is("cvt"))
    return false;
  if (const Conversion Convert =
          E.Current.Types.size() == 2 ? findConversion(E.type(0), E.type(1)) : nullptr)
    E.write(0, Convert(E, E.type(0), E.type(1)), E.type(0).isSigned());
  else
    E.refuse();
  return true;
}

} // namespace curepl::cpu
