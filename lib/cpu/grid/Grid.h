// Runs a launch's blocks on all cores.
//
// Blocks start in the order of their numbers, as a look-back scan waits for earlier ones. A thread
// whose blocks only poll starts another beside them, so blocks that wait for later ones finish too.
#pragma once

#include "cpu/grid/BlockRunner.h"
#include <driver_types.h>
#include <vector_types.h>

namespace curepl::cpu {

inline constexpr unsigned MaxBlocksPerProcessor = 32;

struct Launch {
  const CompiledKernel *Kernel;
  dim3 GridSize;
  dim3 BlockSize;
  uint32_t DynamicSharedSize;
  std::shared_ptr<char> Parameters;
  /// Only for a cooperative launch.
  std::shared_ptr<char> Workspace;
  /// Only for a kernel that was compiled with checks.
  CheckedLaunch *Checked = nullptr;
};

/// Its threads never end, so it must never be destroyed.
class Processors {
public:
  explicit Processors(Services &Host);

  /// The calling thread works too, so launches of different streams always make progress.
  cudaError_t run(const Launch &Given);

  const unsigned Count;

private:
  struct Job;

  void help(unsigned Number);
  void work(Job &Shared, unsigned Number);
  void runBlocks(Job &Shared, unsigned Number, std::vector<std::unique_ptr<BlockRunner>> &Runners);

  Services &Host;
  std::once_flag Started;
  std::mutex Lock;
  std::vector<std::shared_ptr<Job>> Open;
  std::atomic<uint32_t> Posted = 0;
  llvm::SmallVector<std::unique_ptr<BlockRunner>> IdleRunners;
};

} // namespace curepl::cpu
