// The sixteen barriers of a thread block. As on a GPU they count warps: one arrives when all its
// lanes that have not exited do, and then stands for 32 threads.
#pragma once

#include "cpu/run/Abi.h"
#include "llvm/ADT/ArrayRef.h"

namespace curepl::cpu {

class Meetings;

/// The parked fragments of one vector, which is a warp in any kernel that can tell.
using Parts = llvm::ArrayRef<Fragment *>;

class Barriers {
public:
  /// For a block of that many vectors. `Checks` may be null.
  void startBlock(size_t Vectors, Meetings *Checks);

  /// Takes every vector that is alive, and clears the Reason of the fragments that can go on.
  void release(llvm::ArrayRef<Parts> Alive);

private:
  struct Barrier {
    /// Warps that did `bar.arrive` and went on.
    size_t Arrived = 0;
    /// Only during `release`.
    llvm::SmallVector<Parts, 0> Waiting;
  };

  void arrive(Parts Warp, bool Waits, size_t AliveCount);
  void complete(Barrier &Full, size_t AliveCount);

  std::array<Barrier, 16> All;
  size_t Total = 0;
  Meetings *Met = nullptr;
};

} // namespace curepl::cpu
