// Loads, stores, atomics and asynchronous copies.
//
// A generic, global, constant, local or parameter address is a host address; a shared one is an
// offset. A bad address is not branched on: it is replaced by one in the first pages, and the
// access faults.
#include "cpu/emit/StepEmitter.h"
#include "cpu/run/LaneFunctions.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using ptx::Space;

/// Added to a bad address's stand-in, this still lands in the same page.
constexpr int64_t MaxLateOffset = 2048;

Value *stateAddress(StepEmitter &E, size_t Offset) {
  return E.Kernel.readFixed(E.B.getInt64Ty(), E.Kernel.State, Offset);
}

Value *checked(StepEmitter &E, Value *Address, uint64_t Size) {
  IRBuilder<> &B = E.B;
  const AddressWindow &Window = E.Kernel.Window;
  const uint64_t Outside = ~(2 * Window.HalfSize - 1);
  Value *IsGood = B.CreateICmpEQ(B.CreateAnd(Address, Outside | (Size - 1)),
                                 integerLike(Address, Window.Start));
  Value *Otherwise = B.CreateShl(B.CreateAnd(Address, Size - 1), MisalignedShift);
  if (E.Kernel.Facts.Launch.HasRegisteredMemory)
    Otherwise = B.CreateSelect(B.CreateIsNull(Otherwise), Address, Otherwise);
  return B.CreateSelect(IsGood, B.CreateOr(Address, Window.HalfSize), Otherwise);
}

/// The host's address for an access of `Size` bytes: the first lane's, or a vector of them.
Value *pointerTo(StepEmitter &E, Source Address, Space Where, uint64_t Size, bool AsVector) {
  IRBuilder<> &B = E.B;
  const Analysis &Facts = E.Kernel.Facts;
  const bool IsLinear = Address.isConstant() || Facts.hasBase(Address.Register);
  const int64_t Stride =
      IsLinear && !Address.isConstant() ? Facts.Registers[Address.Register].Stride : 0;
  // Most of the offset is added last, so that accesses through one register share the rest.
  const int64_t Offset =
      Address.isConstant() || (Where != Space::Shared && std::abs(Address.Value) > MaxLateOffset)
          ? 0
          : Address.Value & -static_cast<int64_t>(Size);
  Address.Value -= Offset;
  // With a small stride, lanes that are not good themselves are in the window's empty margin.
  const bool ChecksFirstLane =
      IsLinear && Stride % static_cast<int64_t>(Size) == 0 && std::abs(Stride) < 1 << 16;
  Value *Bits = StepEmitter(E.Kernel, E.Current, IsLinear).read(Address, ptx::U64);
  if (IsLinear && !ChecksFirstLane)
    Bits = E.Kernel.Values.spread(Bits, Stride);

  Value *Pointer = nullptr;
  if (Where == Space::Shared) {
    constexpr unsigned Unused = 32 - SharedAddressBits;
    Value *Within = B.CreateAShr(
        B.CreateShl(B.CreateTrunc(Bits, Bits->getType()->getWithNewBitWidth(32)), Unused), Unused);
    Pointer = B.CreatePtrAdd(
        E.Kernel.readFixed(B.getPtrTy(), E.Kernel.State, offsetof(BlockState, Shared)), Within);
  } else {
    const bool IsTrusted = Where == Space::Local || Where == Space::Parameter;
    Pointer = B.CreateIntToPtr(IsTrusted ? Bits : checked(E, Bits, Size),
                               Bits->getType()->getWithNewType(B.getPtrTy()));
  }
  Pointer = B.CreatePtrAdd(Pointer, B.getInt64(Offset));
  if (AsVector && ChecksFirstLane)
    return B.CreatePtrAdd(Pointer, E.Kernel.Values.spread(B.getInt32(0), Stride));
  return Pointer;
}

/// A load or a store of one element, or of the two to eight of `.v2` to `.v8`.
class Access {
public:
  explicit Access(StepEmitter &E) : E(E), B(E.B), Bytes(E.type().totalBits() / 8) {
    takeMemoryHints(E);
    Count = takeVectorLength(E);
    const Source &Address = E.Current.Sources[0];
    const Pattern Lanes = Address.isConstant() ? Pattern{Pattern::Linear}
                                               : E.Kernel.Facts.Registers[Address.Register];
    IsSingle = Lanes.isUniform();
    IsWhole = Count > 1 && Bytes * Count <= 16 && isSeenByOthers();
    IsContiguous =
        !IsWhole && Lanes.Kind == Pattern::Linear && Lanes.Stride == Bytes * Count && Count <= 4;
    Pointer = pointerTo(E, Address, spaceOf(E.Current), Bytes * Count, !IsSingle && !IsContiguous);
    if (IsContiguous && spaceOf(E.Current) == Space::Global)
      prefetch();
  }

