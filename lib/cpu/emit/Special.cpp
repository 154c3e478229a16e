// Special registers, the driver's functions, and the rest that is about the machine.
#include "cpu/check/BlockChecker.h"
#include "cpu/emit/StepEmitter.h"
#include "cpu/run/LaneFunctions.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

Value *stateWord(StepEmitter &E, size_t Offset) {
  return E.Kernel.readFixed(E.B.getInt32Ty(), E.Kernel.State, Offset);
}

/// threadIdx by axis, then the thread's number; each for the first lane.
Value *threadWord(StepEmitter &E, size_t Index) {
  return E.Kernel.readFixed(E.B.getInt32Ty(), E.Kernel.Self,
                            offsetof(Fragment, Thread) + Index * sizeof(uint32_t));
}

/// A grid has no clusters, so each block is a cluster of one.
Value *readAxis(StepEmitter &E, StringRef Name, size_t Axis) {
  IRBuilder<> &B = E.B;
  if (Name == "%tid" && E.IsScalar)
    return threadWord(E, Axis);
  if (Name == "%tid") {
    Value *Table = E.Kernel.readFixed(B.getPtrTy(), E.Kernel.State,
                                      offsetof(BlockState, ThreadIndices) + Axis * sizeof(void *));
    return B.CreateAlignedLoad(E.integers(32), B.CreateGEP(B.getInt32Ty(), Table, threadWord(E, 3)),
                               Align(4));
  }
  if (Name == "%cluster_ctaid" || Name == "%cluster_nctaid")
    return B.getInt32(Name == "%cluster_nctaid");
  const size_t Offset = StringSwitch<size_t>(Name)
                            .Case("%ntid", offsetof(BlockState, BlockSize))
                            .Cases({"%ctaid", "%clusterid"}, offsetof(BlockState, BlockIndex))
                            .Cases({"%nctaid", "%nclusterid"}, offsetof(BlockState, GridSize))
                            .Default(0);
  return Offset ? stateWord(E, Offset + Axis * sizeof(uint32_t)) : nullptr;
}

Value *readLaneMask(StepEmitter &E, StringRef Relation) {
  SmallVector<uint32_t> Masks;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    const uint32_t Own = 1U << Lane;
    Masks.push_back((Relation.contains('e') ? Own : 0) | (Relation[0] == 'l' ? Own - 1 : 0) |
                    (Relation[0] == 'g' ? ~(Own - 1) - Own : 0));
  }
  return ConstantDataVector::get(E.B.getContext(), Masks);
}

Value *readSpecial(StepEmitter &E, StringRef Name) {
  IRBuilder<> &B = E.B;
  const Program &Code = E.Kernel.Facts.Code;
  if (const auto [Vector, Axis] = Name.split('.'); !Axis.empty())
    return is_contained({"x", "y", "z"}, Axis) ? readAxis(E, Vector, Axis[0] - 'x') : nullptr;
  if (Name.consume_front("%lanemask_"))
    return readLaneMask(E, Name);
  if (Name == "parameters")
    return E.Kernel.stateAddress(offsetof(BlockState, Parameters));
  if (Name == "frame")
    return B.CreateAdd(
        E.Kernel.stateAddress(offsetof(BlockState, Local)),
        B.CreateMul(B.CreateZExt(threadWord(E, 3), B.getInt64Ty()), B.getInt64(Code.LocalSize)));
  if (Name == "dynamicShared")
    return B.getInt64(Code.SharedVariables.back().Address);
  if (Name == "%warpid")
    return B.CreateUDiv(threadWord(E, 3), B.getInt32(WarpSize));
  if (is_contained({"%clock", "%clock64", "%globaltimer", "%globaltimer_lo"}, Name)) {
    E.call(readClock, {});
    return E.callResult(64);
  }
  if (const size_t Offset =
          StringSwitch<size_t>(Name)
              .Case("%smid", offsetof(BlockState, Processor))
              .Case("%nsmid", offsetof(BlockState, ProcessorCount))
              .Case("%dynamic_smem_size", offsetof(BlockState, DynamicSharedSize))
              .Case("%envreg2", offsetof(BlockState, Workspace))
              .Case("%envreg1", offsetof(BlockState, Workspace) + sizeof(uint32_t))
              .Default(0))
    return stateWord(E, Offset);
  return StringSwitch<Value *>(Name)
      .Cases({"%laneid", "%cluster_ctarank"}, B.getInt32(0))
      .Case("%cluster_nctarank", B.getInt32(1))
      .Case("%nwarpid", B.getInt32(MaxBlockSize / WarpSize))
      .Default(nullptr);
}

} // namespace

bool emitSpecial(StepEmitter &E) {
  const Step &Each = E.Current;
  if (Each.is("special") && E.take(Each.Modifiers[0])) {
    Value *Read = readSpecial(E, Each.Modifiers[0]);
    if (Read)
      E.write(0, Read);
    return Read != nullptr;
  }
  if (Each.is("extern", "check", "trap", "brkpt")) {
    const StringRef Name = Each.is("trap", "brkpt") ? "trap" : E.takeOneOf({Each.Modifiers[0]});
    const LaneFunction Function =
        Each.is("check") ? BlockChecker::findFunction(Name) : findDriverFunction(Name);
    if (!Function)
      return false;
    SmallVector<Value *> Arguments;
    for (const Source &Argument : Each.Sources)
      Arguments.push_back(E.read(Argument, ptx::U64));
    E.call(Function, Arguments);
    for (size_t Index = 0; Index < Each.Results.size(); ++Index)
      E.write(Index, E.callResult(64, Index));
    return true;
  }
  // Sleeping for no time is allowed, and a launch never overlaps the one that it depends on.
  E.takeOneOf({"wait", "launch_dependents"});
  return Each.is("nanosleep", "griddepcontrol", "pmevent");
}

} // namespace curepl::cpu
