// Runs user code so that a signal, an exception or Ctrl-C ends that code and not the process.
//
// Leaving is a long jump, which is only safe if no frame that it skips holds a lock. A fault under
// such a frame, or in another thread, is fatal. An interrupt under one waits until it returns.
#pragma once

#include "executor/jit/JitMemory.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <array>
#include <csetjmp>

namespace curepl {

struct Fault {
  /// Zero for an exception.
  int Signal = 0;
  bool IsStackOverflow = false;
  bool InOtherThread = false;
  /// The code could not be left, so the process ends.
  bool IsFatal = false;
  uintptr_t Instruction = 0;
  uintptr_t Address = 0;
  /// Addresses in user code, innermost first.
  std::array<uintptr_t, 32> Frames{};
  size_t FrameCount = 0;
  std::string Exception;
};

class FaultGuard {
public:
  /// `OnFatal` runs in a signal handler and must end the process. There is one guard in a process.
  FaultGuard(const JitMemory &Memory, std::function<void(const Fault &)> OnFatal);

  std::optional<Fault> run(llvm::function_ref<void()> Code);

  /// An interrupt came where there was no user code to leave, such as in a tail call.
  bool isInterrupted() const { return Faulted; }

  /// For the clean-up after an interrupt, which the same Ctrl-C may reach a second time.
  volatile sig_atomic_t IgnoresInterrupts = 0;

private:
  struct Walk;

  static void onSignal(int Signal, siginfo_t *Info, void *Context);
  [[noreturn]] static void leave();
  void runCatching(llvm::function_ref<void()> Code);
  void handleFault(int Signal, const siginfo_t &Info, ucontext_t &Context);
  void handleInterrupt(const ucontext_t &Context);

  const JitMemory &Memory;
  std::function<void(const Fault &)> OnFatal;
  std::vector<char> SignalStack;
  uint64_t Thread;
  volatile sig_atomic_t Running = 0;
  volatile sig_atomic_t Faulted = 0;
  /// The guard's own frames are at and above this address.
  uintptr_t StackTop = 0;
  sigjmp_buf Escape{};
  Fault Last;
};

} // namespace curepl
