#include "cpu/emit/Kernel.h"

#include "cpu/emit/StepEmitter.h"
#include "support/Error.h"
#include "support/SymbolNames.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using Ending = Block::Ending;

/// How often a loop polls, with none of its lanes leaving, before other threads get a turn.
constexpr unsigned PollsPerTurn = 48;

class KernelEmitter {
public:
  KernelEmitter(const Analysis &Facts, const AddressWindow &Window, bool HasAvx512, Function &Into)
      : Facts(Facts), Into(Into), B(BasicBlock::Create(Into.getContext(), "", &Into)),
        Values(Facts, B),
        Kernel{Facts, Window, B, Values, Into.getArg(0), Into.getArg(1), HasAvx512},
        MaskType(B.getIntNTy(Facts.Launch.Width)), NoLanes(ConstantInt::get(MaskType, 0)) {}

  Expected<KernelLayout> run() {
    for (size_t Index = 0; Index < Facts.Code.Blocks.size(); ++Index) {
      Starts.push_back(newBlock());
      Masks.push_back(zeroedSlot(MaskType));
    }
    Polls = zeroedSlot(B.getInt32Ty());
    PollingLanes = zeroedSlot(MaskType);
    Done = newBlock();
    ReturnInst::Create(B.getContext(), Done);
    Entering = Kernel.readFixed(MaskType, Kernel.Self, offsetof(Fragment, Mask));
    BasicBlock *Start = newBlock();
    Resumes = B.CreateSwitch(selfWord(offsetof(Fragment, Resume)), Start);
    B.SetInsertPoint(Start);
    enter(0);

    for (const auto &[Index, Each] : enumerate(Facts.Code.Blocks)) {
      B.SetInsertPoint(Starts[Index]);
      Kernel.BlockIndex = Index;
      Kernel.Mask = B.CreateLoad(MaskType, Masks[Index]);
      B.CreateStore(NoLanes, Masks[Index]);
      for (const Step &Current : Each.Steps)
        if (!StepEmitter::emit(Kernel, Current))
          return failure("`" +
                         (Current.is("special", "extern") ? sourceName(Current.Modifiers[0])
                                                          : Current.Text.str()) +
                         "`");
      emitEnding(Each);
    }
    return std::move(Layout);
  }

private:
  BasicBlock *newBlock() { return BasicBlock::Create(B.getContext(), "", &Into); }

  Value *zeroedSlot(Type *Held) {
    Value *Slot = Values.addSlot(Held);
    B.CreateStore(Constant::getNullValue(Held), Slot);
    return Slot;
  }

  Value *selfWord(size_t Offset) { return Kernel.readFixed(B.getInt32Ty(), Kernel.Self, Offset); }
  const std::set<unsigned> &waiting() const { return Facts.Waiting[Kernel.BlockIndex]; }

  void enter(unsigned Index) {
    B.CreateStore(Entering, Masks[Index]);
    B.CreateBr(Starts[Index]);
  }

  /// Adds lanes to blocks, and jumps to the earliest that has any.
  void dispatch(ArrayRef<std::pair<unsigned, Value *>> Moves) {
    std::set<unsigned> Occupied = waiting();
    unsigned Latest = Moves.empty() ? ExitBlock : 0;
    for (const auto &[Target, Lanes] : Moves) {
      Latest = std::max(Latest, Target);
      if (Target == ExitBlock)
        continue;
      const bool WasEmpty = Occupied.insert(Target).second;
      B.CreateStore(WasEmpty ? Lanes : B.CreateOr(Lanes, B.CreateLoad(MaskType, Masks[Target])),
                    Masks[Target]);
    }
    for (const unsigned Target : make_range(Occupied.begin(), Occupied.lower_bound(Latest))) {
      BasicBlock *Otherwise = newBlock();
      B.CreateCondBr(B.CreateIsNotNull(B.CreateLoad(MaskType, Masks[Target])), Starts[Target],
                     Otherwise);
      B.SetInsertPoint(Otherwise);
    }
    B.CreateBr(Latest == ExitBlock ? Done : Starts[Latest]);
  }

