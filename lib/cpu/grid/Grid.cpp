#include "cpu/grid/Grid.h"

#include "cpu/run/Escape.h"
#include "cpu/run/Waiting.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Threading.h"
#include <thread>
#include <xmmintrin.h>

using namespace llvm;

namespace curepl::cpu {

struct Processors::Job {
  Job(const Launch &Given, Services &Host, unsigned ProcessorCount)
      : Kernel(*Given.Kernel), Threads(Given.BlockSize.x * Given.BlockSize.y * Given.BlockSize.z),
        BlockCount(uint64_t{Given.GridSize.x} * Given.GridSize.y * Given.GridSize.z),
        Batch(Kernel.Polls ? 1 : std::clamp<uint64_t>(BlockCount / ProcessorCount / 16, 1, 256)) {
    const dim3 Size = Given.BlockSize;
    Common.Parameters = Given.Parameters.get();
    Common.BlockSize = {Size.x, Size.y, Size.z};
    Common.GridSize = {Given.GridSize.x, Given.GridSize.y, Given.GridSize.z};
    Common.DynamicSharedSize = Given.DynamicSharedSize;
    Common.ProcessorCount = ProcessorCount;
    Common.Workspace = reinterpret_cast<uint64_t>(Given.Workspace.get());
    Common.Host = &Host;
    Common.Checked = Given.Checked;

    const auto IndexOf = [&](uint32_t Thread) {
      const auto [X, Y, Z] = Common.indexOfThread(Thread);
      return std::array{X, Y, Z, Thread};
    };
    const unsigned Span = Kernel.SplitsRows ? Size.x : Threads;
    for (unsigned Row = 0; Row < Threads; Row += Span)
      for (unsigned First = 0; First < Span; First += Kernel.Width)
        Initial.push_back({.Mask = maskTrailingOnes<uint32_t>(std::min(Kernel.Width, Span - First)),
                           .Thread = IndexOf(Row + First)});
    if (Kernel.SplitsRows)
      return;
    for (size_t Axis = 0; Axis < 3; ++Axis) {
      for (unsigned Thread = 0; Thread < Threads + WarpSize; ++Thread)
        ThreadIndices[Axis].push_back(IndexOf(Thread)[Axis]);
      Common.ThreadIndices[Axis] = ThreadIndices[Axis].data();
    }
  }

  BlockState Common{};
  const CompiledKernel &Kernel;
  const unsigned Threads;
  const uint64_t BlockCount;
  /// How many blocks a thread claims at once.
  const uint64_t Batch;
  std::vector<Fragment> Initial;
  std::array<std::vector<uint32_t>, 3> ThreadIndices;

  alignas(64) std::atomic<uint64_t> NextBlock = 0;
  alignas(64) std::atomic<cudaError_t> Status = cudaSuccess;
  std::atomic<uint32_t> Helpers = 0;
};

Processors::Processors(Services &Host)
    : Count(hardware_concurrency().compute_thread_count()), Host(Host) {}

/// It owns nothing, as a fault leaves it by a jump. The first `Busy` runners have a block.
void Processors::runBlocks(Job &Shared, unsigned Number,
                           std::vector<std::unique_ptr<BlockRunner>> &Runners) {
  const auto AddRunner = [&] {
    std::unique_lock Guard(Lock);
    Runners.push_back(IdleRunners.empty() ? BlockRunner::create(Host.Memory)
                                          : IdleRunners.pop_back_val());
    Guard.unlock();
    BlockState Common = Shared.Common;
    Common.Processor = Number;
    return Runners.back() && Runners.back()->prepare(Shared.Kernel, Common, Shared.Threads);
  };

  size_t Busy = 0;
  for (uint64_t Next = 0, End = 0; Shared.Status == cudaSuccess;) {
    if (Next == End && End < Shared.BlockCount && Busy < size_t{MaxBlocksPerProcessor} * Count) {
      Next = std::min(Shared.NextBlock.fetch_add(Shared.Batch), Shared.BlockCount);
      End = std::min(Next + Shared.Batch, Shared.BlockCount);
    }
    if (Next < End) {
      if (Busy == Runners.size() && !AddRunner())
        escape(cudaErrorMemoryAllocation);
      Runners[Busy++]->start(Next++, Shared.Initial);
    } else if (Busy == 0) {
      return;
    } else {
      std::this_thread::yield();
    }
    for (size_t Index = Busy; Index-- > 0;)
      if (Runners[Index]->advance())
        std::swap(Runners[Index], Runners[--Busy]);
  }
}

void Processors::work(Job &Shared, unsigned Number) {
  // A thread inherits the rounding and flushing of the user's thread that started it.
  _mm_setcsr(DefaultFloatControl);
  std::vector<std::unique_ptr<BlockRunner>> Runners;
  if (const cudaError_t Status = runEscapable([&] { runBlocks(Shared, Number, Runners); }))
    Shared.Status = Status;
  const std::scoped_lock Guard(Lock);
  erase_if(Open, [&](const std::shared_ptr<Job> &Each) { return Each.get() == &Shared; });
  for (std::unique_ptr<BlockRunner> &Each : Runners)
    if (Each) {
      Each->finish();
      IdleRunners.push_back(std::move(Each));
    }
}

void Processors::help(unsigned Number) {
  while (true) {
    std::unique_lock Guard(Lock);
    if (Open.empty()) {
      const uint32_t Seen = Posted;
      Guard.unlock();
      waitUntil(Posted, [Seen](uint32_t Now) { return Now != Seen; });
      continue;
    }
    const std::shared_ptr<Job> Joined = Open.front();
    ++Joined->Helpers;
    Guard.unlock();
    work(*Joined, Number);
    --Joined->Helpers;
    Joined->Helpers.notify_all();
  }
}

cudaError_t Processors::run(const Launch &Given) {
  const auto Shared = std::make_shared<Job>(Given, Host, Count);
  if (Shared->BlockCount > 1) {
    std::call_once(Started, [this] {
      for (unsigned Number = 1; Number < Count; ++Number)
        std::thread(&Processors::help, this, Number).detach();
    });
    {
      const std::scoped_lock Guard(Lock);
      Open.push_back(Shared);
      ++Posted;
    }
    Posted.notify_all();
  }
  work(*Shared, 0);
  waitUntil(Shared->Helpers, [](uint32_t Helpers) { return Helpers == 0; });
  return Shared->Status;
}

} // namespace curepl::cpu
