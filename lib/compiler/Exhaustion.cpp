#include "compiler/Exhaustion.h"

#include "protocol/CompilerMessages.h"
#include "support/Limits.h"
#include "llvm/Support/ErrorHandling.h"
#include <csignal>
#include <sys/resource.h>

namespace curepl {
namespace {

/// Framed beforehand, as nothing can be allocated when they are needed.
struct LastWords {
  const Channel *Session = nullptr;
  std::string TooDeep = Channel::frame(CompileReply{
      .StageFailure = "the input is nested too deeply for the compiler's stack; split it up"});
  std::string TooLarge =
      Channel::frame(CompileReply{.StageFailure = "the compiler ran out of memory"});
};

/// For the handlers.
LastWords &lastWords() {
  static LastWords Words;
  return Words;
}

[[noreturn]] void endWith(const std::string &Frame) {
  lastWords().Session->sendFrame(Frame);
  _exit(1);
}

void onFault(int, siginfo_t *Fault, void *Context) {
  constexpr greg_t LargestFrame = 1 << 18;
  const greg_t StackPointer = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RSP];
  if (std::abs(reinterpret_cast<greg_t>(Fault->si_addr) - StackPointer) < LargestFrame)
    endWith(lastWords().TooDeep);
  raise(SIGSEGV);
}

} // namespace

void reportExhaustionTo(const Channel &Session) {
  lastWords().Session = &Session;
  rlimit Stack{};
  getrlimit(RLIMIT_STACK, &Stack);
  Stack.rlim_cur = std::min<rlim_t>(Stack.rlim_max, CompilerStackSize);
  setrlimit(RLIMIT_STACK, &Stack);

  static char Spare[1 << 16];
  const stack_t Alternate{.ss_sp = Spare, .ss_size = sizeof Spare};
  sigaltstack(&Alternate, nullptr);
  struct sigaction Action{};
  Action.sa_sigaction = onFault;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigaction(SIGSEGV, &Action, nullptr);

  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { endWith(lastWords().TooLarge); });
  llvm::install_out_of_memory_new_handler();
}

} // namespace curepl
