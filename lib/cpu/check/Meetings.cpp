#include "cpu/check/Meetings.h"

#include "cpu/run/LaneFunctions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

unsigned firstThreadOf(const Fragment &Each) {
  return Each.Thread[3] + std::countr_zero(Each.Mask);
}

template <class Visitor> void forEachThread(const Fragment &Each, Visitor Visit) {
  forEachLane(Each.Mask, [&](int Lane) { Visit(Each.Thread[3] + Lane); });
}

} // namespace

Meetings::Meetings(const Plan &Code, Clocks &Order, Reporter &Report, unsigned Threads)
    : Code(Code), Order(Order), Report(Report), Threads(Threads), WaitsAt(Threads, NoSite) {}

void Meetings::report(unsigned Thread, function_ref<std::string()> Problem) {
  if (WaitsAt[Thread] == NoSite)
    return;
  const Site &At = Code.Sites[std::exchange(WaitsAt[Thread], NoSite)];
  const bool IsBarrier = At.Does == Site::Action::Barrier;
  Report.add(IsBarrier ? Findings::Kind::Barrier : Findings::Kind::WarpMask, At, Thread,
             [&]() -> Findings::Text {
               return {IsBarrier ? "divergent barrier" : "wrong mask for a warp operation",
                       {"reached " + Report.placeAndThread(At, Thread), Problem()}};
             });
}

void Meetings::enter(unsigned SiteIndex, unsigned First, uint32_t Mask) {
  forEachLane(Mask, [&](int Lane) { WaitsAt[First + Lane] = SiteIndex; });
}

void Meetings::rejoin(unsigned SiteIndex, unsigned First, uint32_t Mask) {
  Rejoined[SiteIndex][First / WarpSize] |= Mask;
}

uint32_t Meetings::lanesPast(const Site &At, unsigned First) const {
  const auto Found = Rejoined.find(At.Rejoin);
  return Found == Rejoined.end() ? 0 : Found->second[First / WarpSize];
}

void Meetings::enterWarp(unsigned SiteIndex, unsigned First, uint32_t Mask, const Lanes &Named) {
  enter(SiteIndex, First, Mask);
  forEachLane(Mask, [&](int Lane) {
    if ((Named[Lane] >> Lane & 1) == 0)
      report(First + Lane, [&] {
        return formatv("its mask {0:x8} leaves out its own lane, {1}",
                       static_cast<uint32_t>(Named[Lane]), Lane);
      });
  });
}

void Meetings::leaveWarp(unsigned First, uint32_t Mask, const Lanes &Named, uint32_t Present) {
  while (Mask != 0) {
    const unsigned Leader = std::countr_zero(Mask);
    const uint32_t Group = Named[Leader] | 1U << Leader;
    const unsigned SiteIndex = WaitsAt[First + Leader];
    if (const uint32_t Absent = Group & ~Present; Absent != 0 && SiteIndex != NoSite)
      if (const uint32_t Skipped = Absent & lanesPast(Code.Sites[SiteIndex], First))
        report(First + Leader, [&] {
          return formatv("its mask {0:x8} names lanes {1:x8}, which go on without it", Group,
                         Skipped);
        });
    // Lanes that are named and absent have exited, which orders them too.
    if (Code.UsesShared)
      Order.joinLanes(First, Group);
    Mask &= ~Group;
  }
}

void Meetings::arrive(const Fragment &Arrived) {
  forEachThread(Arrived, [&](unsigned Thread) { Order.release(Thread, Arrived.Subject); });
}

void Meetings::checkBarrier(ArrayRef<const Fragment *> Members) {
  unsigned Lowest = Threads;
  ThreadSet Present{};
  for (const Fragment *Each : Members) {
    Lowest = std::min(Lowest, firstThreadOf(*Each));
    Present[Each->Thread[3] / WarpSize] |= Each->Mask;
  }
  if (WaitsAt[Lowest] == NoSite)
    return;
  const Site &At = Code.Sites[WaitsAt[Lowest]];

  for (const Fragment *Each : Members) {
    const unsigned Other = firstThreadOf(*Each);
    if (At.IsAligned && WaitsAt[Other] != WaitsAt[Lowest] && WaitsAt[Other] != NoSite)
      return report(Lowest, [&] {
        return "another is reached " + Report.placeAndThread(Code.Sites[WaitsAt[Other]], Other);
      });
  }
  for (unsigned First = 0; First < Threads; First += WarpSize)
    if (const uint32_t Skipped = lanesPast(At, First) & ~Present[First / WarpSize])
      return report(Lowest, [&] {
        return "skipped " + Report.placeAndThread(At, First + std::countr_zero(Skipped));
      });
}

void Meetings::passBarrier(ArrayRef<const Fragment *> Members, bool IsWholeBlock) {
  // With a count, a barrier is meant for some of the threads, wherever they are.
  if (Members[0]->Count == 0)
    checkBarrier(Members);
  if (IsWholeBlock)
    return Order.joinBlock();
  for (const Fragment *Each : Members)
    arrive(*Each);
  for (const Fragment *Each : Members)
    forEachThread(*Each, [&](unsigned Thread) { Order.acquire(Thread, Each->Subject); });
}

void Meetings::reportStuck(const Fragment &Stuck) {
  report(firstThreadOf(Stuck), [&]() -> std::string {
    if (Stuck.Reason == Wait::Warp)
      return formatv("its mask {0:x8} names lanes that wait somewhere else", Stuck.Subject);
    return "the threads that it needs wait somewhere else";
  });
}

} // namespace curepl::cpu
