#include "cpu/run/Arena.h"

#include "support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace curepl::cpu {
namespace {

/// What cudaMalloc gives on a GPU, and what a texture needs.
constexpr uint64_t Granule = 512;
constexpr uint64_t HugePage = 2 << 20;
constexpr uint64_t Margin = 16 << 20;
/// The bounds of the gap after an allocation that is guarded.
constexpr uint64_t LeastGuard = 64 << 10;
constexpr uint64_t GreatestGuard = 16 << 20;
/// How much of what was freed is remembered, and how much of that is held back.
constexpr size_t MaxFreedCount = 1 << 14;
constexpr uint64_t MaxHeldSize = 1 << 30;

uint64_t footprint(uint64_t Size) { return alignTo(std::max<uint64_t>(Size, 1), Granule); }

} // namespace

Expected<std::unique_ptr<Arena>> Arena::create() {
  // Only addresses are reserved; fewer of them under a limit such as `ulimit -v`.
  for (uint64_t Half = uint64_t{1} << 39; Half >= 8 * Margin; Half /= 2) {
    auto *Reserved = static_cast<char *>(
        mmap(nullptr, 4 * Half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (Reserved == MAP_FAILED)
      continue;
    const uint64_t Skipped = -reinterpret_cast<uint64_t>(Reserved) & (2 * Half - 1);
    munmap(Reserved, Skipped);
    munmap(Reserved + Skipped + 2 * Half, 2 * Half - Skipped);

    auto Memory = std::make_unique<Arena>();
    Memory->Window = {reinterpret_cast<uint64_t>(Reserved + Skipped), Half};
    Memory->Capacity =
        std::min<uint64_t>(Half / 2 - Margin, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    Memory->MappedEnd = Margin;
    Memory->SharedStart = Half;
    Memory->addGap(Margin, Half / 2 - Margin);
    return Memory;
  }
  return systemFailure("cannot reserve memory for the CPU device");
}

void Arena::addGap(uint64_t Offset, uint64_t Size) {
  Gaps[Offset] = Size;
  GapsBySize.emplace(Size, Offset);
}

void Arena::removeGap(std::map<uint64_t, uint64_t>::iterator Gap) {
  GapsBySize.erase({Gap->second, Gap->first});
  Gaps.erase(Gap);
}

/// There is always a gap, so that an overrun shows in memory that was allocated before checks.
uint64_t Arena::spanFor(uint64_t Size, Use Kind) const {
  const bool IsGuarded = IsGuarding && Kind != Use::Heap;
  return footprint(Size) +
         (IsGuarded ? std::clamp(footprint(Size), LeastGuard, GreatestGuard) : Granule);
}

void Arena::noteReachable(uint64_t Size) {
  if (Size >= (uint64_t{1} << 32) - (1 << 24))
    HasHuge = true;
}

char *Arena::allocate(uint64_t Size, Use Kind, StringRef Name) {
  const std::scoped_lock Guard(Lock);
  const uint64_t Span = spanFor(Size, Kind);
  const auto Fit = GapsBySize.lower_bound({Span, 0});
  if (Size > Capacity - std::min(Used, Capacity) || Fit == GapsBySize.end())
    return nullptr;
  const auto [GapSize, Offset] = *Fit;
  if (const uint64_t End = alignTo(Offset + footprint(Size), HugePage); End > MappedEnd) {
    if (mprotect(bytesAt(MappedEnd), End - MappedEnd, PROT_READ | PROT_WRITE) != 0)
      return nullptr;
    if (Size >= HugePage)
      madvise(bytesAt(MappedEnd), End - MappedEnd, MADV_HUGEPAGE);
    MappedEnd = End;
  }
  removeGap(Gaps.find(Offset));
  if (GapSize > Span)
    addGap(Offset + Span, GapSize - Span);

  Used += footprint(Size);
  noteReachable(Size);
  char *Start = bytesAt(Offset) - (Kind <= Use::Symbol ? Window.HalfSize : 0);
  Allocations[Offset] = {Start, Size, Kind, Name, Span};
  return Start;
}

void Arena::release(const void *Start) {
  const std::scoped_lock Guard(Lock);
  const auto Released = Allocations.extract(offsetOf(Start));
  if (!Released)
    return;
  Allocation &Own = Released.mapped();
  const uint64_t Begin = Released.key();
  const uint64_t End = Begin + footprint(Own.Size);
  Used -= End - Begin;
  if (const uint64_t FirstPage = alignTo(Begin, HugePage); FirstPage + HugePage <= End)
    madvise(bytesAt(FirstPage), alignDown(End, HugePage) - FirstPage, MADV_FREE);
  if (Own.Kind == Use::Internal)
    return recycle(Own);
  ++Releases;
  Own.IsFreed = true;
  Freed.push_back(Own);
  ++HeldCount;
  HeldSize += Own.Size;
  trimFreed();
}

void Arena::trimFreed() {
  const auto HoldsTooMuch = [this] {
    return IsGuarding ? HeldCount > MaxFreedCount || (HeldCount > 1 && HeldSize > MaxHeldSize)
                      : HeldCount > 0;
  };
  while (HoldsTooMuch()) {
    const Allocation &Oldest = Freed[Freed.size() - HeldCount--];
    HeldSize -= Oldest.Size;
    recycle(Oldest);
  }
  if (Freed.size() > MaxFreedCount)
    Freed.pop_front();
}

void Arena::setGuarding(bool On) {
  const std::scoped_lock Guard(Lock);
  IsGuarding = On;
  trimFreed();
}

void Arena::recycle(const Allocation &Unused) {
  uint64_t Begin = offsetOf(Unused.Start);
  uint64_t End = Begin + Unused.Span;
  if (const auto After = Gaps.find(End); After != Gaps.end()) {
    End += After->second;
    removeGap(After);
  }
  if (const auto Next = Gaps.lower_bound(Begin); Next != Gaps.begin())
    if (const auto Before = std::prev(Next); Before->first + Before->second == Begin) {
      Begin = Before->first;
      removeGap(Before);
    }
  addGap(Begin, End - Begin);
}

void Arena::reset(function_ref<bool(const void *)> Survives) {
  std::unique_lock Guard(Lock);
  const auto All = Allocations;
  Guard.unlock();
  for (const auto &[Offset, Each] : All)
    if (Each.Kind != Use::Symbol && Each.Kind != Use::Internal && !Survives(Each.Start))
      release(Each.Start);
}

std::shared_ptr<char> Arena::allocateInternal(uint64_t Size) {
  char *Start = allocate(Size, Use::Internal);
  return Start ? std::shared_ptr<char>(Start, [this](const char *Own) { release(Own); }) : nullptr;
}

char *Arena::allocateShared() {
  const std::scoped_lock Guard(Lock);
  constexpr uint64_t Reach = uint64_t{1} << SharedAddressBits;
  if (SharedStart - Reach < Window.HalfSize / 2)
    return nullptr;
  SharedStart -= Reach;
  char *Start = bytesAt(SharedStart + Reach / 2);
  const auto Open = [Start](uint64_t Offset, uint64_t Size) {
    return mprotect(Start + Offset, alignTo(Size, 4096), PROT_READ | PROT_WRITE) == 0;
  };
  return Open(0, SharedEnd) && Open(ScratchOffset, ScratchSize) ? Start : nullptr;
}

std::optional<Arena::Allocation> Arena::find(const void *Address) const {
  const std::scoped_lock Guard(Lock);
  auto Found = Allocations.upper_bound(offsetOf(Address));
  if (!Window.holds(Address) || Found == Allocations.begin())
    return std::nullopt;
  --Found;
  if (offsetOf(Address) - Found->first >= std::max<uint64_t>(Found->second.Size, 1))
    return std::nullopt;
  return Found->second;
}

std::optional<Arena::Allocation> Arena::findNearest(const void *Address) const {
  if (!Window.holds(Address))
    return std::nullopt;
  const std::scoped_lock Guard(Lock);
  const uint64_t Offset = offsetOf(Address);
  std::optional<Allocation> Nearest;
  uint64_t Least = GreatestGuard;
  const auto Consider = [&](const Allocation &Each) {
    const uint64_t Begin = offsetOf(Each.Start);
    const uint64_t Distance =
        Offset < Begin ? Begin - Offset : Offset + 1 - std::min(Offset + 1, Begin + Each.Size);
    if (Each.Kind != Use::Internal && Distance < Least) {
      Least = Distance;
      Nearest = Each;
    }
  };
  for_each(make_second_range(Allocations), Consider);
  for_each(reverse(Freed), Consider);
  return Nearest;
}

uint64_t Arena::used() const {
  const std::scoped_lock Guard(Lock);
  return std::min(Used, Capacity);
}

} // namespace curepl::cpu
