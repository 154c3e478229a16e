// What the code for one step is written with. The same code serves for scalars and for vectors: a
// step whose result is linear in the lane is simply emitted on the bases of its sources.
#pragma once

#include "cpu/emit/Registers.h"

namespace curepl::cpu {

/// The kernel that is being emitted.
struct KernelContext {
  const Analysis &Facts;
  const AddressWindow &Window;
  llvm::IRBuilder<> &Builder;
  Registers &Values;
  /// The function's arguments.
  llvm::Value *State;
  llvm::Value *Self;
  bool HasAvx512;
  /// Of the current block: its number, and its lanes as an integer.
  unsigned BlockIndex = 0;
  llvm::Value *Mask = nullptr;
  /// What every RecordCall uses, once there is one.
  llvm::AllocaInst *CallRecord = nullptr;

  llvm::Value *field(llvm::Value *Record, size_t Offset) const {
    return Builder.CreatePtrAdd(Record, Builder.getInt64(Offset));
  }
  /// Reads a member that does not change while the kernel's function runs.
  llvm::Value *readFixed(llvm::Type *Type, llvm::Value *Record, size_t Offset) const;
  llvm::Value *stateAddress(size_t Offset) const {
    return readFixed(Builder.getInt64Ty(), State, Offset);
  }
  /// The value in the first active lane. A scalar comes back as it is.
  llvm::Value *ofFirstLane(llvm::Value *Values) const;
};

class StepEmitter {
public:
  StepEmitter(KernelContext &Kernel, const Step &Current, bool IsScalar);

  /// Emits the step and writes its results. False if the CPU device does not implement it.
  static bool emit(KernelContext &Kernel, const Step &Current);

  /// Each modifier must be taken, or the step is refused.
  bool take(llvm::StringRef Modifier);
  /// The one that was there, or nothing.
  llvm::StringRef takeOneOf(std::initializer_list<llvm::StringRef> Modifiers);
  void takeAll(llvm::function_ref<bool(llvm::StringRef)> IsHarmless);
  void refuse() { Refused = true; }

  ptx::Type type(size_t Index = 0) const { return Current.Types[Index]; }
  /// A vector of the type, or for a scalar step the type itself.
  llvm::Type *lanesOf(llvm::Type *Element) const;
  llvm::Type *integers(unsigned Bits) const { return lanesOf(B.getIntNTy(Bits)); }
  llvm::Value *inAllLanes(llvm::Value *Scalar) const;
  /// The active lanes, as a vector of i1.
  llvm::Value *activeLanes() const;

  /// f32 and f64 come as floats, and all else as integers.
  llvm::Value *read(const Source &From, ptx::Type Type);
  llvm::Value *read(size_t Index, ptx::Type Type) { return read(Current.Sources[Index], Type); }
  llvm::Value *read(size_t Index) { return read(Index, type()); }
  /// A wider register gets the value extended.
  void write(size_t Index, llvm::Value *Value, bool IsSigned = false);
  /// Puts the written results in their registers.
  void commit(int64_t Stride);

  /// Passes the values in BlockState::In.
  void call(LaneFunction Function, llvm::ArrayRef<llvm::Value *> Arguments);
  /// The first is in BlockState::Out, and any other in its place in BlockState::In.
  llvm::Value *callResult(unsigned Bits, size_t Index = 0);
  /// Calls the function at an address with a record and the mask.
  void call(uint64_t Function, llvm::Value *Record);

  KernelContext &Kernel;
  llvm::IRBuilder<> &B;
  const Step &Current;
  const bool IsScalar;

private:
  bool run();
  bool passesRawNaN() const;
  llvm::Value *literal(const Source &From, ptx::Type Type) const;

  llvm::SmallVector<llvm::StringRef, 4> Untaken;
  bool Refused = false;
  /// The lane at which a scalar step reads its sources.
  unsigned Anchor = 0;
  /// A scalar result also gives the vector.
  bool SpreadsResults = true;
  llvm::SmallVector<std::pair<unsigned, llvm::Value *>, 2> Written;
};

/// A constant of the same type as `Like`.
llvm::Constant *integerLike(const llvm::Value *Like, int64_t Value);
llvm::Constant *floatLike(const llvm::Value *Like, double Value);

llvm::Value *bitsOf(StepEmitter &E, llvm::Value *Number);
/// Takes and gives the bits of an f32.
llvm::Value *withCanonicalNaN(llvm::IRBuilder<> &B, llvm::Value *Bits);

/// Extends some bits of an i32 to all of it.
llvm::Value *extractBits(StepEmitter &E, llvm::Value *Word, unsigned First, unsigned Count,
                         bool IsSigned);
/// For "and", "or" or "xor".
llvm::Instruction::BinaryOps logicNamed(llvm::StringRef Name);
/// Takes `.eq`, `.lt` or the like.
llvm::CmpInst::Predicate takeIntegerRelation(StepEmitter &E, bool IsSigned);

/// Takes state spaces, hints about caches, and the ordering that x86 gives anyway.
void takeMemoryHints(StepEmitter &E);
/// Takes `.v2`, `.v4` or `.v8`; one if there is none.
unsigned takeVectorLength(StepEmitter &E);
/// The host's address for an access of `Size` bytes: the first lane's, or a vector of them.
llvm::Value *pointerTo(StepEmitter &E, Source Address, ptx::Space Where, uint64_t Size,
                       bool AsVector);
/// The same in each lane, for one of the step's sources.
llvm::Value *lanePointers(StepEmitter &E, size_t Index, ptx::Space Where, uint64_t Size);

/// Each family returns false if the opcode is not its own.
bool emitInteger(StepEmitter &E);
bool emitBits(StepEmitter &E);
bool emitVideo(StepEmitter &E);
bool emitFloating(StepEmitter &E);
bool emitComparison(StepEmitter &E);
bool emitConversion(StepEmitter &E);
bool emitAddress(StepEmitter &E);
bool emitMemory(StepEmitter &E);
bool emitAsyncCopy(StepEmitter &E);
bool emitTexture(StepEmitter &E);
bool emitMatrix(StepEmitter &E);
bool emitWarp(StepEmitter &E);
bool emitSpecial(StepEmitter &E);

} // namespace curepl::cpu
