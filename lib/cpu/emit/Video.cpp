// Integer arithmetic on the bytes or halves of a word: the SIMD video instructions, and 16x2 types.
#include "cpu/emit/StepEmitter.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

/// On parts that are extended to 32 bits, where no result overflows.
Value *combine(IRBuilder<> &B, StringRef Operation, Value *Left, Value *Right) {
  if (Operation == "min" || Operation == "max")
    return B.CreateBinaryIntrinsic(Operation == "min" ? Intrinsic::smin : Intrinsic::smax, Left,
                                   Right);
  if (Operation == "sub")
    return B.CreateSub(Left, Right);
  if (Operation == "absdiff")
    return B.CreateBinaryIntrinsic(Intrinsic::abs, B.CreateSub(Left, Right), B.getFalse());
  Value *Sum = B.CreateAdd(Left, Right);
  if (Operation == "add")
    return Sum;
  // An average rounds away from zero.
  return B.CreateAShr(B.CreateAdd(Sum, B.CreateZExt(B.CreateIsNotNeg(Sum), Sum->getType())), 1);
}

Value *computeParts(StepEmitter &E, StringRef Operation, unsigned Count) {
  IRBuilder<> &B = E.B;
  const ArrayRef<ptx::Type> Types = E.Current.Types;
  const unsigned Bits = 32 / Count;
  const bool Accumulates = E.take("add");
  const bool Saturates = E.take("sat");
  const bool Rectifies = E.take("relu");
  const auto Relation =
      Operation == "set" ? takeIntegerRelation(E, true) : CmpInst::BAD_ICMP_PREDICATE;

  Value *Word = Accumulates ? E.read(2, ptx::U32) : Constant::getNullValue(E.integers(32));
  for (unsigned Part = 0; Part < Count; ++Part) {
    Value *Left = extractBits(E, E.read(0, ptx::U32), Part * Bits, Bits,
                              Types.take_back(2).front().isSigned());
    Value *Right = extractBits(E, E.read(1, ptx::U32), Part * Bits, Bits, Types.back().isSigned());
    Value *Result = Operation == "set"
                        ? B.CreateZExt(B.CreateICmp(Relation, Left, Right), Word->getType())
                        : combine(B, Operation, Left, Right);
    const bool IsSigned = Types[0].isSigned();
    if (Saturates || Rectifies)
      Result =
          combine(B, "max", Result, integerLike(Result, Saturates && IsSigned ? minIntN(Bits) : 0));
    if (Saturates)
      Result = combine(B, "min", Result, integerLike(Result, maxIntN(Bits + !IsSigned)));
    Word = B.CreateAdd(
        Word, Accumulates ? Result : B.CreateShl(B.CreateAnd(Result, maxUIntN(Bits)), Part * Bits));
  }
  return Word;
}

} // namespace

bool emitVideo(StepEmitter &E) {
  const StringRef Opcode = E.Current.Opcode;
  if (isVideoOperation(E.Current))
    E.write(0, computeParts(E, Opcode.drop_front().drop_back(), Opcode.back() - '0'));
  else if (E.Current.is("add", "min", "max") && !E.type().isFloat() && E.type().Count == 2)
    E.write(0, computeParts(E, Opcode, 2));
  else
    return false;
  return true;
}

} // namespace curepl::cpu
