// Loads, stores, atomics and fences.
#include "cpu/emit/StepEmitter.h"
#include "cpu/run/LaneFunctions.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using ptx::Space;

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
    IsWhole = (Count > 1 || Bytes > 8) && Bytes * Count <= 16 && isSeenByOthers(E.Current);
    IsContiguous =
        !IsWhole && Lanes.Kind == Pattern::Linear && Lanes.Stride == Bytes * Count && Count <= 4;
    Pointer = pointerTo(E, Address, spaceOf(E.Current), Bytes * Count, !IsSingle && !IsContiguous);
    if (IsContiguous && spaceOf(E.Current) == Space::Global)
      prefetch();
  }

  void load() {
    if (isSeenByOthers(E.Current))
      keepOrder();
    IsWhole ? loadWhole() : loadElements();
    if (E.Current.has("acquire"))
      keepOrder();
  }

  void store() {
    if (E.Current.has("release"))
      keepOrder();
    SmallVector<Value *> Elements;
    for (unsigned Index = 0; Index < Count; ++Index)
      Elements.push_back(stored(Index));
    IsWhole ? storeWhole(Elements) : storeElements(Elements);
  }

private:
  /// x86 keeps the order of accesses well enough, and this makes LLVM keep it.
  void keepOrder() {
    B.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  }

  void loadElements() {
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

  void storeElements(ArrayRef<Value *> Elements) {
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

  unsigned width() const { return E.Kernel.Facts.Launch.Width; }
  Value *element(size_t Index) { return B.CreatePtrAdd(Pointer, B.getInt64(Index * Bytes)); }
  Value *wideMask() {
    return Count == 1
               ? E.activeLanes()
               : B.CreateShuffleVector(E.activeLanes(), createReplicatedMask(Count, width()));
  }

  /// One address for each lane, or one for all. An idle lane gets a scratch slot.
  SmallVector<Value *> wholeAddresses() {
    if (IsSingle)
      return {Pointer};
    Value *Scratch = E.Kernel.Values.addSlot(wholeType());
    Value *All = B.CreateSelect(E.activeLanes(), Pointer, B.CreateVectorSplat(width(), Scratch));
    SmallVector<Value *> Addresses;
    for (unsigned Lane = 0; Lane < width(); ++Lane)
      Addresses.push_back(B.CreateExtractElement(All, Lane));
    return Addresses;
  }
  Type *elementsType() { return FixedVectorType::get(B.getIntNTy(8 * Bytes), Count); }
  Type *wholeType() {
    return Bytes * Count == 16 ? FixedVectorType::get(B.getInt64Ty(), 2)
                               : static_cast<Type *>(B.getIntNTy(8 * Bytes * Count));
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
    Value *Bits = bitsOf(Reader, Reader.read(From, E.type()));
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
  const LaneFunction Function = findAtomic(Operation, E.type(), Where);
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

} // namespace

void takeMemoryHints(StepEmitter &E) {
  E.takeAll([](StringRef Word) {
    return Word.starts_with("L1::") || Word.starts_with("L2::") ||
           spaceNamed(Word) != Space::Generic ||
           is_contained({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "mmio",
                         "cta",  "cluster",  "gpu",     "sys",     "nc",      "ca",      "cg",
                         "cs",   "lu",       "cv",      "wb",      "wt",      "noftz"},
                        Word);
  });
}

unsigned takeVectorLength(StepEmitter &E) {
  E.takeOneOf({"v2", "v4", "v8"});
  return countAfter('v', E.Current);
}

bool emitMemory(StepEmitter &E) {
  const Step &Each = E.Current;
  if (Each.is("ld", "ldu")) {
    Access(E).load();
  } else if (Each.is("st")) {
    Access(E).store();
  } else if (Each.is("atom", "red")) {
    emitAtomic(E);
  } else if (Each.is("membar", "fence")) {
    E.takeAll([](StringRef) { return true; });
    // A block runs on one thread.
    E.B.CreateFence(AtomicOrdering::SequentiallyConsistent,
                    Each.has("cta") ? SyncScope::SingleThread : SyncScope::System);
  } else if (Each.is("prefetch", "prefetchu", "applypriority", "discard", "createpolicy")) {
    E.takeAll([](StringRef) { return true; });
    if (Each.is("createpolicy"))
      E.write(0, Constant::getNullValue(E.integers(64)));
  } else {
    return false;
  }
  return true;
}

} // namespace curepl::cpu
