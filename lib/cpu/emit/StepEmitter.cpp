#include "cpu/emit/StepEmitter.h"

using namespace llvm;

namespace curepl::cpu {

Value *bitsOf(StepEmitter &E, Value *Number) {
  return E.B.CreateBitCast(Number, E.integers(Number->getType()->getScalarSizeInBits()));
}

Value *withCanonicalNaN(IRBuilder<> &B, Value *Bits) {
  Value *Number = B.CreateBitCast(Bits, Bits->getType()->getWithNewType(B.getFloatTy()));
  return B.CreateSelect(B.CreateFCmpUNO(Number, Number), integerLike(Bits, 0x7fffffff), Bits);
}

Value *extractBits(StepEmitter &E, Value *Word, unsigned First, unsigned Count, bool IsSigned) {
  Value *AtTop = E.B.CreateShl(Word, 32 - First - Count);
  return IsSigned ? E.B.CreateAShr(AtTop, 32 - Count) : E.B.CreateLShr(AtTop, 32 - Count);
}

Constant *integerLike(const Value *Like, int64_t Value) {
  return ConstantInt::get(Like->getType(), Value, true, /*ImplicitTrunc=*/true);
}

Constant *floatLike(const Value *Like, double Value) {
  return ConstantFP::get(Like->getType(), Value);
}

Value *KernelContext::readFixed(Type *Type, Value *Record, size_t Offset) const {
  LoadInst *Load = Builder.CreateLoad(Type, field(Record, Offset));
  Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Builder.getContext(), {}));
  return Load;
}

Value *KernelContext::ofFirstLane(Value *Values) const {
  if (!Values->getType()->isVectorTy())
    return Values;
  return Builder.CreateExtractElement(
      Values, Builder.CreateBinaryIntrinsic(Intrinsic::cttz, Mask, Builder.getTrue()));
}

StepEmitter::StepEmitter(KernelContext &Kernel, const Step &Current, bool IsScalar)
    : Kernel(Kernel), B(Kernel.Builder), Current(Current), IsScalar(IsScalar),
      Untaken(Current.Modifiers.begin(), Current.Modifiers.end()) {}

bool StepEmitter::run() {
  const bool Known = emitComparison(*this) || emitConversion(*this) || emitBits(*this) ||
                     emitVideo(*this) || emitFloating(*this) || emitInteger(*this) ||
                     emitAddress(*this) || emitMemory(*this) || emitAsyncCopy(*this) ||
                     emitTexture(*this) || emitMatrix(*this) || emitWarp(*this) ||
                     emitSpecial(*this);
  return Known && !Refused && Untaken.empty();
}

bool StepEmitter::emit(KernelContext &Kernel, const Step &Current) {
  const Analysis &Facts = Kernel.Facts;
  if (isPure(Current) && Current.Types.empty())
    return false;
  const Pattern Result = Facts.patternOf(Current);
  const bool IsLinear = Result.Kind == Pattern::Linear;
  StepEmitter OnBases(Kernel, Current, true);
  StepEmitter OnVectors(Kernel, Current, false);
  if (isAnchoredAtLastLane(Current, Facts.Registers, Result))
    OnBases.Anchor = Facts.Launch.Width - 1;

  if (IsLinear && (Result.Exact || Facts.hasBase(Current.Results[0])) && !OnBases.run())
    return false;
  if ((!IsLinear || (!Result.Exact && Facts.hasVector(Current.Results[0]))) && !OnVectors.run())
    return false;
  // Only now, as the vector form reads what the scalar form writes.
  OnBases.SpreadsResults = Result.Exact;
  OnBases.commit(Result.Stride);
  OnVectors.commit(0);
  return true;
}

bool StepEmitter::take(StringRef Modifier) {
  const auto *Found = find(Untaken, Modifier);
  if (Found == Untaken.end())
    return false;
  Untaken.erase(Found);
  return true;
}

StringRef StepEmitter::takeOneOf(std::initializer_list<StringRef> Modifiers) {
  for (const StringRef Modifier : Modifiers)
    if (take(Modifier))
      return Modifier;
  return {};
}

void StepEmitter::takeAll(function_ref<bool(StringRef)> IsHarmless) {
  erase_if(Untaken, IsHarmless);
}

Type *StepEmitter::lanesOf(Type *Element) const {
  return IsScalar ? Element : FixedVectorType::get(Element, Kernel.Facts.Launch.Width);
}

Value *StepEmitter::inAllLanes(Value *Scalar) const {
  return IsScalar ? Scalar : Kernel.Values.spread(Scalar, 0);
}

Value *StepEmitter::activeLanes() const {
  return B.CreateBitCast(Kernel.Mask,
                         FixedVectorType::get(B.getInt1Ty(), Kernel.Facts.Launch.Width));
}

