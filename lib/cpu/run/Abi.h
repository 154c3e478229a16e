// What a kernel's machine code and the scheduler share.
//
// The code runs a fragment: some lanes of one vector of threads, from a resume point until each has
// exited or parked. Lanes park by writing a new Fragment, followed by their live registers.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace curepl::cpu {

inline constexpr unsigned WarpSize = 32;
inline constexpr unsigned MaxBlockSize = 1024;
/// Shared addresses are offsets, and this many bits of them count.
inline constexpr unsigned SharedAddressBits = 24;
/// No shared address is this large, even in a checked kernel.
inline constexpr uint64_t SharedReach = uint64_t{1} << (SharedAddressBits - 1);
/// Dynamic shared memory is aligned for anything.
inline constexpr uint64_t SharedAlignment = 1024;
inline constexpr uint64_t MaxSharedSize = 227 << 10;
/// Cooperative groups keep their own state after all that a kernel can ask for, however it is
/// aligned. It is zero when a block starts.
inline constexpr uint64_t ReservedSharedOffset = MaxSharedSize + 1024;
inline constexpr uint64_t ReservedSharedSize = 1024;
inline constexpr uint64_t SharedEnd = ReservedSharedOffset + ReservedSharedSize;
/// Where a checked kernel's bad accesses go, as an offset in shared memory.
inline constexpr uint64_t ScratchSize = 512 << 10;
inline constexpr uint64_t ScratchOffset = SharedReach - ScratchSize;
/// A bad address is replaced by one in the first pages; from this one up it was misaligned.
inline constexpr unsigned MisalignedShift = 12;
/// The MXCSR that kernels run with: exceptions masked, rounding to nearest, and subnormals kept.
inline constexpr unsigned DefaultFloatControl = 0x1f80;

class BlockChecker;
class Services;
struct CheckedLaunch;

template <class T> using PerLane = std::array<T, WarpSize>;
using Lanes = PerLane<uint64_t>;

enum class Wait : uint32_t { Nothing, Barrier, BarrierArrive, BarrierVote, Warp, Turn };

struct alignas(64) Fragment {
  uint32_t Mask;
  /// Zero for the kernel's start.
  uint32_t Resume;
  Wait Reason;
  /// A barrier's number, or the lanes that a warp operation waits for.
  uint32_t Subject;
  /// How many threads a barrier waits for; zero for all.
  uint32_t Count;
  /// Going in, the lanes that vote yes. Coming out, the barrier's yes votes or the warp's members.
  uint32_t Result;
  /// Coming out of a barrier, its no votes.
  uint32_t Against;
  /// The first lane's threadIdx, then its number in the block.
  std::array<uint32_t, 4> Thread;
};

/// How the registers that follow a Fragment lie, for one resume point.
struct SavedLayout {
  struct Vector {
    uint32_t Offset;
    /// Zero for a predicate, which is a mask.
    uint32_t LaneSize;
  };
  /// A warp operation's value comes first.
  bool Exchanges = false;
  uint32_t ScalarsBegin = 0;
  uint32_t ScalarsEnd = 0;
  std::vector<Vector> Vectors;
};

struct KernelLayout {
  /// By resume point, from the first after the start.
  std::vector<SavedLayout> Saved;
  /// Of a Fragment with its registers.
  uint32_t RecordSize = sizeof(Fragment);
};

/// Where a warp operation's value lies after its Fragment.
inline constexpr uint32_t ExchangeOffset = sizeof(Fragment);

struct alignas(64) BlockState {
  /// The operands and results of a LaneFunction.
  std::array<Lanes, 7> In;
  Lanes Out;

  const char *Parameters;
  char *Shared;
  char *Local;
  uint64_t LocalSize;
  /// Where the next fragment to park goes.
  char *Next;
  uint64_t RecordSize;
  /// threadIdx.x, y and z by thread number, for a launch whose vectors are not rows.
  std::array<const uint32_t *, 3> ThreadIndices;
  std::array<uint32_t, 3> BlockIndex;
  std::array<uint32_t, 3> BlockSize;
  std::array<uint32_t, 3> GridSize;
  uint32_t DynamicSharedSize;
  uint32_t Processor;
  uint32_t ProcessorCount;
  /// For a cooperative launch's grid barrier.
  uint64_t Workspace;
  Services *Host;
  const Fragment *Running;
  /// Both are null unless the launch is checked.
  CheckedLaunch *Checked;
  BlockChecker *Checker;

  bool isShared(uint64_t GenericAddress) const {
    return GenericAddress - reinterpret_cast<uint64_t>(Shared) < SharedReach;
  }
  std::array<uint32_t, 3> indexOfThread(uint32_t Number) const {
    return {Number % BlockSize[0], Number / BlockSize[0] % BlockSize[1],
            Number / BlockSize[0] / BlockSize[1]};
  }
};

using KernelEntry = void (*)(BlockState *, const Fragment *);

struct CompiledKernel {
  KernelEntry Entry = nullptr;
  KernelLayout Layout;
  unsigned Width = WarpSize;
  /// Each row of a block starts a new vector.
  bool SplitsRows = false;
  uint64_t LocalSize = 0;
  /// It has a loop that may wait for another block.
  bool Polls = false;
  bool UsesReservedShared = false;
  bool Prints = false;
  bool UsesHeap = false;
  /// As in its Variant.
  bool AllowsHugeAllocation = false;
  bool AllowsRegisteredMemory = false;
};

/// Does for each lane in the mask what is too rare or too irregular to be vector code.
using LaneFunction = void (*)(BlockState &, uint32_t Mask);

/// The one range of addresses that kernels can reach. Its halves are the same memory: the lower one
/// is closed to the host and holds what cudaMalloc returns, and the upper one is where the bytes
/// are.
struct AddressWindow {
  uint64_t Start = 0;
  /// A power of two, as is Start's alignment.
  uint64_t HalfSize = 0;

  bool holds(const void *Address) const {
    return reinterpret_cast<uint64_t>(Address) - Start < 2 * HalfSize;
  }
  /// Any address outside the window comes back as it is.
  template <class T> T *forHost(T *Address) const {
    return holds(Address) ? reinterpret_cast<T *>(reinterpret_cast<uint64_t>(Address) | HalfSize)
                          : Address;
  }
};

} // namespace curepl::cpu
