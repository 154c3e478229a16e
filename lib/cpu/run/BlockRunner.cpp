#include "cpu/run/BlockRunner.h"

#include "cpu/run/Escape.h"
#include "cpu/run/LaneFunctions.h"
#include "llvm/ADT/Sequence.h"
#include <cstring>

using namespace llvm;

namespace curepl::cpu {
namespace {

char *bytesOf(Fragment &Record) { return reinterpret_cast<char *>(&Record); }

Lanes &exchangeOf(Fragment &Record) {
  return *reinterpret_cast<Lanes *>(bytesOf(Record) + ExchangeOffset);
}

bool isAtBarrier(const Fragment &Each) {
  return Each.Reason == Wait::Barrier || Each.Reason == Wait::BarrierVote;
}

} // namespace

std::unique_ptr<BlockRunner> BlockRunner::create(Arena &Memory) {
  auto Runner = std::make_unique<BlockRunner>();
  Runner->State.Shared = Memory.allocateShared();
  return Runner->State.Shared ? std::move(Runner) : nullptr;
}

bool BlockRunner::prepare(const CompiledKernel &Code, const BlockState &Common, unsigned Threads) {
  Kernel = &Code;
  if (const uint64_t Needed = Code.LocalSize * Threads; Needed > LocalCapacity) {
    Local = Common.Host->Memory.allocateInternal(Needed);
    LocalCapacity = Local ? Needed : 0;
    if (!Local)
      return false;
  }
  // Room for every thread to park alone, of which only the used pages take memory.
  if (const size_t Needed = Code.Layout.RecordSize / sizeof(Fragment) * Threads;
      Needed > BufferSize) {
    Buffers = std::make_unique_for_overwrite<Fragment[]>(2 * Needed);
    BufferSize = Needed;
  }
  Current = bytesOf(Buffers[0]);
  Other = bytesOf(Buffers[BufferSize]);

  char *Shared = State.Shared;
  State = Common;
  State.Shared = Shared;
  State.Local = Local.get();
  State.LocalSize = Code.LocalSize * Threads;
  State.RecordSize = Code.Layout.RecordSize;
  State.Next = Other;
  if (State.Checked)
    Checker = std::make_unique<BlockChecker>(State, Threads);
  State.Checker = Checker.get();
  return true;
}

void BlockRunner::run(const Fragment &Next) {
  State.Running = &Next;
  Kernel->Entry(&State, &Next);
}

void BlockRunner::endRound() {
  ParkedCount = State.Next == Other ? 0 : (State.Next - Other) / State.RecordSize;
  std::swap(Current, Other);
  State.Next = Other;
}

void BlockRunner::start(uint64_t BlockNumber, ArrayRef<Fragment> Initial) {
  const auto &Grid = State.GridSize;
  if (BlockNumber < Grid[0])
    State.BlockIndex = {static_cast<uint32_t>(BlockNumber), 0, 0};
  else
    State.BlockIndex = {static_cast<uint32_t>(BlockNumber % Grid[0]),
                        static_cast<uint32_t>(BlockNumber / Grid[0] % Grid[1]),
                        static_cast<uint32_t>(BlockNumber / Grid[0] / Grid[1])};
  if (Kernel->UsesReservedShared)
    std::memset(State.Shared + ReservedSharedOffset, 0, ReservedSharedSize);
  if (Checker)
    Checker->startBlock(BlockNumber);
  Arrived = {};
  InitialCount = Initial.size();
  for (const Fragment &Each : Initial)
    run(Each);
  endRound();
}

/// The usual case: every vector is whole and at a plain __syncthreads.
bool BlockRunner::releaseCommonBarrier() {
  if (ParkedCount > InitialCount || Checker)
    return false;
  for (size_t Index = 0; Index < ParkedCount; ++Index)
    if (const Fragment &Each = parked(Index);
        Each.Reason != Wait::Barrier || Each.Subject != 0 || Each.Count != 0)
      return false;
  for (size_t Index = 0; Index < ParkedCount; ++Index)
    run(parked(Index));
  return true;
}

/// Joins two parts of a vector that go on from the same place with the same scalars.
void BlockRunner::merge(Fragment &Into, Fragment &From) const {
  const SavedLayout &Saved = Kernel->Layout.Saved[Into.Resume - 1];
  if (Into.Mask == 0 || Into.Reason != Wait::Nothing || From.Reason != Wait::Nothing ||
      Into.Resume != From.Resume || Into.Result != From.Result ||
      std::memcmp(bytesOf(Into) + Saved.ScalarsBegin, bytesOf(From) + Saved.ScalarsBegin,
                  Saved.ScalarsEnd - Saved.ScalarsBegin) != 0)
    return;
  for (const SavedLayout::Vector &Register : Saved.Vectors) {
    char *To = bytesOf(Into) + Register.Offset;
    const char *Source = bytesOf(From) + Register.Offset;
    forEachLane(From.Mask, [&](int Lane) {
      if (const size_t Size = Register.LaneSize)
        std::memcpy(To + Lane * Size, Source + Lane * Size, Size);
      else
        To[Lane / 8] ^= (To[Lane / 8] ^ Source[Lane / 8]) & 1 << Lane % 8;
    });
  }
  Into.Mask |= std::exchange(From.Mask, 0);
}

/// Lets a warp operation go on once all its members that are still alive have reached one.
void BlockRunner::releaseWarp(size_t Begin, size_t End) {
  const auto Parts =
      map_range(seq(Begin, End), [this](size_t Index) -> Fragment & { return parked(Index); });
  uint32_t Alive = 0;
  for (const Fragment &Each : Parts)
    Alive |= Each.Mask;

  for (Fragment &First : Parts) {
    if (First.Reason != Wait::Warp)
      continue;
    uint32_t Wanted = (First.Subject | First.Mask) & Alive;
    uint32_t Present = 0;
    for (uint32_t Before = 0; std::exchange(Before, Wanted) != Wanted;)
      for (const Fragment &Each : Parts)
        // Lanes that wait for a different group are not here for this one.
        if (Each.Reason == Wait::Warp && (Each.Mask & Wanted) != 0 &&
            (&Each == &First || (Each.Subject & First.Mask) != 0)) {
          Present |= Each.Mask;
          Wanted |= Each.Mask;
        }
    if (Present != Wanted)
      continue;

    Lanes Values{};
    const auto Exchanges = [&](const Fragment &Each) {
      return Kernel->Layout.Saved[Each.Resume - 1].Exchanges;
    };
    const auto Members =
        make_filter_range(Parts, [&](const Fragment &Each) { return (Each.Mask & Present) != 0; });
    for (Fragment &Each : Members)
      if (Exchanges(Each))
        forEachLane(Each.Mask, [&](int Lane) { Values[Lane] = exchangeOf(Each)[Lane]; });
    for (Fragment &Each : Members) {
      if (Exchanges(Each))
        exchangeOf(Each) = Values;
      Each.Result = Present;
      Each.Reason = Wait::Nothing;
    }
  }
}

void BlockRunner::releaseBarriers() {
  struct Tally {
    uint32_t Threads, Yes, Wanted;
  };
  std::array<Tally, 16> Tallies{};
  uint32_t Alive = 0;
  for (size_t Index = 0; Index < ParkedCount; ++Index) {
    Fragment &Each = parked(Index);
    const int Threads = std::popcount(Each.Mask);
    Alive += Threads;
    if (Each.Reason == Wait::BarrierArrive) {
      Arrived[Each.Subject % 16] += Threads;
      Each.Reason = Wait::Nothing;
      if (Checker)
        Checker->meetings().arrive(Each);
    } else if (isAtBarrier(Each)) {
      Tally &Own = Tallies[Each.Subject % 16];
      Own = {Own.Threads + Threads, Own.Yes + std::popcount(Each.Result), Each.Count};
    }
  }

  for (auto [Number, Own] : enumerate(Tallies)) {
    if (Own.Threads == 0 ||
        (Own.Threads < Alive && (Own.Wanted == 0 || Own.Threads + Arrived[Number] < Own.Wanted)))
      continue;
    Arrived[Number] = 0;
    SmallVector<const Fragment *, 32> Members;
    for (size_t Index = 0; Index < ParkedCount; ++Index)
      if (Fragment &Each = parked(Index); isAtBarrier(Each) && Each.Subject % 16 == Number) {
        Each.Result = Own.Yes;
        Each.Against = Own.Threads - Own.Yes;
        Each.Reason = Wait::Nothing;
        if (Checker)
          Members.push_back(&Each);
      }
    if (Checker)
      Checker->meetings().passBarrier(Members, Own.Threads == Alive);
  }
}

/// Under checks, threads stop waiting for those that cannot come: those at warp operations if there
/// are any, as the others may only be waiting for them.
void BlockRunner::breakDeadlock() {
  if (!Checker) {
    std::fputs("error: the threads of a block wait for each other at different barriers\n", stderr);
    escape(cudaErrorLaunchFailure);
  }
  const auto All =
      map_range(seq(ParkedCount), [this](size_t Index) -> Fragment & { return parked(Index); });
  const auto IsInWarp = [](const Fragment &Each) { return Each.Reason == Wait::Warp; };
  const bool WarpsWait = any_of(All, IsInWarp);
  for (Fragment &Each : All)
    if (IsInWarp(Each) == WarpsWait) {
      Checker->meetings().reportStuck(Each);
      Each.Subject = Each.Count = 0;
    }
}

bool BlockRunner::advance() {
  for (bool OnlyPolled = false; ParkedCount > 0 && !OnlyPolled;) {
    if (releaseCommonBarrier()) {
      endRound();
      continue;
    }
    releaseBarriers();
    // The parts of a vector stay next to each other, as each round keeps the order.
    for (size_t Begin = 0, End = 0; Begin < ParkedCount; Begin = End) {
      while (End < ParkedCount && parked(End).Thread[3] == parked(Begin).Thread[3])
        ++End;
      releaseWarp(Begin, End);
      for (size_t Into = Begin; Into < End; ++Into)
        for (size_t From = Into + 1; From < End; ++From)
          merge(parked(Into), parked(From));
    }

    bool Ran = false;
    OnlyPolled = true;
    for (size_t Index = 0; Index < ParkedCount; ++Index) {
      const Fragment &Each = parked(Index);
      if (Each.Reason != Wait::Nothing && Each.Reason != Wait::Turn) {
        std::memcpy(std::exchange(State.Next, State.Next + State.RecordSize), &Each,
                    State.RecordSize);
      } else if (Each.Mask != 0) {
        Ran = true;
        OnlyPolled &= Each.Reason == Wait::Turn;
        run(Each);
      }
    }
    endRound();
    if (!Ran)
      breakDeadlock();
  }
  return ParkedCount == 0;
}

} // namespace curepl::cpu
