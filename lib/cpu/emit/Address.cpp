// State spaces, and the way from a kernel's addresses to the host's.
//
// A generic, global, constant, local or parameter address is a host address; a shared one is an
// offset. A bad address is not branched on: it is replaced by one in the first pages, and the
// access faults.
#include "cpu/emit/StepEmitter.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

using ptx::Space;

/// Added to a bad address's stand-in, this still lands in the same page.
constexpr int64_t MaxLateOffset = 2048;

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

void emitAddressConversion(StepEmitter &E) {
  const bool FromGeneric = E.take("to");
  Value *Address = E.read(0);
  if (spaceOf(E.Current) == Space::Shared) {
    Value *Start = E.B.CreateTrunc(
        E.inAllLanes(E.Kernel.stateAddress(offsetof(BlockState, Shared))), Address->getType());
    Address = FromGeneric ? E.B.CreateSub(Address, Start) : E.B.CreateAdd(Address, Start);
  }
  E.write(0, Address);
}

Value *isInSpace(StepEmitter &E, Space Tested) {
  IRBuilder<> &B = E.B;
  const KernelContext &Kernel = E.Kernel;
  const auto IsWithin = [&](Value *Start, Value *Size) {
    return B.CreateICmpULT(B.CreateSub(E.read(0, ptx::U64), E.inAllLanes(Start)),
                           E.inAllLanes(Size));
  };
  switch (Tested) {
  case Space::Shared:
    return IsWithin(Kernel.stateAddress(offsetof(BlockState, Shared)), B.getInt64(SharedReach));
  case Space::Local:
    return IsWithin(Kernel.stateAddress(offsetof(BlockState, Local)),
                    Kernel.stateAddress(offsetof(BlockState, LocalSize)));
  case Space::Parameter:
    return IsWithin(Kernel.stateAddress(offsetof(BlockState, Parameters)),
                    B.getInt64(Kernel.Facts.Code.ParametersSize));
  case Space::Constant: {
    Value *Found = ConstantInt::getFalse(E.integers(1));
    for (const auto &[Start, Size] : Kernel.Facts.Code.Constants)
      Found = B.CreateOr(IsWithin(B.getInt64(Start), B.getInt64(Size)), Found);
    return Found;
  }
  default:
    // A kernel's parameters are part of global memory.
    return B.CreateNot(B.CreateOr(
        {isInSpace(E, Space::Shared), isInSpace(E, Space::Local), isInSpace(E, Space::Constant)}));
  }
}

} // namespace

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

Value *lanePointers(StepEmitter &E, size_t Index, Space Where, uint64_t Size) {
  return pointerTo(E, E.Current.Sources[Index], Where, Size, true);
}

bool emitAddress(StepEmitter &E) {
  if (!E.Current.is("cvta", "isspacep"))
    return false;
  takeMemoryHints(E);
  if (E.Current.is("cvta"))
    emitAddressConversion(E);
  else
    E.write(0, isInSpace(E, spaceOf(E.Current)));
  return true;
}

} // namespace curepl::cpu
