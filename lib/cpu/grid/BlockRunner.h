// Runs one thread block on the calling thread, in rounds: each round runs the fragments that can go
// on, and they park again in a second buffer.
#pragma once

#include "cpu/check/BlockChecker.h"
#include "cpu/grid/Barriers.h"
#include "cpu/run/Services.h"

namespace curepl::cpu {

class BlockRunner {
public:
  /// Null if there is not enough memory.
  static std::unique_ptr<BlockRunner> create(Arena &Memory);

  /// `Common` has all that the launch's blocks share. False if there is not enough memory.
  bool prepare(const CompiledKernel &Code, const BlockState &Common, unsigned Threads);
  void start(uint64_t BlockNumber, llvm::ArrayRef<Fragment> Initial);

  /// Runs until the block is done, or does nothing but poll memory. Returns whether it is done.
  bool advance();
  /// Call after its last block of a launch.
  void finish() { Checker.reset(); }

private:
  Fragment &parked(size_t Index) const {
    return *reinterpret_cast<Fragment *>(Current + Index * State.RecordSize);
  }
  llvm::SmallVector<Fragment *, 64> allParked() const;
  void run(const Fragment &Next);
  void endRound();
  bool releaseCommonBarrier();
  void releaseWarp(Parts Warp) const;
  void releaseWaiting();
  void breakDeadlock();
  void merge(Fragment &Into, Fragment &From) const;

  BlockState State{};
  const CompiledKernel *Kernel = nullptr;
  std::unique_ptr<BlockChecker> Checker;
  std::shared_ptr<char> Local;
  uint64_t LocalCapacity = 0;
  std::unique_ptr<Fragment[]> Buffers;
  size_t BufferSize = 0;
  char *Current = nullptr;
  char *Other = nullptr;
  size_t ParkedCount = 0;
  size_t InitialCount = 0;
  Barriers Named;
};

} // namespace curepl::cpu
