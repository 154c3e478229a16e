#include "cpu/run/Arena.h"

#include "support/Error.h"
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

char *Arena::allocate(uint64_t Size, Use Kind) {
  const std::scoped_lock Guard(Lock);
  const auto Fit = GapsBySize.lower_bound({footprint(Size), 0});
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
  if (GapSize > footprint(Size))
    addGap(Offset + footprint(Size), GapSize - footprint(Size));

  Used += footprint(Size);
  if (isHuge(Size))
    HasHuge = true;
  char *Start = bytesAt(Offset) - (Kind <= Use::Symbol ? Window.HalfSize : 0);
  Allocations[Offset] = {Start, Size, Kind};
  return Start;
}

void Arena::release(const void *Start) {
  const std::scoped_lock Guard(Lock);
  const auto Released = Allocations.extract(offsetOf(Start));
  if (!Released)
    return;
  uint64_t Begin = Released.key();
  uint64_t End = Begin + footprint(Released.mapped().Size);
  Used -= End - Begin;
  if (const uint64_t FirstPage = alignTo(Begin, HugePage); FirstPage + HugePage <= End)
    madvise(bytesAt(FirstPage), alignDown(End, HugePage) - FirstPage, MADV_FREE);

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

void Arena::reset() {
  std::unique_lock Guard(Lock);
  const auto All = Allocations;
  Guard.unlock();
  for (const auto &[Offset, Each] : All)
    if (Each.Kind != Use::Symbol && Each.Kind != Use::Internal)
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
  return mprotect(Start, alignTo(SharedEnd, 4096), PROT_READ | PROT_WRITE) == 0 ? Start : nullptr;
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

uint64_t Arena::used() const {
  const std::scoped_lock Guard(Lock);
  return std::min(Used, Capacity);
}

} // namespace curepl::cpu
