// Checks that the right threads meet at barriers and warp operations, and orders those that do.
#pragma once

#include "cpu/check/Clocks.h"
#include "cpu/check/Findings.h"

namespace curepl::cpu {

/// `First` is always the number of a warp's first thread.
class Meetings {
public:
  Meetings(const Plan &Code, Clocks &Order, Reporter &Report, unsigned Threads);
  void startBlock() { Rejoined.clear(); }

  void enter(unsigned SiteIndex, unsigned First, uint32_t Mask);
  void rejoin(unsigned SiteIndex, unsigned First, uint32_t Mask);

  /// `Named` has each lane's member mask.
  void enterWarp(unsigned SiteIndex, unsigned First, uint32_t Mask, const Lanes &Named);
  void leaveWarp(unsigned First, uint32_t Mask, const Lanes &Named, uint32_t Present);

  /// For threads that go on without waiting.
  void arrive(const Fragment &Arrived);
  /// `IsWholeBlock` if all other threads have exited.
  void passBarrier(llvm::ArrayRef<const Fragment *> Members, bool IsWholeBlock);
  /// For threads that would wait for ever.
  void reportStuck(const Fragment &Stuck);

private:
  /// A mask for each warp.
  using ThreadSet = std::array<uint32_t, MaxBlockSize / WarpSize>;

  void checkBarrier(llvm::ArrayRef<const Fragment *> Members);
  /// The warp's lanes that have gone past the site for good.
  uint32_t lanesPast(const Site &At, unsigned First) const;
  /// `Problem` gives the report's last line.
  void report(unsigned Thread, llvm::function_ref<std::string()> Problem);

  const Plan &Code;
  Clocks &Order;
  Reporter &Report;
  const unsigned Threads;
  /// By thread; NoSite once that wait has been reported.
  std::vector<unsigned> WaitsAt;
  std::map<unsigned, ThreadSet> Rejoined;
};

} // namespace curepl::cpu
