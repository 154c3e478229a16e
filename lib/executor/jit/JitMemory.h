// The memory that inputs are linked into.
//
// Inputs are packed one after another, with no system call, and nothing is ever unmapped: a thread
// or a stored pointer may outlive the input that it came from. Code is written through a second
// mapping, so no page is both writable and executable until a debugger needs that.
#pragma once

#include "protocol/ExecutorMessages.h"
#include "llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h"
#include <deque>
#include <mutex>

namespace curepl {

inline constexpr llvm::StringLiteral ConstructorSection = ".init_array";

class JitMemory : public llvm::jitlink::JITLinkMemoryManager {
public:
  static llvm::Expected<std::unique_ptr<JitMemory>> create();

  /// Says whose the next allocations are.
  void beginInput(unsigned Number) {
    CurrentInput = Number;
    Sections.clear();
  }
  /// The addresses of the sections of the first object since then, which is the input's own.
  const llvm::StringMap<uint64_t> &sections() const { return Sections; }

  /// Room for a function with no body yet: it traps, until a jump is written over it.
  llvm::Expected<char *> allocateTrap();

  /// Makes the function at `Entry` jump to `Target`. Returns the bytes that this replaced.
  uint64_t writeJump(char *Entry, const void *Target);
  void restore(char *Entry, uint64_t Bytes);

  /// Those of the libraries' objects that were linked since the last call.
  std::vector<void (*)()> takeConstructors() { return std::exchange(Constructors, {}); }

  /// A debugger cannot write to a shared mapping that is read-only, and gdb does not say so.
  void allowBreakpoints() const;

  /// Safe in a signal handler.
  bool holdsCode(uintptr_t Address) const;
  std::optional<CodeAddress> locate(uintptr_t Address) const;
  /// The input that defined the variable at this address.
  std::optional<unsigned> ownerOfData(const void *Address) const;

  using JITLinkMemoryManager::allocate;
  using JITLinkMemoryManager::deallocate;
  void allocate(const llvm::jitlink::JITLinkDylib *, llvm::jitlink::LinkGraph &Graph,
                OnAllocatedFunction OnAllocated) override;
  void deallocate(std::vector<FinalizedAlloc> Allocations, OnDeallocatedFunction OnDone) override;

private:
  class Allocation;
  struct Region {
    char *Start = nullptr;
    size_t Size = 0;
    size_t Used = 0;
    llvm::Expected<char *> take(size_t Bytes, llvm::Align Alignment);
  };
  struct Span {
    uintptr_t Start;
    uintptr_t End;
    unsigned Input;
    std::string Section;
  };

  JitMemory() = default;
  char *writable(char *InCode) const { return CodeAlias + (InCode - Code.Start); }
  const Span *find(const std::deque<Span> &Spans, uintptr_t Address) const;

  Region Code;
  Region Data;
  char *CodeAlias = nullptr;
  unsigned CurrentInput = 0;
  llvm::StringMap<uint64_t> Sections;
  std::vector<void (*)()> Constructors;
  mutable std::mutex SpansLock;
  std::deque<Span> CodeSpans;
  std::deque<Span> DataSpans;
};

} // namespace curepl
