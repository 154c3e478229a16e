// Which accesses of a block's threads happen before which.
//
// Time is one counter for the block, and goes up at each synchronisation. A thread knows, for each
// other thread, a time before which all that thread's accesses are ordered before its own. That is
// kept by block, by warp and by lane, so the usual barriers never touch a whole vector clock.
#pragma once

#include "cpu/run/Abi.h"
#include <memory>

namespace curepl::cpu {

class Clocks {
public:
  /// Later than every access, so that even its own thread is not ordered after it.
  static constexpr uint32_t Pending = UINT32_MAX;

  explicit Clocks(unsigned Threads);
  void startBlock();

  uint32_t now() const { return Now; }
  bool isBeforeAll(uint32_t Time) const { return Time < BlockTime; }
  /// Whether what `Earlier` did at that time happens before what `Thread` does now.
  bool isBefore(uint32_t Time, unsigned Earlier, unsigned Thread) const {
    if (isBeforeAll(Time) || (Earlier == Thread && Time != Pending))
      return true;
    if (Earlier / WarpSize == Thread / WarpSize && Time < knownInWarp(Thread, Earlier % WarpSize))
      return true;
    return Acquired[Thread] && Time < (*Acquired[Thread])[Earlier];
  }

  void joinBlock();
  void joinLanes(unsigned FirstThread, uint32_t Members);

  void fence(unsigned Thread) { FenceTimes[Thread] = Now; }
  /// An earlier fence has nothing left to order.
  bool hasFencedSinceBarrier(unsigned Thread) const { return !isBeforeAll(FenceTimes[Thread]); }

  /// An object is an address or a barrier's number. Some share a clock, which only adds order.
  void release(unsigned Thread, uint64_t Object);
  void acquire(unsigned Thread, uint64_t Object);

private:
  /// By thread. It is copied before a change if it has several owners.
  using Clock = std::shared_ptr<std::vector<uint32_t>>;

  static void include(Clock &Into, const Clock &Other);
  uint32_t knownInWarp(unsigned Thread, unsigned Lane) const {
    return std::max(WarpTimes[Thread / WarpSize], LaneTimes[Thread][Lane]);
  }
  Clock &clockOf(uint64_t Object) { return Objects[Object % Objects.size()]; }

  uint32_t Now = 0;
  uint32_t BlockTime = 0;
  std::vector<uint32_t> WarpTimes;
  std::vector<PerLane<uint32_t>> LaneTimes;
  std::vector<uint32_t> FenceTimes;
  std::vector<Clock> Acquired;
  std::array<Clock, 509> Objects;
  bool HasLaneTimes = false;
  bool HasReleases = false;
};

} // namespace curepl::cpu
