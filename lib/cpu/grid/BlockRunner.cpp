#include "cpu/grid/BlockRunner.h"

#include "cpu/run/Escape.h"
#include "cpu/run/LaneFunctions.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <cstring>

using namespace llvm;

namespace curepl::cpu {
namespace {

char *bytesOf(Fragment &Record) { return reinterpret_cast<char *>(&Record); }

Lanes &exchangeOf(Fragment &Record) {
  return *reinterpret_cast<Lanes *>(bytesOf(Record) + ExchangeOffset);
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

SmallVector<Fragment *, 64> BlockRunner::allParked() const {
  return map_to_vector<64>(seq(ParkedCount), [this](size_t Index) { return &parked(Index); });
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
  Named.startBlock(Initial.size(), Checker ? &Checker->meetings() : nullptr);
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
void BlockRunner::releaseWarp(Parts Warp) const {
  uint32_t Alive = 0;
  for (const Fragment *Each : Warp)
    Alive |= Each->Mask;

  for (const Fragment *First : Warp) {
    if (First->Reason != Wait::Warp)
      continue;
    // A fragment goes on as a whole, so it brings along every group that it has lanes of.
    uint32_t Wanted = First->Subject;
    uint32_t Present = First->Mask;
    for (uint32_t Before = 0; std::exchange(Before, Present) != Present;)
      for (const Fragment *Each : Warp)
        // Lanes that wait for a different group are not here for this one.
        if (Each->Reason == Wait::Warp && (Each->Mask & Wanted) != 0 &&
            (Each->Subject & Present) != 0) {
          Present |= Each->Mask;
          Wanted |= Each->Subject;
        }
    if ((Wanted & Alive & ~Present) != 0)
      continue;

    Lanes Values{};
    const auto Exchanges = [&](const Fragment &Each) {
      return Kernel->Layout.Saved[Each.Resume - 1].Exchanges;
    };
    const auto Members = make_filter_range(
        make_pointee_range(Warp), [&](const Fragment &Each) { return (Each.Mask & Present) != 0; });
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

void BlockRunner::releaseWaiting() {
  const SmallVector<Fragment *, 64> All = allParked();
  // The parts of a vector stay next to each other, as each round keeps the order.
  SmallVector<Parts, 32> Vectors;
  for (Parts Rest = All; !Rest.empty(); Rest = Rest.drop_front(Vectors.back().size()))
    Vectors.push_back(Rest.take_while(
        [&](const Fragment *Each) { return Each->Thread[3] == Rest[0]->Thread[3]; }));
  Named.release(Vectors);
  for (const Parts Vector : Vectors) {
    releaseWarp(Vector);
    for (const auto &[Index, Into] : enumerate(Vector))
      for (Fragment *From : Vector.drop_front(Index + 1))
        merge(*Into, *From);
  }
}

/// Under checks, threads stop waiting for those that cannot come: those at warp operations if there
/// are any, as the others may only be waiting for them.
void BlockRunner::breakDeadlock() {
  if (!Checker) {
    std::fputs("error: the threads of a block wait for each other at different barriers\n", stderr);
    escape(cudaErrorLaunchFailure);
  }
  const SmallVector<Fragment *, 64> All = allParked();
  const auto IsInWarp = [](const Fragment *Each) { return Each->Reason == Wait::Warp; };
  const bool WarpsWait = any_of(All, IsInWarp);
  for (Fragment *Each : All)
    if (IsInWarp(Each) == WarpsWait) {
      Checker->meetings().reportStuck(*Each);
      Each->Subject = Each->Count = 0;
    }
}

bool BlockRunner::advance() {
  for (bool OnlyPolled = false; ParkedCount > 0 && !OnlyPolled;) {
    if (releaseCommonBarrier()) {
      endRound();
      continue;
    }
    releaseWaiting();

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
