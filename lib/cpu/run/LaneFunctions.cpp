#include "cpu/run/LaneFunctions.h"

#include "llvm/ADT/StringSwitch.h"
#include <chrono>
#include <cmath>
#include <cstring>

using namespace llvm;

namespace curepl::cpu {
namespace {

template <float (*Function)(float)> void applyToFloats(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    State.Out[Lane] =
        bit_cast<uint32_t>(Function(bit_cast<float>(static_cast<uint32_t>(State.In[0][Lane]))));
  });
}

/// An mbarrier object, whose layout PTX leaves open.
struct TransactionBarrier {
  uint64_t Expected : 20;
  uint64_t Pending : 20;
  int64_t Bytes : 23;
  uint64_t Phase : 1;

  /// Returns the state before it: the phase in the lowest bit, and above that the pending count.
  uint64_t change(uint64_t Arrivals, int64_t MoreBytes) {
    const uint64_t Before = uint64_t{Pending} << 1 | Phase;
    Pending -= Arrivals;
    Bytes += MoreBytes;
    if (Pending == 0 && Bytes == 0) {
      Phase = !Phase;
      Pending = Expected;
    }
    return Before;
  }
};

template <auto Operation> void applyToBarriers(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    State.Out[Lane] = Operation(*reinterpret_cast<TransactionBarrier *>(State.In[0][Lane]),
                                static_cast<uint32_t>(State.In[1][Lane]));
  });
}

} // namespace

LaneFunction findTranscendental(StringRef Opcode) {
  return StringSwitch<LaneFunction>(Opcode)
      .Case("sin", applyToFloats<sinf>)
      .Case("cos", applyToFloats<cosf>)
      .Case("lg2", applyToFloats<log2f>)
      .Case("tanh", applyToFloats<tanhf>)
      .Default(nullptr);
}

LaneFunction findBarrierOperation(StringRef Operation) {
  using Barrier = TransactionBarrier;
  return StringSwitch<LaneFunction>(Operation)
      .Cases({"init", "inval"}, applyToBarriers<[](Barrier &Self, uint32_t Count) {
               return (Self = {Count, Count}).Phase;
             }>)
      .Case("arrive",
            applyToBarriers<[](Barrier &Self, uint32_t Count) { return Self.change(Count, 0); }>)
      .Case("arrive_drop", applyToBarriers<[](Barrier &Self, uint32_t Count) {
              Self.Expected -= Count;
              return Self.change(Count, 0);
            }>)
      .Case("arrive_expect_tx",
            applyToBarriers<[](Barrier &Self, int64_t Bytes) { return Self.change(1, Bytes); }>)
      .Case("arrive_drop_expect_tx", applyToBarriers<[](Barrier &Self, int64_t Bytes) {
              --Self.Expected;
              return Self.change(1, Bytes);
            }>)
      .Case("expect_tx",
            applyToBarriers<[](Barrier &Self, int64_t Bytes) { return Self.change(0, Bytes); }>)
      .Case("complete_tx",
            applyToBarriers<[](Barrier &Self, int64_t Bytes) { return Self.change(0, -Bytes); }>)
      .Cases(
          {"test_wait", "try_wait", "test_parity"},
          applyToBarriers<[](Barrier &Self, uint32_t Phase) { return Self.Phase != (Phase & 1); }>)
      .Default(nullptr);
}

void findNthSetBit(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    const auto Offset = static_cast<int32_t>(State.In[2][Lane]);
    int64_t Wanted = std::max<int64_t>(1, std::abs(int64_t{Offset}));
    State.Out[Lane] = UINT32_MAX;
    for (uint64_t Bit = State.In[1][Lane]; Bit < 32 && Wanted > 0; Bit += Offset > 0   ? 1
                                                                          : Offset < 0 ? -1
                                                                                       : 32)
      if ((State.In[0][Lane] >> Bit & 1) != 0 && --Wanted == 0)
        State.Out[Lane] = Bit;
  });
}

/// The device's clock runs at 1 GHz.
void readClock(BlockState &State, uint32_t) {
  State.Out.fill(std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1));
}

void copyAndFill(BlockState &State, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) {
    char *To = reinterpret_cast<char *>(State.In[0][Lane]);
    const uint64_t Copied = std::min(State.In[2][Lane], State.In[3][Lane]);
    std::memcpy(To, reinterpret_cast<const char *>(State.In[1][Lane]), Copied);
    std::memset(To + Copied, 0, State.In[2][Lane] - Copied);
  });
}

} // namespace curepl::cpu
