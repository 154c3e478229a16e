#include "cpu/run/Escape.h"

#include "cpu/run/Abi.h"
#include <csetjmp>
#include <csignal>

namespace curepl::cpu {
namespace {

struct Exit {
  sigjmp_buf Point{};
  volatile cudaError_t Status = cudaSuccess;
};

// Signal handlers have no other way to their state.
thread_local Exit *Active = nullptr;
struct sigaction Previous;

void onFault(int Signal, siginfo_t *Info, void *Context) {
  if (Active) {
    const uintptr_t Page = reinterpret_cast<uintptr_t>(Info->si_addr) >> MisalignedShift;
    escape(Page > 0 && Page < 32 ? cudaErrorMisalignedAddress : cudaErrorIllegalAddress);
  }
  if (Previous.sa_flags & SA_SIGINFO)
    Previous.sa_sigaction(Signal, Info, Context);
  else
    sigaction(Signal, &Previous, nullptr);
}

} // namespace

void catchDeviceFaults() {
  // With SA_NODEFER, leaving the handler by a jump needs no signal mask restored.
  struct sigaction Action{};
  Action.sa_sigaction = onFault;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGSEGV, &Action, &Previous);
}

cudaError_t runEscapable(llvm::function_ref<void()> Work) {
  Exit Here;
  Active = &Here;
  if (sigsetjmp(Here.Point, 0) == 0)
    Work();
  Active = nullptr;
  return Here.Status;
}

void escape(cudaError_t Status) {
  Active->Status = Status;
  siglongjmp(Active->Point, 1);
}

} // namespace curepl::cpu