  void emitBranch(const Block &Each) {
    const Source &Selector = Each.Last.Sources[0];
    const bool IsUniform = Facts.isUniform(Selector);
    Value *Chosen = StepEmitter(Kernel, Each.Last, IsUniform).read(0);
    Values.leaveBlock();
    const auto Chooses = [&](size_t Index) -> Value * {
      if (Each.End == Ending::Branch)
        return Index == 0 ? Chosen : B.CreateNot(Chosen);
      return B.CreateICmpEQ(Chosen, integerLike(Chosen, static_cast<int64_t>(Index)));
    };

    if (!IsUniform) {
      // The last successor takes the rest, so that no lane is lost.
      SmallVector<std::pair<unsigned, Value *>> Moves;
      Value *Rest = Kernel.Mask;
      for (const auto &[Index, Target] : enumerate(drop_end(Each.Successors))) {
        Moves.emplace_back(Target,
                           B.CreateAnd(B.CreateBitCast(Chooses(Index), MaskType), Kernel.Mask));
        Rest = B.CreateXor(Rest, Moves.back().second);
      }
      Moves.emplace_back(Each.Successors.back(), Rest);
      return dispatch(Moves);
    }
    for (const auto &[Index, Target] : enumerate(drop_end(Each.Successors))) {
      BasicBlock *Taken = newBlock();
      BasicBlock *Otherwise = newBlock();
      B.CreateCondBr(Chooses(Index), Taken, Otherwise);
      B.SetInsertPoint(Taken);
      dispatch({{Target, Kernel.Mask}});
      B.SetInsertPoint(Otherwise);
    }
    dispatch({{Each.Successors.back(), Kernel.Mask}});
  }

  /// What a parking fragment tells the scheduler.
  struct Request {
    Wait Reason;
    Value *Subject = nullptr;
    Value *Count = nullptr;
    Value *Votes = nullptr;
    Value *Exchanged = nullptr;
  };

  /// Parks the block's lanes, and emits the way back in, where `OnResume` sets the ending's
  /// results.
  void park(const Block &Each, const Request &Asked, function_ref<void()> OnResume) {
    const unsigned Next = Each.Successors[0];
    RegisterSet Live = Facts.LiveIn[Next];
    for (const unsigned Register : Each.Last.Results)
      Live.reset(Register);
    SavedLayout &Saved = Layout.Saved.emplace_back();
    Layout.RecordSize = std::max(Layout.RecordSize,
                                 Values.layOut(Live, Asked.Exchanged ? sizeof(Lanes) : 0, Saved));
    Saved.Exchanges = Asked.Exchanged != nullptr;
    ConstantInt *Point = B.getInt32(Layout.Saved.size());

    Value *NextField = Kernel.field(Kernel.State, offsetof(BlockState, Next));
    Value *Record = B.CreateLoad(B.getPtrTy(), NextField);
    B.CreateStore(B.CreatePtrAdd(Record, Kernel.readFixed(B.getInt64Ty(), Kernel.State,
                                                          offsetof(BlockState, RecordSize))),
                  NextField);
    const auto Set = [&](size_t Offset, Value *Word) {
      B.CreateStore(Word ? B.CreateZExt(Word, B.getInt32Ty()) : B.getInt32(0),
                    Kernel.field(Record, Offset));
    };
    Set(offsetof(Fragment, Mask), Kernel.Mask);
    Set(offsetof(Fragment, Resume), Point);
    Set(offsetof(Fragment, Reason), B.getInt32(static_cast<uint32_t>(Asked.Reason)));
    Set(offsetof(Fragment, Subject), Asked.Subject);
    Set(offsetof(Fragment, Count), Asked.Count);
    Set(offsetof(Fragment, Result), Asked.Votes);
    B.CreateMemCpy(Kernel.field(Record, offsetof(Fragment, Thread)), Align(4),
                   Kernel.field(Kernel.Self, offsetof(Fragment, Thread)), Align(4),
                   sizeof(Fragment::Thread));
    if (Asked.Exchanged)
      B.CreateAlignedStore(B.CreateZExt(Asked.Exchanged, exchangeType()),
                           Kernel.field(Record, ExchangeOffset), Align(64));
    Values.save(Live, Saved, Record);
    dispatch({});

    B.SetInsertPoint(newBlock());
    Resumes->addCase(Point, B.GetInsertBlock());
    Values.restore(Live, Saved, Kernel.Self);
    Value *Parking = std::exchange(Kernel.Mask, Entering);
    OnResume();
    Values.leaveBlock();
    Kernel.Mask = Parking;
    enter(Next);
  }

  Type *exchangeType() { return FixedVectorType::get(B.getInt64Ty(), WarpSize); }

  void setResult(const Step &Last, size_t Index, Value *Result) {
    StepEmitter Writer(Kernel, Last, !Result->getType()->isVectorTy());
    Writer.write(Index, Result);
    Writer.commit(0);
  }

  /// For an operand that all lanes must agree on.
  Value *firstLane(const Step &Last, size_t Index) {
    StepEmitter Reader(Kernel, Last, Facts.isUniform(Last.Sources[Index]));
    return Kernel.ofFirstLane(Reader.read(Index, ptx::U32));
  }