  void load() {
    if (isSeenByOthers())
      B.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
    if (IsWhole)
      return loadWhole();
    Type *Loaded = E.integers(8 * Bytes);
    Value *All = nullptr;
    if (IsContiguous) {
      Type *Wide = FixedVectorType::get(Loaded->getScalarType(), width() * Count);
      All = B.CreateMaskedLoad(Wide, Pointer, Align(1), wideMask(), Constant::getNullValue(Wide));
    }
    for (unsigned Index = 0; Index < Count; ++Index) {
      Value *Element = nullptr;
      if (IsContiguous)
        Element =
            Count == 1 ? All : B.CreateShuffleVector(All, createStrideMask(Index, Count, width()));
      else if (IsSingle)
        Element = loadSingle(Index);
      else
        Element = B.CreateMaskedGather(Loaded, element(Index), Align(1), E.activeLanes(),
                                       Constant::getNullValue(Loaded));
      E.write(Index, Element, E.type().isSigned());
    }
  }

  void store() {
    SmallVector<Value *> Elements;
    for (unsigned Index = 0; Index < Count; ++Index)
      Elements.push_back(stored(Index));
    if (IsWhole)
      return storeWhole(Elements);
    if (IsContiguous) {
      Value *All = Count == 1 ? Elements[0]
                              : B.CreateShuffleVector(concatenateVectors(B, Elements),
                                                      createInterleaveMask(width(), Count));
      B.CreateMaskedStore(All, Pointer, Align(1), wideMask());
      return;
    }
    for (const auto &[Index, Element] : enumerate(Elements))
      if (IsSingle)
        B.CreateAlignedStore(Element, element(Index), Align(1), /*isVolatile=*/true);
      else
        B.CreateMaskedScatter(Element, element(Index), Align(1), E.activeLanes());
  }

private:
  unsigned width() const { return E.Kernel.Facts.Launch.Width; }
  Value *element(size_t Index) { return B.CreatePtrAdd(Pointer, B.getInt64(Index * Bytes)); }
  Value *wideMask() {
    return Count == 1
               ? E.activeLanes()
               : B.CreateShuffleVector(E.activeLanes(), createReplicatedMask(Count, width()));
  }

  bool isSeenByOthers() const {
    return any_of(ArrayRef<StringRef>{"volatile", "relaxed", "acquire", "release", "cv", "cg"},
                  [this](StringRef Word) { return E.Current.has(Word); });
  }

  /// One address for each lane, or one for all. An idle lane gets a scratch slot.
  SmallVector<Value *> wholeAddresses() {
    if (IsSingle)
      return {Pointer};
    BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
    Value *Scratch = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(wholeType());
    Value *All = B.CreateSelect(E.activeLanes(), Pointer, B.CreateVectorSplat(width(), Scratch));
    SmallVector<Value *> Addresses;
    for (unsigned Lane = 0; Lane < width(); ++Lane)
      Addresses.push_back(B.CreateExtractElement(All, Lane));
    return Addresses;
  }
  Type *elementsType() { return FixedVectorType::get(B.getIntNTy(8 * Bytes), Count); }
  Type *wholeType() {
    return Bytes * Count == 16 ? elementsType() : B.getIntNTy(8 * Bytes * Count);
  }

  void loadWhole() {
    SmallVector<Value *> Lanes;
    for (Value *Address : wholeAddresses())
      Lanes.push_back(
          B.CreateBitCast(B.CreateAlignedLoad(wholeType(), Address, Align(1), /*isVolatile=*/true),
                          elementsType()));
    Value *All = Lanes.size() == 1 ? Lanes[0] : concatenateVectors(B, Lanes);
    for (unsigned Index = 0; Index < Count; ++Index)
      E.write(Index,
              IsSingle ? B.CreateExtractElement(All, Index)
                       : B.CreateShuffleVector(All, createStrideMask(Index, Count, width())),
              E.type().isSigned());
  }

  void storeWhole(ArrayRef<Value *> Elements) {
    for (const auto &[Lane, Address] : enumerate(wholeAddresses())) {
      Value *Whole = PoisonValue::get(elementsType());
      for (const auto &[Index, Element] : enumerate(Elements))
        Whole = B.CreateInsertElement(
            Whole, IsSingle ? Element : B.CreateExtractElement(Element, Lane), Index);
      B.CreateAlignedStore(B.CreateBitCast(Whole, wholeType()), Address, Align(1),
                           /*isVolatile=*/true);
    }
  }

