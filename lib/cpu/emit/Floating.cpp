// Floating-point arithmetic. An approximate instruction is at least as accurate as PTX promises.
#include "cpu/emit/FloatFormats.h"
#include "cpu/run/LaneFunctions.h"
#include "llvm/IR/IntrinsicsX86.h"
#include <cmath>

using namespace llvm;

namespace curepl::cpu {
namespace {

using Operands = SmallVector<Value *, 3>;

/// LLVM assumes round-to-nearest. Volatile copies pin the operation between two changes of the
/// mode.
Value *withRounding(StepEmitter &E, Rounding Mode, Operands Values,
                    function_ref<Value *(const Operands &)> Operate) {
  if (Mode == Rounding::Nearest)
    return Operate(Values);
  IRBuilder<> &B = E.B;
  Value *Control = E.Kernel.field(E.Kernel.State, offsetof(BlockState, In));
  Value *Scratch = E.Kernel.field(E.Kernel.State, offsetof(BlockState, Out));
  const auto SetMode = [&](Rounding To, bool Flushes) {
    B.CreateStore(
        B.getInt32(DefaultFloatControl | static_cast<unsigned>(To) << 13 | unsigned{Flushes} << 15),
        Control, true);
    B.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {Control});
  };
  const auto Pin = [&](Value *Number) {
    B.CreateAlignedStore(Number, Scratch, Align(64), true);
    return B.CreateAlignedLoad(Number->getType(), Scratch, Align(64), true);
  };
  // A result is flushed before it is rounded up to the least normal number, on both processors.
  SetMode(Mode, E.Current.has("ftz"));
  for (Value *&Each : Values)
    Each = Pin(Each);
  Value *Result = Pin(Operate(Values));
  SetMode(Rounding::Nearest, false);
  return Result;
}

Value *fused(IRBuilder<> &B, Value *Left, Value *Right, Value *Added) {
  return B.CreateIntrinsic(Left->getType(), Intrinsic::fma, {Left, Right, Added});
}

/// Gives a float that rounds to a 16-bit type as the exact result would. The product is exact in a
/// double and the sum may not be, so the error is found from the product.
Value *fusedForHalves(StepEmitter &E, const Operands &In) {
  IRBuilder<> &B = E.B;
  const auto Wide = [&](Value *Single) {
    return B.CreateFPExt(Single, E.lanesOf(B.getDoubleTy()));
  };
  Value *Product = B.CreateFMul(Wide(In[0]), Wide(In[1]));
  Value *Addend = Wide(In[2]);
  Value *Sum = B.CreateFPTrunc(B.CreateFAdd(Product, Addend), In[0]->getType());
  Value *Added = B.CreateFSub(Wide(Sum), Product);
  return toOdd(E, Sum, B.CreateFCmpOGT(Added, Addend), B.CreateFCmpOLT(Added, Addend));
}

/// The gross approximations for doubles read and write only the upper word.
Value *upperWord(StepEmitter &E, Value *Double) {
  IRBuilder<> &B = E.B;
  Value *Bits = bitsOf(E, Double);
  Value *Canonical =
      B.CreateSelect(B.CreateFCmpUNO(Double, Double), integerLike(Bits, INT64_MAX), Bits);
  return B.CreateBitCast(B.CreateAnd(Canonical, maskLeadingOnes<uint64_t>(32)), Double->getType());
}

/// Inline, as every expf goes through it.
Value *powerOfTwo(StepEmitter &E, Value *Exponent) {
  IRBuilder<> &B = E.B;
  Value *Clamped = B.CreateSelect(B.CreateFCmpOGT(Exponent, floatLike(Exponent, -160)), Exponent,
                                  floatLike(Exponent, -160));
  Clamped = B.CreateSelect(B.CreateFCmpOLT(Clamped, floatLike(Exponent, 130)), Clamped,
                           floatLike(Exponent, 130));
  Value *Whole = B.CreateUnaryIntrinsic(Intrinsic::roundeven, Clamped);
  Value *Fraction = B.CreateFSub(Clamped, Whole);

  // The Taylor series of e^(x ln 2).
  constexpr int Degree = 7;
  const auto Coefficient = [&](int Power) {
    return floatLike(Exponent, std::pow(numbers::ln2, Power) / std::tgamma(Power + 1));
  };
  Value *Result = Coefficient(Degree);
  for (int Power = Degree - 1; Power >= 0; --Power)
    Result = fused(B, Result, Fraction, Coefficient(Power));

  // In two factors, as the whole part may lie outside a float's exponents.
  Value *Total = B.CreateFPToSI(Whole, E.integers(32));
  Value *Half = B.CreateAShr(Total, 1);
  for (Value *Part : {Half, B.CreateSub(Total, Half)})
    Result = B.CreateFMul(
        Result, B.CreateBitCast(B.CreateShl(B.CreateAdd(Part, integerLike(Part, 127)), 23),
                                Result->getType()));
  return B.CreateSelect(B.CreateFCmpUNO(Exponent, Exponent), Exponent, Result);
}

/// Minus zero is less than zero, and a NaN loses unless `.NaN` is given.
Value *extremum(StepEmitter &E, const Operands &In) {
  const bool Least = E.Current.is("min");
  E.take("NaN");
  const Intrinsic::ID Operation = E.Current.has("NaN")
                                      ? (Least ? Intrinsic::minimum : Intrinsic::maximum)
                                      : (Least ? Intrinsic::minimumnum : Intrinsic::maximumnum);
  Value *Result = In[0];
  for (Value *Next : drop_begin(In))
    Result = E.B.CreateBinaryIntrinsic(Operation, Result, Next);
  return Result;
}

Value *operate(StepEmitter &E, const Operands &In) {
  IRBuilder<> &B = E.B;
  const Step &Each = E.Current;
  if (Each.is("add"))
    return B.CreateFAdd(In[0], In[1]);
  if (Each.is("sub"))
    return B.CreateFSub(In[0], In[1]);
  if (Each.is("mul"))
    return B.CreateFMul(In[0], In[1]);
  if (Each.is("fma", "mad"))
    return E.type().Bits == 16 ? fusedForHalves(E, In) : fused(B, In[0], In[1], In[2]);
  // This one multiplies by a reciprocal, which is zero for a huge divisor.
  if (Each.is("div") && Each.has("approx"))
    return B.CreateSelect(
        B.CreateFCmpOGT(B.CreateUnaryIntrinsic(Intrinsic::fabs, In[1]), floatLike(In[1], 0x1p126)),
        B.CreateFMul(In[0], flush(E, B.CreateFDiv(floatLike(In[1], 1), In[1]))),
        B.CreateFDiv(In[0], In[1]));
  if (Each.is("div"))
    return B.CreateFDiv(In[0], In[1]);
  if (Each.is("rcp"))
    return B.CreateFDiv(floatLike(In[0], 1), In[0]);
  if (Each.is("sqrt", "rsqrt")) {
    Value *Root = B.CreateUnaryIntrinsic(Intrinsic::sqrt, In[0]);
    return Each.is("sqrt") ? Root : B.CreateFDiv(floatLike(Root, 1), Root);
  }
  if (Each.is("neg", "abs")) {
    Value *Result =
        Each.is("neg") ? B.CreateFNeg(In[0]) : B.CreateUnaryIntrinsic(Intrinsic::fabs, In[0]);
    return E.type() == ptx::F64 ? B.CreateSelect(B.CreateFCmpUNO(In[0], In[0]), In[0], Result)
                                : Result;
  }
  if (Each.is("copysign"))
    return B.CreateCopySign(In[1], In[0]);
  if (Each.is("min", "max"))
    return extremum(E, In);
  if (Each.is("ex2"))
    return powerOfTwo(E, In[0]);
  E.call(findTranscendental(Each.Opcode), In[0]);
  return B.CreateBitCast(E.callResult(32), In[0]->getType());
}

} // namespace

