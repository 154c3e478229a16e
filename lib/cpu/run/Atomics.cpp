// atom, red, and the reductions across a warp, which have the same operations.
#include "cpu/run/LaneFunctions.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringSwitch.h"
#include <atomic>
#include <cmath>

using namespace llvm;

namespace curepl::cpu {
namespace {

// An operation makes the new value of the old one and up to two operands, all as unsigned bits.
template <class Bits> using Operation = Bits (*)(Bits Old, Bits Operand, Bits Other);

template <class Bits, Operation<Bits> Apply> void updateShared(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    Bits &Place = *reinterpret_cast<Bits *>(State.In[0][Lane]);
    State.Out[Lane] = Place;
    Place = Apply(Place, State.In[1][Lane], State.In[2][Lane]);
  });
}

template <class Bits, Operation<Bits> Apply> void updateGlobal(BlockState &State, uint32_t Mask) {
  while (Mask != 0) {
    // Neighbouring lanes with one address take one locked instruction between them.
    const uint64_t Address = State.In[0][std::countr_zero(Mask)];
    const uint32_t Before = Mask;
    while (Mask != 0 && State.In[0][std::countr_zero(Mask)] == Address)
      Mask &= Mask - 1;

    const std::atomic_ref Place(*reinterpret_cast<Bits *>(Address));
    Bits Old = Place.load();
    Bits New = 0;
    do {
      New = Old;
      forEachLane(Before ^ Mask, [&](int Lane) {
        State.Out[Lane] = New;
        New = Apply(New, State.In[1][Lane], State.In[2][Lane]);
      });
    } while (New != Old && !Place.compare_exchange_weak(Old, New));
  }
}

template <class Bits, Operation<Bits> Apply> void reduce(BlockState &State, uint32_t Mask) {
  while (Mask != 0) {
    const uint32_t Members = State.In[1][std::countr_zero(Mask)] | (Mask & -Mask);
    Bits Total = State.In[0][std::countr_zero(Members)];
    forEachLane(Members & (Members - 1),
                [&](int Lane) { Total = Apply(Total, State.In[0][Lane], 0); });
    forEachLane(Members, [&](int Lane) { State.Out[Lane] = Total; });
    Mask &= ~Members;
  }
}

enum class Form : uint8_t { Shared, Global, Warp };

template <class Bits, Operation<Bits> Apply> LaneFunction as(Form Wanted) {
  return Wanted == Form::Shared   ? updateShared<Bits, Apply>
         : Wanted == Form::Global ? updateGlobal<Bits, Apply>
                                  : reduce<Bits, Apply>;
}

template <class Bits> Bits add(Bits Old, Bits Operand, Bits) { return Old + Operand; }
template <class Bits> Bits bitAnd(Bits Old, Bits Operand, Bits) { return Old & Operand; }
template <class Bits> Bits bitOr(Bits Old, Bits Operand, Bits) { return Old | Operand; }
template <class Bits> Bits bitXor(Bits Old, Bits Operand, Bits) { return Old ^ Operand; }
template <class Bits> Bits exchange(Bits, Bits Operand, Bits) { return Operand; }
template <class Bits> Bits compareAndSwap(Bits Old, Bits Expected, Bits New) {
  return Old == Expected ? New : Old;
}
template <class Bits> Bits increment(Bits Old, Bits Limit, Bits) {
  return Old >= Limit ? 0 : Old + 1;
}
template <class Bits> Bits decrement(Bits Old, Bits Limit, Bits) {
  return Old == 0 || Old > Limit ? Limit : Old - 1;
}
template <class Bits, class As> Bits least(Bits Old, Bits Operand, Bits) {
  return std::min<As>(Old, Operand);
}
template <class Bits, class As> Bits greatest(Bits Old, Bits Operand, Bits) {
  return std::max<As>(Old, Operand);
}

/// In global memory, the GPU's adder flushes subnormals.
template <bool Flushes> uint32_t addSingles(uint32_t Old, uint32_t Operand, uint32_t) {
  const auto Flush = [](uint32_t Bits) {
    return Flushes && (Bits & 0x7f800000) == 0 ? Bits & 0x80000000 : Bits;
  };
  const float Sum = bit_cast<float>(Flush(Old)) + bit_cast<float>(Flush(Operand));
  return std::isnan(Sum) ? 0x7fffffff : Flush(bit_cast<uint32_t>(Sum));
}

