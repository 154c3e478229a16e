// All the memory that kernels can reach; see AddressWindow.
#pragma once

#include "cpu/run/Abi.h"
#include "llvm/Support/Error.h"
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <set>

namespace curepl::cpu {

class Arena {
public:
  enum class Use : uint8_t {
    /// The host cannot touch these two, as with a GPU.
    Device,
    Symbol,
    Managed,
    Pinned,
    /// For malloc in a kernel.
    Heap,
    /// The device's own: parameters, stacks and the like.
    Internal,
  };
  struct Allocation {
    char *Start;
    uint64_t Size;
    Use Kind;
    /// Of a Symbol.
    llvm::StringRef Name;
    /// With the unused bytes that follow it.
    uint64_t Span = 0;
    bool IsFreed = false;
  };

  static llvm::Expected<std::unique_ptr<Arena>> create();

  /// Null if there is not enough memory.
  char *allocate(uint64_t Size, Use Kind, llvm::StringRef Name = {});
  void release(const void *Start);
  /// Releases all that user code allocated, but for what survives.
  void reset(llvm::function_ref<bool(const void *Start)> Survives);
  /// Memory that releases itself.
  std::shared_ptr<char> allocateInternal(uint64_t Size);
  /// Shared memory for one block at a time, with nothing else within reach of an offset. Never
  /// freed.
  char *allocateShared();

  std::optional<Allocation> find(const void *Address) const;
  /// The user's allocation, freed or not, that a stray address was most likely meant for.
  std::optional<Allocation> findNearest(const void *Address) const;
  /// While it stays the same, what `find` gave for the user's memory still holds.
  uint64_t releaseCount() const { return Releases.load(std::memory_order_relaxed); }
  /// For checks: leaves wide gaps between allocations, and keeps freed ones from reuse for a while.
  void setGuarding(bool On);
  uint64_t used() const;
  /// Tells of memory that kernels can reach, which need not be the arena's.
  void noteReachable(uint64_t Size);
  /// Whether a 32-bit index could wrap between two bytes of any such memory.
  bool hasHugeAllocation() const { return HasHuge; }

  AddressWindow Window;
  uint64_t Capacity = 0;

private:
  uint64_t spanFor(uint64_t Size, Use Kind) const;
  void recycle(const Allocation &Unused);
  void trimFreed();
  void addGap(uint64_t Offset, uint64_t Size);
  void removeGap(std::map<uint64_t, uint64_t>::iterator Gap);
  char *bytesAt(uint64_t Offset) const {
    return reinterpret_cast<char *>(Window.Start + Window.HalfSize + Offset);
  }
  uint64_t offsetOf(const void *Address) const {
    return reinterpret_cast<uint64_t>(Address) & (Window.HalfSize - 1);
  }

  mutable std::mutex Lock;
  /// All by offset in a half.
  std::map<uint64_t, Allocation> Allocations;
  std::map<uint64_t, uint64_t> Gaps;
  std::set<std::pair<uint64_t, uint64_t>> GapsBySize;
  /// Nothing above this is mapped, so a pointer that runs far off faults.
  uint64_t MappedEnd = 0;
  uint64_t SharedStart = 0;
  uint64_t Used = 0;
  std::atomic<bool> HasHuge = false;
  std::atomic<uint64_t> Releases = 0;
  bool IsGuarding = false;
  /// What user code freed last, oldest first. The newest `HeldCount` are not yet gaps.
  std::deque<Allocation> Freed;
  size_t HeldCount = 0;
  uint64_t HeldSize = 0;
};

} // namespace curepl::cpu
