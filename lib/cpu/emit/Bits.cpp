// Moves, logic, shifts and bit fields. PTX defines every shift count, and LLVM does not.
#include "cpu/emit/StepEmitter.h"
#include "cpu/run/LaneFunctions.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

Value *atMost(StepEmitter &E, Value *Count, int64_t Limit) {
  return E.B.CreateBinaryIntrinsic(Intrinsic::umin, Count, integerLike(Count, Limit));
}

/// `Count` is a 32-bit value of any size.
Value *shift(StepEmitter &E, Instruction::BinaryOps Direction, Value *Shifted, Value *Count) {
  IRBuilder<> &B = E.B;
  const unsigned Bits = Shifted->getType()->getScalarSizeInBits();
  Value *Result = B.CreateBinOp(
      Direction, Shifted, B.CreateZExtOrTrunc(atMost(E, Count, Bits - 1), Shifted->getType()));
  if (Direction == Instruction::AShr)
    return Result;
  Value *InRange = B.CreateICmpULT(Count, integerLike(Count, Bits));
  const auto *Known = dyn_cast<Constant>(InRange);
  return Known && Known->isAllOnesValue() ? Result
                                          : B.CreateSelect(InRange, Result, integerLike(Result, 0));
}

Value *lowBits(StepEmitter &E, unsigned Bits, Value *Count) {
  return E.B.CreateNot(
      shift(E, Instruction::Shl, Constant::getAllOnesValue(E.integers(Bits)), Count));
}

Value *byteOperand(StepEmitter &E, size_t Index) {
  return E.B.CreateAnd(E.read(Index, ptx::U32), 0xff);
}

/// The low `Count` bits, extended as the step's type says.
Value *extendFrom(StepEmitter &E, Value *Field, Value *Count) {
  IRBuilder<> &B = E.B;
  const unsigned Bits = E.type().Bits;
  if (!E.type().isSigned())
    return B.CreateAnd(Field, lowBits(E, Bits, Count));
  Value *Unused = B.CreateSub(integerLike(Count, Bits), atMost(E, Count, Bits));
  return shift(E, Instruction::AShr, shift(E, Instruction::Shl, Field, Unused), Unused);
}

Value *shiftRight(StepEmitter &E, Value *Count) {
  return shift(E, E.type().isSigned() ? Instruction::AShr : Instruction::LShr, E.read(0), Count);
}

Value *wrappedOrClamped(StepEmitter &E, size_t Index) {
  Value *Count = E.read(Index, ptx::U32);
  E.takeOneOf({"wrap", "clamp"});
  return E.Current.has("wrap") ? E.B.CreateAnd(Count, 31) : atMost(E, Count, 32);
}

Value *funnelShift(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const bool Left = E.takeOneOf({"l", "r"}) == "l";
  Value *Count = wrappedOrClamped(E, 2);
  Value *Low = E.read(0);
  Value *High = E.read(1);
  return B.CreateSelect(B.CreateICmpEQ(Count, integerLike(Count, 32)), Left ? Low : High,
                        B.CreateIntrinsic(Low->getType(), Left ? Intrinsic::fshl : Intrinsic::fshr,
                                          {High, Low, Count}));
}

Value *findHighestBit(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const unsigned Bits = E.type().Bits;
  Value *Searched = E.read(0);
  if (E.type().isSigned())
    Searched = B.CreateXor(Searched, B.CreateAShr(Searched, Bits - 1));
  Value *Leading = B.CreateBinaryIntrinsic(Intrinsic::ctlz, Searched, B.getFalse());
  if (!E.take("shiftamt"))
    return B.CreateSub(integerLike(Leading, Bits - 1), Leading);
  return B.CreateSelect(B.CreateIsNull(Searched), integerLike(Leading, -1), Leading);
}

Value *permuteBytes(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  Value *Selectors = E.read(2);
  // The other modes pick one of four selectors by the low two bits.
  static constexpr std::pair<StringLiteral, uint64_t> Modes[] = {
      {"f4e", 0x6543'5432'4321'3210}, {"b4e", 0x0123'7012'6701'5670},
      {"rc8", 0x3333'2222'1111'0000}, {"ecl", 0x3333'3222'3211'3210},
      {"ecr", 0x3210'2210'1110'0000}, {"rc16", 0x3232'1010'3232'1010}};
  for (const auto &[Mode, Table] : Modes)
    if (E.take(Mode))
      Selectors = B.CreateTrunc(shift(E, Instruction::LShr, ConstantInt::get(E.integers(64), Table),
                                      B.CreateShl(B.CreateAnd(Selectors, 3), 4)),
                                E.integers(32));

  Value *Result = integerLike(Selectors, 0);
  for (unsigned Byte = 0; Byte < 4; ++Byte) {
    Value *Selector = B.CreateLShr(Selectors, 4 * Byte);
    Value *Word = B.CreateSelect(B.CreateIsNull(B.CreateAnd(Selector, 4)), E.read(0), E.read(1));
    Value *OnTop = B.CreateShl(Word, B.CreateShl(B.CreateAnd(B.CreateNot(Selector), 3), 3));
    Value *Picked =
        B.CreateSelect(B.CreateIsNull(B.CreateAnd(Selector, 8)), OnTop, B.CreateAShr(OnTop, 31));
    Result = B.CreateOr(Result, B.CreateShl(B.CreateLShr(Picked, 24), 8 * Byte));
  }
  return Result;
}