  void emitBarrier(const Block &Each) {
    const Step &Last = Each.Last;
    const bool Votes = Last.has("red");
    Request Asked{Votes                ? Wait::BarrierVote
                  : Last.has("arrive") ? Wait::BarrierArrive
                                       : Wait::Barrier,
                  firstLane(Last, 0)};
    if (Last.Sources.size() > (Votes ? 2 : 1))
      Asked.Count = firstLane(Last, 1);
    if (Votes)
      Asked.Votes = B.CreateAnd(
          B.CreateBitCast(StepEmitter(Kernel, Last, false).read(Last.Sources.back(), ptx::Pred),
                          MaskType),
          Kernel.Mask);
    Values.leaveBlock();
    park(Each, Asked, [&] {
      if (!Votes)
        return;
      Value *Yes = selfWord(offsetof(Fragment, Result));
      setResult(Last, 0,
                Last.has("popc") ? Yes
                : Last.has("or") ? B.CreateIsNotNull(Yes)
                                 : B.CreateIsNull(selfWord(offsetof(Fragment, Against))));
    });
  }

  /// Branches to a park if the condition holds, and else goes on to the block's successor.
  void parkIf(Value *Condition, const Block &Each, const Request &Asked,
              function_ref<void()> OnResume) {
    BasicBlock *Parks = newBlock();
    BasicBlock *GoesOn = newBlock();
    B.CreateCondBr(Condition, Parks, GoesOn,
                   MDBuilder(B.getContext()).createUnlikelyBranchWeights());
    B.SetInsertPoint(Parks);
    park(Each, Asked, OnResume);
    B.SetInsertPoint(GoesOn);
    dispatch({{Each.Successors[0], Kernel.Mask}});
  }

  void emitWarpSync(const Block &Each) {
    const Step &Last = Each.Last;
    StepEmitter Reader(Kernel, Last, false);
    Request Asked{Wait::Warp};
    if (Last.Results.size() > 1) {
      const unsigned Bits = Facts.Code.RegisterBits[Last.Results[1]];
      Asked.Exchanged = Reader.read(1, Bits == 1 ? ptx::Pred : ptx::Type{ptx::Type::Untyped, Bits});
      setResult(Last, 1, Asked.Exchanged);
    }
    setResult(Last, 0, Kernel.Mask);
    if (!Facts.Parks.test(Kernel.BlockIndex)) {
      Values.leaveBlock();
      return dispatch({{Each.Successors[0], Kernel.Mask}});
    }

    Asked.Subject =
        Facts.isUniform(Last.Sources[0])
            ? firstLane(Last, 0)
            : B.CreateOrReduce(B.CreateSelect(Reader.activeLanes(), Reader.read(0),
                                              Constant::getNullValue(Reader.integers(32))));
    Values.leaveBlock();
    parkIf(B.CreateIsNotNull(B.CreateAnd(Asked.Subject, B.CreateNot(Kernel.Mask))), Each, Asked,
           [&] {
             setResult(Last, 0, selfWord(offsetof(Fragment, Result)));
             if (Asked.Exchanged)
               Values.setVector(
                   Last.Results[1],
                   B.CreateTrunc(B.CreateAlignedLoad(exchangeType(),
                                                     Kernel.field(Kernel.Self, ExchangeOffset),
                                                     Align(64)),
                                 Asked.Exchanged->getType()));
           });
  }

  void emitPoll(const Block &Each) {
    Values.leaveBlock();
    Value *Stuck = B.CreateICmpEQ(B.CreateLoad(MaskType, PollingLanes), Kernel.Mask);
    Value *Count = B.CreateAdd(B.CreateLoad(B.getInt32Ty(), Polls),
                               B.CreateSelect(Stuck, B.getInt32(PollsPerTurn), B.getInt32(1)));
    B.CreateStore(Count, Polls);
    B.CreateStore(Kernel.Mask, PollingLanes);
    // Changing lanes count too, but for less: two loops may be taking turns.
    parkIf(B.CreateICmpUGT(Count, B.getInt32(PollsPerTurn * PollsPerTurn)), Each, {Wait::Turn},
           [] {});
  }

  void emitEnding(const Block &Each) {
    switch (Each.End) {
    case Ending::Jump:
      Values.leaveBlock();
      return dispatch({{Each.Successors[0], Kernel.Mask}});
    case Ending::Branch:
    case Ending::Switch:
      return emitBranch(Each);
    case Ending::Barrier:
      return emitBarrier(Each);
    case Ending::WarpSync:
      return emitWarpSync(Each);
    case Ending::Poll:
      return emitPoll(Each);
    }
  }

  const Analysis &Facts;
  Function &Into;
  IRBuilder<> B;
  Registers Values;
  KernelContext Kernel;
  IntegerType *MaskType;
  Constant *NoLanes;
  std::vector<BasicBlock *> Starts;
  std::vector<Value *> Masks;
  Value *Polls = nullptr;
  Value *PollingLanes = nullptr;
  /// The fragment's own mask.
  Value *Entering = nullptr;
  BasicBlock *Done = nullptr;
  SwitchInst *Resumes = nullptr;
  KernelLayout Layout;
};

} // namespace

Expected<KernelLayout> emitKernel(const Analysis &Facts, const AddressWindow &Window,
                                  bool HasAvx512, Function &Into) {
  return KernelEmitter(Facts, Window, HasAvx512, Into).run();
}

} // namespace curepl::cpu