bool emitFloating(StepEmitter &E) {
  if (!E.Current.is("add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt", "rsqrt", "neg", "abs",
                    "copysign", "min", "max", "ex2", "lg2", "sin", "cos", "tanh") ||
      !E.type().isFloat())
    return false;
  const ptx::Type Type = E.type();
  const bool IsHalf = Type.Bits == 16;
  if (E.Current.Types.size() > 1 || (Type.Count > 1 && !IsHalf))
    return false;
  const bool Flushes = E.take("ftz");
  const bool Saturates = E.take("sat");
  const bool Rectifies = E.take("relu");
  const Rounding Mode = takeRounding(E).value_or(Rounding::Nearest);
  E.takeOneOf({"approx", "full"});

  Operands Results;
  for (unsigned Element = 0; Element < Type.Count; ++Element) {
    Operands In;
    for (size_t Index = 0; Index < E.Current.Sources.size(); ++Index)
      In.push_back(readFloat(E, Index, Type, Element, Flushes));
    Value *Result =
        Type == ptx::F64 && Flushes && E.Current.has("approx")
            ? upperWord(E, operate(E, {upperWord(E, In[0])}))
            : withRounding(E, Mode, In, [&](const Operands &Values) { return operate(E, Values); });
    if (Saturates || Rectifies)
      Result = Saturates ? saturate(E, Result) : rectify(E, Result);
    if (Flushes && Type.Kind == ptx::Type::BrainFloat)
      Result = flush(E, Result);
    if (IsHalf)
      Result = narrow(E, Result, Type, Mode, /*KeepsPayload=*/false);
    Results.push_back(Flushes && Type.Kind == ptx::Type::Float ? flush(E, Result) : Result);
  }
  E.write(0, Type.Count == 1 ? Results[0] : packHalves(E, Results[0], Results[1]));
  return true;
}

} // namespace curepl::cpu