Value *lookUpTable(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  Value *Result = Constant::getNullValue(E.integers(32));
  for (unsigned Row = 0; Row < 8; ++Row) {
    if ((E.Current.Sources[3].Value >> Row & 1) == 0)
      continue;
    const auto Term = [&](unsigned Index) {
      return Row >> (2 - Index) & 1 ? E.read(Index) : B.CreateNot(E.read(Index));
    };
    Result = B.CreateOr(B.CreateAnd({Term(0), Term(1), Term(2)}), Result);
  }
  return Result;
}

/// Also packs and unpacks.
void emitMove(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const unsigned Bits = E.type().totalBits();
  const size_t Parts = E.Current.Sources.size();
  const auto PartType = ptx::Type{ptx::Type::Untyped, static_cast<unsigned>(Bits / Parts)};
  Value *Whole = Parts == 1 ? E.read(0) : B.CreateZExt(E.read(0, PartType), E.integers(Bits));
  for (size_t Index = 1; Index < Parts; ++Index)
    Whole = B.CreateOr(Whole, B.CreateShl(B.CreateZExt(E.read(Index, PartType), Whole->getType()),
                                          Index * PartType.Bits));

  const size_t Results = E.Current.Results.size();
  for (size_t Index = 0; Index < Results; ++Index)
    E.write(Index, Index == 0 ? Whole : B.CreateLShr(Whole, Index * Bits / Results));
}

Value *compute(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const Step &Each = E.Current;
  if (Each.is("and", "or", "xor"))
    return B.CreateBinOp(logicNamed(Each.Opcode), E.read(0), E.read(1));
  if (Each.is("not"))
    return B.CreateNot(E.read(0));
  if (Each.is("cnot"))
    return B.CreateIsNull(E.read(0));
  if (Each.is("shl"))
    return shift(E, Instruction::Shl, E.read(0), E.read(1, ptx::U32));
  if (Each.is("shr"))
    return shiftRight(E, E.read(1, ptx::U32));
  if (Each.is("shf"))
    return funnelShift(E);
  if (Each.is("popc", "brev"))
    return B.CreateUnaryIntrinsic(Each.is("popc") ? Intrinsic::ctpop : Intrinsic::bitreverse,
                                  E.read(0));
  if (Each.is("clz"))
    return B.CreateBinaryIntrinsic(Intrinsic::ctlz, E.read(0), B.getFalse());
  if (Each.is("bfind"))
    return findHighestBit(E);
  if (Each.is("bfe"))
    return extendFrom(E, shiftRight(E, byteOperand(E, 1)), byteOperand(E, 2));
  if (Each.is("szext"))
    return extendFrom(E, E.read(0), wrappedOrClamped(E, 1));
  if (Each.is("bmsk"))
    return shift(E, Instruction::Shl, lowBits(E, 32, wrappedOrClamped(E, 1)),
                 wrappedOrClamped(E, 0));
  if (Each.is("bfi")) {
    Value *Field =
        shift(E, Instruction::Shl, lowBits(E, E.type().Bits, byteOperand(E, 3)), byteOperand(E, 2));
    return B.CreateOr(B.CreateAnd(shift(E, Instruction::Shl, E.read(0), byteOperand(E, 2)), Field),
                      B.CreateAnd(E.read(1), B.CreateNot(Field)));
  }
  if (Each.is("prmt"))
    return permuteBytes(E);
  if (Each.is("fns")) {
    E.call(findNthSetBit, {E.read(0), E.read(1), E.read(2)});
    return E.callResult(32);
  }
  return Each.is("lop3") ? lookUpTable(E) : nullptr;
}

} // namespace

Instruction::BinaryOps logicNamed(StringRef Name) {
  return Name == "and" ? Instruction::And : Name == "or" ? Instruction::Or : Instruction::Xor;
}

bool emitBits(StepEmitter &E) {
  if (E.Current.is("mov"))
    emitMove(E);
  else if (Value *Result = compute(E))
    E.write(0, Result);
  else
    return false;
  return true;
}

} // namespace curepl::cpu
