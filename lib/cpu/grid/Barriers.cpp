#include "cpu/grid/Barriers.h"

#include "cpu/check/Meetings.h"
#include "llvm/Support/MathExtras.h"
#include <bit>

using namespace llvm;

namespace curepl::cpu {
namespace {

bool isAtOneBarrier(Parts Warp) {
  return all_of(Warp, [&](const Fragment *Each) {
    return is_contained({Wait::Barrier, Wait::BarrierArrive, Wait::BarrierVote}, Each->Reason) &&
           Each->Subject == Warp[0]->Subject;
  });
}

bool waits(const Fragment *Each) { return Each->Reason != Wait::BarrierArrive; }

} // namespace

void Barriers::startBlock(size_t Vectors, Meetings *Checks) {
  for (Barrier &Each : All)
    Each.Arrived = 0;
  Total = Vectors;
  Met = Checks;
}

void Barriers::complete(Barrier &Full, size_t AliveCount) {
  SmallVector<Fragment *, 32> Members;
  for (const Parts Warp : Full.Waiting)
    append_range(Members, Warp);
  uint32_t Threads = 0, Yes = 0;
  for (const Fragment *Each : Members) {
    Threads += std::popcount(Each->Mask);
    Yes += std::popcount(Each->Result);
  }
  for (Fragment *Each : Members) {
    Each->Result = Yes;
    Each->Against = Threads - Yes;
    Each->Reason = Wait::Nothing;
  }
  if (Met && !Members.empty())
    Met->passBarrier(Members, Full.Waiting.size() == AliveCount);
  Full.Arrived = 0;
  Full.Waiting.clear();
}

void Barriers::arrive(Parts Warp, bool Waits, size_t AliveCount) {
  Barrier &Own = All[Warp[0]->Subject % All.size()];
  if (Waits) {
    Own.Waiting.push_back(Warp);
  } else {
    ++Own.Arrived;
    for (Fragment *Each : Warp) {
      Each->Reason = Wait::Nothing;
      if (Met)
        Met->arrive(*Each);
    }
  }
  const size_t Wanted = Warp[0]->Count == 0 ? Total : divideCeil(Warp[0]->Count, WarpSize);
  // No barrier waits for threads that have exited.
  if (Own.Arrived + Own.Waiting.size() >= Wanted || Own.Waiting.size() == AliveCount)
    complete(Own, AliveCount);
}

void Barriers::release(ArrayRef<Parts> Alive) {
  // Those that wait count first, as they may have been there since an earlier round.
  for (const bool Waits : {true, false})
    for (const Parts Warp : Alive)
      if (isAtOneBarrier(Warp) && any_of(Warp, waits) == Waits)
        arrive(Warp, Waits, Alive.size());
  for (Barrier &Each : All)
    Each.Waiting.clear();
}

} // namespace curepl::cpu
