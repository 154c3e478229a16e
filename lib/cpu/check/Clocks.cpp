#include "cpu/check/Clocks.h"

#include "cpu/run/LaneFunctions.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

using namespace llvm;

namespace curepl::cpu {
namespace {

template <class Times> void raise(Times &Into, const Times &Other) {
  for (size_t Index = 0; Index < Into.size(); ++Index)
    Into[Index] = std::max(Into[Index], Other[Index]);
}

/// It has no early exit, so that it becomes vector code.
bool isCoveredBy(const std::vector<uint32_t> &Times, const std::vector<uint32_t> &Other) {
  unsigned Later = 0;
  for (size_t Index = 0; Index < Times.size(); ++Index)
    Later |= Times[Index] > Other[Index];
  return Later == 0;
}

} // namespace

Clocks::Clocks(unsigned Threads)
    : WarpTimes(divideCeil(Threads, WarpSize)), LaneTimes(WarpTimes.size() * WarpSize),
      FenceTimes(Threads), Acquired(LaneTimes.size()) {}

void Clocks::startBlock() {
  Now = 0;
  std::ranges::fill(WarpTimes, 0);
  std::ranges::fill(FenceTimes, 0);
  if (std::exchange(HasLaneTimes, false))
    std::ranges::fill(LaneTimes, PerLane<uint32_t>{});
  joinBlock();
}

void Clocks::joinBlock() {
  BlockTime = ++Now;
  if (!std::exchange(HasReleases, false))
    return;
  std::ranges::fill(Acquired, nullptr);
  Objects.fill(nullptr);
}

void Clocks::include(Clock &Into, const Clock &Other) {
  if (!Other || Into == Other)
    return;
  if (!Into || isCoveredBy(*Into, *Other)) {
    Into = Other;
    return;
  }
  if (Into.use_count() > 1)
    Into = std::make_shared<std::vector<uint32_t>>(*Into);
  raise(*Into, *Other);
}

void Clocks::joinLanes(unsigned FirstThread, uint32_t Members) {
  ++Now;
  if (HasReleases) {
    Clock Joined;
    forEachLane(Members, [&](int Lane) { include(Joined, Acquired[FirstThread + Lane]); });
    forEachLane(Members, [&](int Lane) { Acquired[FirstThread + Lane] = Joined; });
  }
  if (Members == UINT32_MAX) {
    WarpTimes[FirstThread / WarpSize] = Now;
    return;
  }
  HasLaneTimes = true;
  PerLane<uint32_t> Joined{};
  forEachLane(Members, [&](int Lane) {
    raise(Joined, LaneTimes[FirstThread + Lane]);
    Joined[Lane] = Now;
  });
  forEachLane(Members, [&](int Lane) { LaneTimes[FirstThread + Lane] = Joined; });
}

void Clocks::release(unsigned Thread, uint64_t Object) {
  HasReleases = true;
  Clock &Released = clockOf(Object);
  include(Released, Acquired[Thread]);
  if (Released.use_count() != 1)
    Released = std::make_shared<std::vector<uint32_t>>(
        Released ? *Released : std::vector<uint32_t>(Acquired.size()));
  uint32_t *Warp = &(*Released)[alignDown(Thread, WarpSize)];
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Warp[Lane] = std::max(Warp[Lane], knownInWarp(Thread, Lane));
  (*Released)[Thread] = ++Now;
}

void Clocks::acquire(unsigned Thread, uint64_t Object) {
  include(Acquired[Thread], clockOf(Object));
}

} // namespace curepl::cpu
