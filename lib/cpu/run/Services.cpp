#include "cpu/run/Services.h"

#include <cstdio>

namespace curepl::cpu {

void *Services::allocate(uint64_t Size) {
  if (Size > HeapLimit)
    return nullptr;
  void *Start = (HeapUsed += Size) <= HeapLimit ? Memory.allocate(Size, Arena::Use::Heap) : nullptr;
  if (!Start)
    HeapUsed -= Size;
  return Start;
}

void Services::release(const void *Start) {
  const std::optional<Arena::Allocation> Found = Memory.find(Start);
  if (!Found || Found->Kind != Arena::Use::Heap)
    return;
  HeapUsed -= Found->Size;
  Memory.release(Start);
}

void Services::print(llvm::StringRef Text) {
  std::unique_lock Guard(OutputLock);
  Output += Text;
  const bool IsFull = Output.size() > OutputLimit;
  Guard.unlock();
  if (IsFull)
    flushOutput();
}

void Services::flushOutput() {
  const std::scoped_lock Guard(OutputLock);
  if (!Output.empty())
    std::fwrite(Output.data(), 1, Output.size(), stdout);
  Output.clear();
}

} // namespace curepl::cpu