Value *StepEmitter::literal(const Source &From, ptx::Type Type) const {
  auto Bits = static_cast<uint64_t>(From.Value);
  const bool IsSingle = From.Literal == ptx::Operand::Float32;
  const double Number = IsSingle ? bit_cast<float>(static_cast<uint32_t>(Bits))
                        : From.Literal == ptx::Operand::Float64 ? bit_cast<double>(Bits)
                                                                : static_cast<double>(From.Value);
  if (Type == ptx::Pred)
    Bits = Bits != 0;
  else if (Type == ptx::F32 && !IsSingle)
    Bits = bit_cast<uint32_t>(static_cast<float>(Number));
  else if (Type == ptx::F64 && From.Literal != ptx::Operand::Float64)
    Bits = bit_cast<uint64_t>(Number);
  return ConstantInt::get(integers(Type.totalBits()), Bits, false, /*ImplicitTrunc=*/true);
}

bool StepEmitter::passesRawNaN() const {
  return isSingleArithmetic(Current) || (Current.is("setp") && type() == ptx::F32) ||
         (Current.is("mov") && Kernel.Facts.HoldsRawNaN.test(Current.Results[0]));
}

Value *StepEmitter::read(const Source &From, ptx::Type Type) {
  Value *Bits = nullptr;
  if (From.isConstant()) {
    Bits = literal(From, Type);
  } else {
    Bits = IsScalar ? Kernel.Values.base(From.Register) : Kernel.Values.vector(From.Register);
    if (Bits->getType()->getScalarSizeInBits() == 32 &&
        Kernel.Facts.HoldsRawNaN.test(From.Register) && !passesRawNaN())
      Bits = withCanonicalNaN(B, Bits);
    if (const uint64_t Added =
            From.Value +
            Anchor * static_cast<uint64_t>(Kernel.Facts.Registers[From.Register].Stride))
      Bits = B.CreateAdd(Bits, integerLike(Bits, static_cast<int64_t>(Added)));
    Bits = B.CreateZExtOrTrunc(Bits, integers(Type.totalBits()));
  }
  if (From.Negated)
    Bits = B.CreateNot(Bits);
  if (Type == ptx::F32 || Type == ptx::F64)
    return B.CreateBitCast(Bits, lanesOf(Type == ptx::F32 ? B.getFloatTy() : B.getDoubleTy()));
  return Bits;
}

void StepEmitter::write(size_t Index, Value *Value, bool IsSigned) {
  const unsigned Register = Current.Results[Index];
  Value = bitsOf(*this, Value);
  if (isSingleArithmetic(Current) && !Kernel.Facts.HoldsRawNaN.test(Register))
    Value = withCanonicalNaN(B, Value);
  Written.emplace_back(
      Register,
      B.CreateIntCast(Value, integers(Kernel.Facts.Code.RegisterBits[Register]), IsSigned));
}

void StepEmitter::commit(int64_t Stride) {
  const Analysis &Facts = Kernel.Facts;
  Registers &Values = Kernel.Values;
  // It is read first, as it may be one of the results.
  Value *Guard = Current.Guard ? StepEmitter(Kernel, Current, Facts.isUniform(*Current.Guard))
                                     .read(*Current.Guard, ptx::Pred)
                               : nullptr;
  for (auto [Register, New] : Written) {
    if (Anchor != 0)
      New = B.CreateSub(
          New, integerLike(New, static_cast<int64_t>(Anchor * static_cast<uint64_t>(Stride))));
    if (IsScalar && Facts.hasBase(Register))
      Values.setBase(Register, Guard ? B.CreateSelect(Guard, New, Values.base(Register)) : New);
    if (!Facts.hasVector(Register) || (IsScalar && !SpreadsResults))
      continue;
    if (IsScalar)
      New = Values.spread(New, Stride);
    if (Guard)
      New = B.CreateSelect(Guard->getType()->isVectorTy() ? Guard : Values.spread(Guard, 0), New,
                           Values.vector(Register));
    if (Facts.NeededByWaiting[Kernel.BlockIndex].test(Register))
      New = B.CreateSelect(activeLanes(), New, Values.vector(Register));
    Values.setVector(Register, New);
  }
}

void StepEmitter::call(LaneFunction Function, ArrayRef<Value *> Arguments) {
  for (const auto &[Index, Argument] : enumerate(Arguments)) {
    Value *Bits = Argument->getType()->isPtrOrPtrVectorTy()
                      ? B.CreatePtrToInt(Argument, integers(64))
                      : bitsOf(*this, Argument);
    B.CreateAlignedStore(
        B.CreateZExt(Bits, integers(64)),
        Kernel.field(Kernel.State, offsetof(BlockState, In) + Index * sizeof(Lanes)), Align(64));
  }
  call(reinterpret_cast<uint64_t>(Function), Kernel.State);
}

void StepEmitter::call(uint64_t Function, Value *Record) {
  B.CreateCall(FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getInt32Ty()}, false),
               B.CreateIntToPtr(B.getInt64(Function), B.getPtrTy()),
               {Record, IsScalar ? B.getInt32(1) : B.CreateZExt(Kernel.Mask, B.getInt32Ty())});
}

Value *StepEmitter::callResult(unsigned Bits, size_t Index) {
  Value *Place =
      Kernel.field(Kernel.State, Index == 0 ? offsetof(BlockState, Out)
                                            : offsetof(BlockState, In) + Index * sizeof(Lanes));
  return B.CreateTrunc(B.CreateAlignedLoad(integers(64), Place, Align(64)), integers(Bits));
}

} // namespace curepl::cpu
