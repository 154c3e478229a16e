// Integer arithmetic.
#include "cpu/emit/StepEmitter.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

Value *widened(StepEmitter &E, Value *Narrow, unsigned Bits) {
  return E.B.CreateIntCast(Narrow, E.integers(Bits), E.type().isSigned());
}

/// Adds or subtracts with the carry that the step asks for, coming in and going out.
Value *sum(StepEmitter &E, Value *Left, Value *Right) {
  IRBuilder<> &B = E.B;
  const bool Subtracts = E.Current.is("sub", "subc");
  if (E.take("sat"))
    return B.CreateBinaryIntrinsic(Subtracts ? Intrinsic::ssub_sat : Intrinsic::sadd_sat, Left,
                                   Right);

  const bool WantsCarry = E.take("cc");
  Value *Carry = ConstantInt::getFalse(E.integers(1));
  const auto Apply = [&](Value *Term) {
    Value *Result = Subtracts ? B.CreateSub(Left, Term) : B.CreateAdd(Left, Term);
    if (WantsCarry)
      Carry = B.CreateOr(B.CreateICmpULT(Subtracts ? Left : Result, Term), Carry);
    Left = Result;
  };
  Apply(Right);
  if (E.Current.is("addc", "subc", "madc"))
    Apply(B.CreateZExt(E.read(E.Current.Sources.back(), ptx::Pred), Left->getType()));
  if (WantsCarry)
    E.write(1, Carry);
  return Left;
}

Value *product(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const bool Is24 = E.Current.is("mul24", "mad24");
  const unsigned Bits = E.type().Bits;
  const auto Factor = [&](size_t Index) {
    return Is24 ? extractBits(E, E.read(Index), 0, 24, E.type().isSigned()) : E.read(Index);
  };
  if (E.take("lo"))
    return B.CreateMul(Factor(0), Factor(1));
  Value *Whole = B.CreateMul(widened(E, Factor(0), 2 * Bits), widened(E, Factor(1), 2 * Bits));
  return E.takeOneOf({"wide", "hi"}) == "wide"
             ? Whole
             : B.CreateTrunc(B.CreateLShr(Whole, Is24 ? 16 : Bits), E.integers(Bits));
}

/// The GPU traps on nothing, and gives all ones for a division by zero.
Value *quotient(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const bool IsSigned = E.type().isSigned();
  Value *Dividend = E.read(0);
  Value *Divisor = E.read(1);
  Value *IsZero = B.CreateICmpEQ(Divisor, integerLike(Divisor, 0));
  Value *IsMinusOne = IsSigned ? B.CreateICmpEQ(Divisor, integerLike(Divisor, -1))
                               : ConstantInt::getFalse(IsZero->getType());
  Value *Safe = B.CreateSelect(B.CreateOr(IsZero, IsMinusOne), integerLike(Divisor, 1), Divisor);

  Value *Result = nullptr;
  if (!E.IsScalar && E.type().Bits <= 32 && !isa<Constant>(Safe)) {
    // x86 divides vectors only in floating point, which is exact at this size.
    Type *Doubles = E.lanesOf(B.getDoubleTy());
    const auto ToDouble = IsSigned ? Instruction::SIToFP : Instruction::UIToFP;
    Result = B.CreateCast(IsSigned ? Instruction::FPToSI : Instruction::FPToUI,
                          B.CreateFDiv(B.CreateCast(ToDouble, Dividend, Doubles),
                                       B.CreateCast(ToDouble, Safe, Doubles)),
                          Dividend->getType());
  } else {
    Result = IsSigned ? B.CreateSDiv(Dividend, Safe) : B.CreateUDiv(Dividend, Safe);
  }
  Result = B.CreateSelect(IsMinusOne, B.CreateNeg(Dividend), Result);
  if (E.Current.is("rem"))
    Result = B.CreateSub(Dividend, B.CreateMul(Result, Divisor));
  return B.CreateSelect(IsZero, integerLike(Result, -1), Result);
}

Value *extremum(StepEmitter &E, bool Least, Value *Left, Value *Right) {
  const bool IsSigned = E.type().isSigned();
  return E.B.CreateBinaryIntrinsic(Least ? (IsSigned ? Intrinsic::smin : Intrinsic::umin)
                                         : (IsSigned ? Intrinsic::smax : Intrinsic::umax),
                                   Left, Right);
}

Value *dotProduct(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const unsigned Count = E.Current.is("dp4a") ? 4 : 2;
  const unsigned FirstByte = E.takeOneOf({"lo", "hi"}) == "hi" ? 2 : 0;
  const auto Part = [&](size_t Operand, unsigned Bits, unsigned Index) {
    return extractBits(E, E.read(Operand, ptx::U32), Bits * Index, Bits,
                       E.type(Operand).isSigned());
  };
  Value *Total = E.read(2, ptx::U32);
  for (unsigned Index = 0; Index < Count; ++Index)
    Total =
        B.CreateAdd(Total, B.CreateMul(Part(0, 32 / Count, Index), Part(1, 8, FirstByte + Index)));
  return Total;
}

Value *compute(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const Step &Each = E.Current;
  if (Each.is("add", "sub", "addc", "subc"))
    return sum(E, E.read(0), E.read(1));
  if (Each.is("mul", "mul24"))
    return product(E);
  if (Each.is("mad", "mad24", "madc")) {
    Value *Product = product(E);
    return sum(E, Product, E.read(2, {E.type().Kind, Product->getType()->getScalarSizeInBits()}));
  }
  if (Each.is("div", "rem"))
    return quotient(E);
  if (Each.is("neg"))
    return B.CreateNeg(E.read(0));
  if (Each.is("abs"))
    return B.CreateBinaryIntrinsic(Intrinsic::abs, E.read(0), B.getFalse());
  if (Each.is("min", "max")) {
    Value *Result = extremum(E, Each.is("min"), E.read(0), E.read(1));
    return E.take("relu") ? extremum(E, false, Result, integerLike(Result, 0)) : Result;
  }
  if (Each.is("sad"))
    return B.CreateAdd(E.read(2), B.CreateSub(extremum(E, false, E.read(0), E.read(1)),
                                              extremum(E, true, E.read(0), E.read(1))));
  return Each.is("dp4a", "dp2a") ? dotProduct(E) : nullptr;
}

} // namespace

bool emitInteger(StepEmitter &E) {
  Value *Result =
      isPure(E.Current) && !E.type().isFloat() && E.type().Count == 1 ? compute(E) : nullptr;
  if (Result)
    E.write(0, Result);
  return Result != nullptr;
}

} // namespace curepl::cpu
