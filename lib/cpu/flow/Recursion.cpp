#include "cpu/flow/Recursion.h"

#include "cpu/flow/Liveness.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

constexpr uint64_t SlotSize = 16;

/// A predicate has no form in memory, so it goes through a word.
void keepAcrossCall(Program &Code, unsigned Register, Source Slot, Block &Before, Block &After) {
  const unsigned Bits = Code.RegisterBits[Register];
  const unsigned Stored = Bits == 1 ? Code.addRegister(32) : Register;
  const ptx::Type Type{ptx::Type::Unsigned, Code.RegisterBits[Stored]};
  if (Bits == 1)
    Before.Steps.push_back(makeStep("selp", Type, Stored, {{.Value = 1}, {}, {Register}}));
  Before.Steps.push_back(makeStep("st", Type, {}, {Slot, {Stored}}, {"local"}));
  After.Steps.push_back(makeStep("ld", Type, Stored, Slot, {"local"}));
  if (Bits == 1)
    After.Steps.push_back(makeStep("setp", Type, Register, {{Stored}, {}}, {"ne"}));
}

} // namespace

void lowerRecursion(Program &Code, ArrayRef<RecursiveCall> Calls, unsigned Frame,
                    uint64_t StackSize) {
  if (Calls.empty())
    return;
  const std::vector<RegisterSet> LiveIn = findLiveIn(Code);
  const uint64_t Variables = Code.LocalSize;
  uint64_t LargestFrame = 0;

  for (const RecursiveCall &Call : Calls) {
    Block Before;
    Block After{.Successors = Code.Blocks[Call.Site].Successors};
    std::vector<unsigned> Kept;
    for (const unsigned Register : LiveIn[Call.Site])
      if (Register >= Call.FirstRegister)
        Kept.push_back(Register);
    const auto FrameSize =
        static_cast<int64_t>(alignTo(Variables + SlotSize * Kept.size(), Code.LocalAlignment));
    LargestFrame = std::max<uint64_t>(LargestFrame, FrameSize);

    After.Steps.push_back(makeStep("mov", ptx::U64, Frame, {{Frame, -FrameSize}}));
    for (const auto &[Index, Register] : enumerate(Kept))
      keepAcrossCall(Code, Register,
                     {.Register = Frame,
                      .Value = static_cast<int64_t>(Variables + SlotSize * Index),
                      .IsAddress = true},
                     Before, After);
    for (const auto &[Register, Address] : Call.Arguments)
      Before.Steps.push_back(makeStep("mov", ptx::U64, Register, Address));
    Block &Return = Code.Blocks[Call.Return];
    Before.Steps.push_back(makeStep("mov", ptx::U32, Return.Last.Sources[0].Register,
                                    {{.Value = static_cast<int64_t>(Return.Successors.size())}}));
    Before.Steps.push_back(makeStep("mov", ptx::U64, Frame, {{Frame, FrameSize}}));

    const unsigned Bottom = Code.addRegister(64);
    const unsigned Used = Code.addRegister(64);
    Before.Steps.push_back(makeStep("special", ptx::U64, Bottom, {}, {"frame"}));
    Before.Steps.push_back(makeStep("sub", ptx::U64, Used, {{Frame}, {Bottom}}));
    Before.Steps.push_back(makeStep("extern", ptx::U64, {},
                                    {{Used}, {.Value = static_cast<int64_t>(StackSize)}},
                                    {"checkStack"}));

    Before.Successors = {Call.Entry};
    Return.Successors.push_back(Code.Blocks.size());
    Code.Blocks[Call.Site] = std::move(Before);
    Code.Blocks.push_back(std::move(After));
  }
  Code.LocalSize = alignTo(StackSize + LargestFrame, Code.LocalAlignment);
}

} // namespace curepl::cpu
