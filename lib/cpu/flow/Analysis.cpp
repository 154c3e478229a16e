#include "cpu/flow/Analysis.h"

#include <cmath>

using namespace llvm;

namespace curepl::cpu {

using Ending = Block::Ending;

bool isSingleArithmetic(const Step &Each) {
  return Each.is("add", "sub", "mul", "fma", "mad", "div", "sqrt", "rsqrt", "rcp", "min", "max",
                 "neg", "abs", "ex2", "lg2", "sin", "cos", "tanh") &&
         Each.Types[0] == ptx::F32;
}

Analysis::Analysis(const Program &Code, const Variant &Launch)
    : Code(Code), Launch(Launch), LiveIn(findLiveIn(Code)), Registers(Code.RegisterBits.size()),
      Waiting(Code.Blocks.size()), NeededByWaiting(Code.Blocks.size()), Parks(Code.Blocks.size()),
      HoldsRawNaN(Registers.size(), true), NeedsExact(Registers.size()) {
  for (bool Changed = true; Changed;) {
    Changed = updatePatterns();
    Changed |= updateWaiting();
  }
  findParks();
  findExactUses();
  findRawNaNs();
}

bool Analysis::updatePatterns() {
  bool Changed = false;
  for (size_t Index = 0; Index < Code.Blocks.size(); ++Index) {
    const auto Write = [&](unsigned Register, const Pattern &Value) {
      const Pattern Joined = NeededByWaiting[Index].test(Register)
                                 ? Pattern{Pattern::Varying}
                                 : Registers[Register].join(Value);
      Changed |= std::exchange(Registers[Register], Joined) != Joined;
    };
    const Block &Current = Code.Blocks[Index];
    for (const Step &Each : Current.Steps) {
      const Pattern Result =
          Each.Guard && !isUniform(*Each.Guard) ? Pattern{Pattern::Varying} : patternOf(Each);
      for (const unsigned Register : Each.Results)
        Write(Register, Result);
    }
    // Of what a barrier gives back, only an exchanged value differs between lanes.
    for (const auto &[Position, Register] : enumerate(Current.Last.Results))
      Write(Register, {Position == 0 ? Pattern::Linear : Pattern::Varying});
  }
  return Changed;
}

bool Analysis::updateWaiting() {
  bool Changed = false;
  // Lanes are in some of these blocks, and surely in one no later than `Latest`.
  const auto RunEarliest = [&](const std::set<unsigned> &Occupied, unsigned Latest) {
    for (auto Next = Occupied.begin();
         Next != Occupied.end() && *Next <= Latest && *Next != ExitBlock; ++Next)
      for (const unsigned Later : make_range(std::next(Next), Occupied.end()))
        if (Later != ExitBlock && Waiting[*Next].insert(Later).second) {
          NeededByWaiting[*Next] |= LiveIn[Later];
          Changed = true;
        }
  };

  for (const auto &[Index, Each] : enumerate(Code.Blocks)) {
    std::set<unsigned> Occupied = Waiting[Index];
    if (Each.mayPark())
      RunEarliest(Occupied, ExitBlock);
    if (Each.End == Ending::Barrier)
      continue;
    if (is_contained({Ending::Branch, Ending::Switch}, Each.End) &&
        !isUniform(Each.Last.Sources[0])) {
      Occupied.insert(Each.Successors.begin(), Each.Successors.end());
      RunEarliest(Occupied, *max_element(Each.Successors));
      continue;
    }
    for (const unsigned Next : Each.Successors) {
      std::set<unsigned> WithNext = Occupied;
      WithNext.insert(Next);
      RunEarliest(WithNext, Next);
    }
  }
  return Changed;
}

/// A WarpSync has nobody to wait for unless lanes are in another block, or were parked apart
/// before.
void Analysis::findParks() {
  BitVector MayBeSplit(Code.Blocks.size());
  SmallVector<unsigned> Reached;
  const auto Reach = [&](unsigned Index) {
    if (Index != ExitBlock && !MayBeSplit.test(Index)) {
      MayBeSplit.set(Index);
      Reached.push_back(Index);
    }
  };
  for (const auto &[Index, Each] : enumerate(Code.Blocks))
    if (Each.mayPark() && !Waiting[Index].empty()) {
      Reach(Index);
      for_each(Waiting[Index], Reach);
    }
  while (!Reached.empty())
    for_each(Code.Blocks[Reached.pop_back_val()].Successors, Reach);

  for (const auto &[Index, Each] : enumerate(Code.Blocks))
    Parks[Index] = Each.mayPark() && (Each.End != Ending::WarpSync || MayBeSplit.test(Index));
}

void Analysis::findExactUses() {
  for (size_t Before = ~size_t{0}; std::exchange(Before, NeedsExact.count()) != NeedsExact.count();)
    forEachStep(Code, [this](const Step &Each) {
      const bool OnlyMakesBase = Each.Results.size() == 1 && isPure(Each) && [&] {
        const Pattern Result = patternOf(Each);
        return Result.Kind == Pattern::Linear && (Result.Exact || !hasVector(Each.Results[0]));
      }();
      for (const Source &Used : Each.Sources)
        if (!Used.isConstant() && !Used.IsAddress && !OnlyMakesBase &&
            !Registers[Used.Register].Exact)
          NeedsExact.set(Used.Register);
    });
}

void Analysis::findRawNaNs() {
  const auto KeepsRaw = [this](const Source &Copied) {
    return Copied.isConstant() ? !std::isnan(bit_cast<float>(static_cast<uint32_t>(Copied.Value)))
                               : HoldsRawNaN.test(Copied.Register) && Copied.Value == 0;
  };
  const auto CopiesRaw = [&](const Step &Each) {
    return Each.is("mov") && Each.Results.size() == 1 && Each.Sources.size() == 1 &&
           Each.Types[0].totalBits() == 32 && Each.Sources[0].Literal != ptx::Operand::Float64 &&
           KeepsRaw(Each.Sources[0]);
  };
  for (size_t Before = 0; std::exchange(Before, HoldsRawNaN.count()) != HoldsRawNaN.count();)
    forEachStep(Code, [&](const Step &Each) {
      if (!isSingleArithmetic(Each) && !CopiesRaw(Each))
        for (const unsigned Register : Each.Results)
          HoldsRawNaN.reset(Register);
    });
}

} // namespace curepl::cpu