  /// Later warps will want what follows, and a masked access does not start the hardware's
  /// prefetch.
  void prefetch() {
    // A narrow block has many rows, which would push each other out of the cache.
    const int64_t Distance = width() == WarpSize ? 2048 : 128;
    for (int64_t Line = 0; Line < Bytes * Count * width(); Line += 64)
      B.CreateIntrinsic(B.getVoidTy(), Intrinsic::prefetch,
                        {B.CreatePtrAdd(Pointer, B.getInt64(Distance + Line)), B.getInt32(0),
                         B.getInt32(3), B.getInt32(1)});
  }

  Value *loadSingle(unsigned Index) {
    if (spaceOf(E.Current) == Space::Parameter)
      return E.Kernel.readFixed(B.getIntNTy(8 * Bytes), Pointer, Index * Bytes);
    return B.CreateAlignedLoad(B.getIntNTy(8 * Bytes), element(Index), Align(1));
  }

  /// Where all lanes write one place, the first lane's value stays, as on the GPU.
  Value *stored(unsigned Index) {
    const Source &From = E.Current.Sources[1 + Index];
    StepEmitter Reader(E.Kernel, E.Current, IsSingle && E.Kernel.Facts.isUniform(From));
    Value *Bits = B.CreateBitCast(Reader.read(From, E.type()), Reader.integers(8 * Bytes));
    return IsSingle ? E.Kernel.ofFirstLane(Bits) : Bits;
  }

  StepEmitter &E;
  IRBuilder<> &B;
  int64_t Bytes;
  unsigned Count = 1;
  bool IsSingle = false;
  bool IsContiguous = false;
  /// Each lane's vector moves in one instruction, as on a GPU. CUB's scans publish a status and a
  /// value that way, and another block must never see just one of them.
  bool IsWhole = false;
  Value *Pointer = nullptr;
};

void emitAtomic(StepEmitter &E) {
  takeMemoryHints(E);
  const Space Where = spaceOf(E.Current);
  const StringRef Operation =
      E.takeOneOf({"add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec"});
  const LaneFunction Function = findAtomic(Operation, E.type(), Where == Space::Shared);
  if (!Function)
    return E.refuse();
  // Each element of a vector is atomic by itself.
  const uint64_t Count = takeVectorLength(E);
  const uint64_t Bytes = E.type().totalBits() / 8;
  Value *First = lanePointers(E, 0, Where, Count * Bytes);
  for (uint64_t Index = 0; Index < Count; ++Index) {
    SmallVector<Value *> Arguments{E.B.CreatePtrAdd(First, E.B.getInt64(Index * Bytes)),
                                   E.read(1 + Index)};
    if (Operation == "cas")
      Arguments.push_back(E.read(2));
    E.call(Function, Arguments);
    if (E.Current.is("atom"))
      E.write(Index, E.callResult(E.type().totalBits()));
  }
}

void emitAddressConversion(StepEmitter &E) {
  takeMemoryHints(E);
  const bool FromGeneric = E.take("to");
  Value *Address = E.read(0);
  if (spaceOf(E.Current) == Space::Shared) {
    Value *Start = E.B.CreateTrunc(E.inAllLanes(stateAddress(E, offsetof(BlockState, Shared))),
                                   Address->getType());
    Address = FromGeneric ? E.B.CreateSub(Address, Start) : E.B.CreateAdd(Address, Start);
  }
  E.write(0, Address);
}

void emitSpaceTest(StepEmitter &E) {
  IRBuilder<> &B = E.B;
  const auto IsWithin = [&](size_t StartField, Value *Size) {
    Value *Distance = B.CreateSub(E.read(0, ptx::U64), E.inAllLanes(stateAddress(E, StartField)));
    return B.CreateICmpULT(Distance, E.inAllLanes(Size));
  };
  Value *IsShared = IsWithin(offsetof(BlockState, Shared), B.getInt64(SharedReach));
  Value *IsLocal =
      IsWithin(offsetof(BlockState, Local), stateAddress(E, offsetof(BlockState, LocalSize)));
  const StringRef Tested =
      E.takeOneOf({"shared", "shared::cta", "shared::cluster", "local", "global"});
  E.write(0, Tested == "global"  ? B.CreateNot(B.CreateOr(IsShared, IsLocal))
             : Tested == "local" ? IsLocal
                                 : IsShared);
}

