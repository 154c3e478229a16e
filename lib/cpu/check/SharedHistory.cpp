#include "cpu/check/SharedHistory.h"

#include "support/Tables.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

constexpr size_t MaxUnsetReads = 1 << 20;

/// A loop around compare-and-swap starts from a plain read, whose value is only a guess.
bool mayOverlap(const Site &First, const Site &Second) {
  const auto Guesses = [](const Site &Read, const Site &Swap) {
    return Read.Does == Site::Action::Read && Swap.IsCompareAndSwap;
  };
  return (First.IsAtomic && Second.IsAtomic) || Guesses(First, Second) || Guesses(Second, First);
}

} // namespace

SharedHistory::SharedHistory(const Plan &Code, const Bounds &Limits, const Clocks &Order,
                             Reporter &Report, unsigned Threads)
    : Code(Code), Limits(Limits), Order(Order), Report(Report),
      Cells(Limits.sharedEnd() >> Code.CellShift), CopiesByThread(Code.UsesShared ? Threads : 0) {}

void SharedHistory::startBlock() {
  std::ranges::fill(Cells, Cell{});
  UnsetReads.clear();
  for (Copies &Each : CopiesByThread)
    Each.Unfinished.clear();
}

bool SharedHistory::findRecentRace(const Stamps &Earlier, const Access &Made, const Cell &In) {
  for (const Stamp &Each : Earlier)
    if (!Order.isBefore(Each.Time, Each.Thread, Made.Thread) &&
        !mayOverlap(Code.Sites[Each.SiteIndex], Code.Sites[Made.SiteIndex])) {
      reportRace(Each, Made, In);
      return true;
    }
  return false;
}

void SharedHistory::reportRace(const Stamp &Earlier, const Access &Made, const Cell &In) {
  const Site &First = Code.Sites[Earlier.SiteIndex];
  const Site &Second = Code.Sites[Made.SiteIndex];
  const auto Describe = [&](const Site &At, unsigned Thread) -> std::string {
    return formatv("{0} {1}", nameOfAccess(At), Report.placeAndThread(At, Thread));
  };
  const auto [Low, High] = std::minmax(First.Place, Second.Place);
  Report.Found.add({Findings::Kind::Race, Low, High},
                   {Report.BlockNumber, std::min<unsigned>(Earlier.Thread, Made.Thread)},
                   [&]() -> Findings::Text {
                     return {
                         "race on shared memory",
                         {Describe(First, Earlier.Thread), Describe(Second, Made.Thread),
                          "at " + Limits.describeShared((&In - Cells.data()) << Code.CellShift)}};
                   });
}

void SharedHistory::write(const Access &Made, uint32_t Token, bool KeepsValue) {
  const bool IsAsynchronous = Code.Sites[Made.SiteIndex].IsAsynchronous;
  const bool IsAtomic = Code.Sites[Made.SiteIndex].IsAtomic;
  bool HasRaced = false;
  for (Cell &Each : cellsOf(Made)) {
    if (IsAtomic)
      HasRaced = HasRaced || (!KeepsValue && findRace({Each.PlainWrite}, Made, Each));
    else
      Each.PlainWrite = {IsAsynchronous ? 0 : Order.now(), Made.Thread, Made.SiteIndex};
    HasRaced = HasRaced || (!KeepsValue && findRace(Each.Writes, Made, Each)) ||
               findRace(Each.Reads, Made, Each);
    record(Each.Writes, Made, IsAsynchronous ? Clocks::Pending : Order.now());
    Each.Token = Token;
  }
  if (IsAsynchronous) {
    Copies &Own = CopiesByThread[Made.Thread];
    Own.Unfinished.emplace_back(Made, Own.Group);
  }
}

uint32_t SharedHistory::tokenFor(const Access &Made) {
  uint32_t Stored = 0;
  for (const Cell &Each : cellsOf(Made)) {
    if (Each.holdsValue())
      return 0;
    Stored = std::max(Stored, Each.Token);
  }
  if (Stored != 0 || UnsetReads.size() == MaxUnsetReads)
    return Stored;
  UnsetReads.push_back({Made});
  return ~static_cast<uint32_t>(UnsetReads.size() - 1);
}

void SharedHistory::use(uint32_t Token, const Site &At) {
  if (~Token >= UnsetReads.size() || std::exchange(UnsetReads[~Token].IsReported, true))
    return;
  const Access &Made = UnsetReads[~Token].Made;
  const Site &Read = Code.Sites[Made.SiteIndex];
  Report.add(Findings::Kind::UnsetRead, Read, Made.Thread, [&] {
    Findings::Text Described{
        "read of unset shared memory",
        {formatv("{0} of {1} {2}", nameOfAccess(Read), counted(Made.Size, "byte"),
                 Report.placeAndThread(Read, Made.Thread)),
         "at " + Limits.describeShared(Made.Offset)}};
    if (At.Place != Read.Place)
      Described.Details.push_back("the value is used at " + Report.place(At));
    return Described;
  });
}

void SharedHistory::commitCopies(unsigned Thread) {
  if (Code.UsesShared)
    ++CopiesByThread[Thread].Group;
}

void SharedHistory::awaitCopies(unsigned Thread, uint64_t GroupsLeft) {
  if (!Code.UsesShared)
    return;
  Copies &Own = CopiesByThread[Thread];
  std::erase_if(Own.Unfinished, [&](const std::pair<Access, uint64_t> &Copy) {
    if (Copy.second + GroupsLeft >= Own.Group)
      return false;
    for (Cell &Written : cellsOf(Copy.first))
      for (Stamp &Each : Written.Writes)
        if (Each.Time == Clocks::Pending && Each.Thread == Thread)
          Each.Time = Order.now();
    return true;
  });
}

} // namespace curepl::cpu