void addSinglesAnywhere(BlockState &State, uint32_t Mask) {
  uint32_t InShared = 0;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    InShared |= uint32_t{State.isShared(State.In[0][Lane])} << Lane;
  updateShared<uint32_t, addSingles<false>>(State, Mask & InShared);
  updateGlobal<uint32_t, addSingles<true>>(State, Mask & ~InShared);
}

uint64_t addDoubles(uint64_t Old, uint64_t Operand, uint64_t) {
  return bit_cast<uint64_t>(bit_cast<double>(Old) + bit_cast<double>(Operand));
}

template <class Bits, bool IsBrain> Bits addHalves(Bits Old, Bits Operand, Bits) {
  const fltSemantics &Format = IsBrain ? APFloat::BFloat() : APFloat::IEEEhalf();
  uint32_t Result = 0;
  for (unsigned Shift = 0; Shift < 8 * sizeof(Bits); Shift += 16) {
    const APFloat Sum = APFloat(Format, APInt(16, Old >> Shift & 0xffff)) +
                        APFloat(Format, APInt(16, Operand >> Shift & 0xffff));
    Result |= (Sum.isNaN() ? 0x7fff : Sum.bitcastToAPInt().getZExtValue()) << Shift;
  }
  return Result;
}

template <class Bits> LaneFunction findForIntegers(StringRef Name, bool IsSigned, Form Wanted) {
  using Signed = std::make_signed_t<Bits>;
  return StringSwitch<LaneFunction>(Name)
      .Case("add", as<Bits, add>(Wanted))
      .Case("and", as<Bits, bitAnd>(Wanted))
      .Case("or", as<Bits, bitOr>(Wanted))
      .Case("xor", as<Bits, bitXor>(Wanted))
      .Case("exch", as<Bits, exchange>(Wanted))
      .Case("cas", as<Bits, compareAndSwap>(Wanted))
      .Case("inc", as<Bits, increment>(Wanted))
      .Case("dec", as<Bits, decrement>(Wanted))
      .Case("min",
            IsSigned ? as<Bits, least<Bits, Signed>>(Wanted) : as<Bits, least<Bits, Bits>>(Wanted))
      .Case("max", IsSigned ? as<Bits, greatest<Bits, Signed>>(Wanted)
                            : as<Bits, greatest<Bits, Bits>>(Wanted))
      .Default(nullptr);
}

template <class Bits> LaneFunction findForHalves(ptx::Type Type, Form Wanted) {
  return Type.Kind == ptx::Type::BrainFloat ? as<Bits, addHalves<Bits, true>>(Wanted)
                                            : as<Bits, addHalves<Bits, false>>(Wanted);
}

LaneFunction find(StringRef Name, ptx::Type Type, Form Wanted) {
  if (!Type.isFloat()) {
    if (Type.Bits == 16)
      return Name == "cas" ? as<uint16_t, compareAndSwap>(Wanted) : nullptr;
    if (Type.Bits == 32)
      return findForIntegers<uint32_t>(Name, Type.isSigned(), Wanted);
    return Type.Bits == 64 ? findForIntegers<uint64_t>(Name, Type.isSigned(), Wanted) : nullptr;
  }
  if (Name != "add")
    return nullptr;
  if (Type.Bits == 16)
    return Type.Count == 1 ? findForHalves<uint16_t>(Type, Wanted)
                           : findForHalves<uint32_t>(Type, Wanted);
  if (Type == ptx::F64)
    return as<uint64_t, addDoubles>(Wanted);
  return Wanted == Form::Shared ? updateShared<uint32_t, addSingles<false>>
                                : updateGlobal<uint32_t, addSingles<true>>;
}

template <bool All> void match(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    const uint32_t Members = State.In[1][Lane];
    uint32_t Same = 0;
    forEachLane(Members, [&](int Other) {
      Same |= uint32_t{State.In[0][Other] == State.In[0][Lane]} << Other;
    });
    State.Out[Lane] = !All || Same == Members ? Same : 0;
  });
}

} // namespace

LaneFunction findAtomic(StringRef Operation, ptx::Type Type, ptx::Space Where) {
  if (Operation == "add" && Type == ptx::F32 && Where == ptx::Space::Generic)
    return addSinglesAnywhere;
  return find(Operation, Type, Where == ptx::Space::Shared ? Form::Shared : Form::Global);
}

LaneFunction findWarpFunction(StringRef Operation, ptx::Type Type) {
  if (Operation == "any" || Operation == "all")
    return Operation == "all" ? match<true> : match<false>;
  return Type.isFloat() ? nullptr : find(Operation, Type, Form::Warp);
}

} // namespace curepl::cpu
