// What the driver does for kernels: their heap, and the buffer that they print to.
#pragma once

#include "cpu/run/Arena.h"
#include "llvm/ADT/StringRef.h"

namespace curepl::cpu {

class Services {
public:
  explicit Services(Arena &Memory) : Memory(Memory) {}

  void *allocate(uint64_t Size);
  void release(const void *Start);
  void resetHeap() { HeapUsed = 0; }

  /// As on a GPU, the text appears when the host next waits for the device.
  void print(llvm::StringRef Text);
  void flushOutput();

  Arena &Memory;
  std::atomic<uint64_t> HeapLimit = 8 << 20;
  std::atomic<uint64_t> OutputLimit = 8 << 20;

private:
  std::atomic<uint64_t> HeapUsed = 0;
  std::mutex OutputLock;
  std::string Output;
};

} // namespace curepl::cpu