void emitTransactionBarrier(StepEmitter &E) {
  takeMemoryHints(E);
  if (E.take("pending_count"))
    return E.write(0, E.B.CreateLShr(E.read(0), 1));
  E.take("noComplete");
  const bool HasParity = E.take("parity");
  const bool Expects = E.take("expect_tx");
  StringRef Operation = E.takeOneOf(
      {"init", "inval", "arrive", "arrive_drop", "complete_tx", "test_wait", "try_wait"});
  if (Expects)
    Operation = Operation.empty()       ? "expect_tx"
                : Operation == "arrive" ? "arrive_expect_tx"
                                        : "arrive_drop_expect_tx";
  else if (HasParity)
    Operation = "test_parity";
  const LaneFunction Function = findBarrierOperation(Operation);
  if (!Function)
    return E.refuse();
  E.call(Function, {lanePointers(E, 0, spaceOf(E.Current), 8),
                    E.read(E.Current.Sources.size() > 1 ? E.Current.Sources[1] : Source{.Value = 1},
                           ptx::U64)});
  if (!E.Current.Results.empty())
    E.write(0, E.callResult(64));
}

/// A copy is done at once, so there is never one to wait for.
void emitCopy(StepEmitter &E) {
  const Step &Each = E.Current;
  takeMemoryHints(E);
  E.take("async");
  const bool IsBulk = E.take("bulk");
  if (!E.takeOneOf({"commit_group", "wait_group", "wait_all", "prefetch"}).empty()) {
    E.takeOneOf({"read", "L2"});
    return;
  }
  if (E.take("mbarrier") && E.take("arrive")) {
    if (E.take("noinc"))
      E.call(findBarrierOperation("arrive"),
             {lanePointers(E, 0, spaceOf(Each), 8), E.read(Source{.Value = 1}, ptx::U64)});
    return;
  }
  if (Each.has("tensor") || Each.has("reduce"))
    return E.refuse();

  const Space To = spaceOf(Each);
  Value *Size = E.read(2, ptx::U32);
  Value *Copied = Size;
  if (!IsBulk && Each.Sources.size() > 3 + Each.has("L2::cache_hint")) {
    const Source &Limit = Each.Sources[3];
    Copied = !Limit.isConstant() && E.Kernel.Facts.Code.RegisterBits[Limit.Register] == 1
                 ? E.B.CreateSelect(E.read(3, ptx::Pred), integerLike(Size, 0), Size)
                 : E.read(3, ptx::U32);
  }
  E.call(copyAndFill, {lanePointers(E, 0, To, 4),
                       lanePointers(E, 1, To == Space::Shared ? Space::Global : Space::Shared, 1),
                       Size, Copied});
  if (E.takeOneOf({"mbarrier::complete_tx::bytes", "bulk_group"}).starts_with("mbarrier"))
    E.call(findBarrierOperation("complete_tx"), {lanePointers(E, 3, Space::Shared, 8), Size});
}

} // namespace

void takeMemoryHints(StepEmitter &E) {
  E.takeAll([](StringRef Word) {
    return Word.starts_with("L1::") || Word.starts_with("L2::") ||
           is_contained({"global", "const", "shared", "local", "param"}, Word.split("::").first) ||
           is_contained({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "mmio",
                         "cta",  "cluster",  "gpu",     "sys",     "nc",      "ca",      "cg",
                         "cs",   "lu",       "cv",      "wb",      "wt",      "noftz"},
                        Word);
  });
}

unsigned takeVectorLength(StepEmitter &E) {
  const StringRef Vector = E.takeOneOf({"v2", "v4", "v8"});
  return Vector.empty() ? 1 : Vector[1] - '0';
}

Value *lanePointers(StepEmitter &E, size_t Index, Space Where, uint64_t Size) {
  return pointerTo(E, E.Current.Sources[Index], Where, Size, true);
}

bool emitMemory(StepEmitter &E) {
  const Step &Each = E.Current;
  if (Each.is("ld", "ldu")) {
    Access(E).load();
  } else if (Each.is("st")) {
    Access(E).store();
  } else if (Each.is("atom", "red")) {
    emitAtomic(E);
  } else if (Each.is("cvta")) {
    emitAddressConversion(E);
  } else if (Each.is("isspacep")) {
    emitSpaceTest(E);
  } else if (Each.is("mbarrier")) {
    emitTransactionBarrier(E);
  } else if (Each.is("cp")) {
    emitCopy(E);
  } else if (Each.is("membar", "fence")) {
    E.takeAll([](StringRef) { return true; });
    // A block runs on one thread.
    E.B.CreateFence(AtomicOrdering::SequentiallyConsistent,
                    Each.has("cta") ? SyncScope::SingleThread : SyncScope::System);
  } else if (Each.is("prefetch", "prefetchu", "applypriority")) {
    E.takeAll([](StringRef) { return true; });
  } else {
    return false;
  }
  return true;
}

} // namespace curepl::cpu
