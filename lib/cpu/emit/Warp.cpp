// Operations across the lanes of a warp. A WarpSync has already gathered the first source from all
// the lanes that take part, and the last source is the mask of those lanes.
#include "cpu/emit/StepEmitter.h"
#include "cpu/run/LaneFunctions.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

Value *wholeWarp(StepEmitter &E, ptx::Type Type) {
  return StepEmitter(E.Kernel, E.Current, false).read(0, Type);
}

/// The lanes that take part and that this lane's member mask names.
Value *members(StepEmitter &E) {
  const size_t Count = E.Current.Sources.size();
  return E.B.CreateAnd(E.read(Count - 2, ptx::U32), E.read(Count - 1, ptx::U32));
}

Value *permute(StepEmitter &E, Value *Values, Value *Indices) {
  IRBuilder<> &B = E.B;
  if (E.IsScalar)
    return B.CreateExtractElement(Values, Indices);
  if (!E.Kernel.HasAvx512) {
    Value *Table = E.Kernel.field(E.Kernel.State, offsetof(BlockState, In));
    B.CreateAlignedStore(Values, Table, Align(64));
    return B.CreateMaskedGather(Values->getType(), B.CreateGEP(B.getInt32Ty(), Table, Indices),
                                Align(4));
  }
  const auto Half = [&](Value *Vector, unsigned Which) {
    return B.CreateShuffleVector(Vector,
                                 createSequentialMask(Which * WarpSize / 2, WarpSize / 2, 0));
  };
  const auto Pick = [&](unsigned Which) {
    return B.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512,
                             {Half(Values, 0), Half(Indices, Which), Half(Values, 1)});
  };
  return concatenateVectors(B, {Pick(0), Pick(1)});
}

void emitShuffle(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const StringRef Mode = E.takeOneOf({"up", "down", "bfly", "idx"});
  Value *Lane = E.IsScalar ? B.getInt32(0) : E.Kernel.Values.spread(B.getInt32(0), 1);
  Value *Operand = B.CreateAnd(E.read(1), 31);
  Value *SegmentBits = B.CreateAnd(B.CreateLShr(E.read(2), 8), 31);
  Value *Segment = B.CreateAnd(Lane, SegmentBits);
  const auto InSegment = [&](Value *Index) {
    return B.CreateOr(Segment, B.CreateAnd(Index, B.CreateNot(SegmentBits)));
  };
  Value *Bound = InSegment(B.CreateAnd(E.read(2), 31));

  Value *From = Mode == "up"     ? B.CreateSub(Lane, Operand)
                : Mode == "down" ? B.CreateAdd(Lane, Operand)
                : Mode == "bfly" ? B.CreateXor(Lane, Operand)
                                 : InSegment(Operand);
  Value *InRange = Mode == "up" ? B.CreateICmpSGE(From, Bound) : B.CreateICmpSLE(From, Bound);
  E.write(0, permute(E, wholeWarp(E, E.type()), B.CreateSelect(InRange, From, Lane)));
  if (E.Current.Results.size() > 1)
    E.write(1, InRange);
}

void emitVote(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const StringRef Mode = E.takeOneOf({"ballot", "any", "all", "uni"});
  Value *Members = members(E);
  Value *Ballot =
      B.CreateAnd(E.inAllLanes(B.CreateBitCast(wholeWarp(E, ptx::Pred), B.getInt32Ty())), Members);
  Value *All = B.CreateICmpEQ(Ballot, Members);
  E.write(0, Mode == "ballot" ? Ballot
             : Mode == "any"  ? B.CreateIsNotNull(Ballot)
             : Mode == "all"  ? All
                              : B.CreateOr(All, B.CreateIsNull(Ballot)));
}

void emitThroughFunction(StepEmitter &E) {
  const StringRef Operation = E.takeOneOf({"any", "all", "add", "min", "max", "and", "or", "xor"});
  const LaneFunction Function = findWarpFunction(Operation, E.type());
  if (!Function)
    return E.refuse();
  E.call(Function, {E.read(0), members(E)});
  E.write(0, E.callResult(32));
  if (E.Current.Results.size() > 1)
    E.write(1, E.B.CreateIsNotNull(E.callResult(32)));
}

void emitElection(StepEmitter &E) {
  Value *Leader = E.B.CreateBinaryIntrinsic(Intrinsic::cttz, members(E), E.B.getFalse());
  E.write(0, Leader);
  E.write(1, E.B.CreateICmpEQ(Leader, E.Kernel.Values.spread(E.B.getInt32(0), 1)));
}

} // namespace

bool emitWarp(StepEmitter &E) {
  const Step &Each = E.Current;
  if (Each.is("activemask")) {
    E.write(0, E.Kernel.Mask);
    return true;
  }
  if (!Each.is("shfl", "vote", "match", "redux", "elect") || !E.take("sync"))
    return false;
  (Each.is("shfl")    ? emitShuffle
   : Each.is("vote")  ? emitVote
   : Each.is("elect") ? emitElection
                      : emitThroughFunction)(E);
  return true;
}

} // namespace curepl::cpu
