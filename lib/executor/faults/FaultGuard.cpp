#include "executor/faults/FaultGuard.h"

#include "executor/faults/InputFailure.h"
#include "executor/faults/StaticGuards.h"
#include "support/SymbolNames.h"
#include "llvm/Support/Threading.h"
#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>

using namespace llvm;

namespace curepl {
namespace {

/// Signal handlers have no other way to their state.
FaultGuard *TheGuard = nullptr;

constexpr size_t SignalStackSize = 256 << 10;
/// A fault this close to the stack pointer is the stack running out.
constexpr uintptr_t StackReach = 64 << 10;

/// The library's own handler works once in a process, and then says "called recursively".
[[noreturn]] void reportTermination() {
  const std::type_info *Thrown = abi::__cxa_current_exception_type();
  std::string Text = "terminate called without an active exception";
  if (Thrown) {
    Text = "terminate called after throwing an instance of '" +
           sourceName(std::string("_ZTS") + Thrown->name()).substr(strlen("typeinfo name for ")) +
           "'";
    try {
      throw;
    } catch (const std::exception &Cause) {
      Text += std::string("\n  what():  ") + Cause.what();
    } catch (...) { // NOLINT(bugprone-empty-catch): it has nothing more to tell.
    }
    // Or it would still be the active one in later inputs.
    abi::__cxa_end_catch();
  }
  std::fprintf(stderr, "%s\n", Text.c_str());
  std::abort();
}

/// Whether user code's call of the library function at `Address` can be abandoned.
bool holdsNoLock(uintptr_t Address, bool IsInterrupt) {
  Dl_info Found{};
  if (!dladdr(reinterpret_cast<void *>(Address), &Found))
    return false;
  const StringRef Name = Found.dli_sname ? Found.dli_sname : "";
  if (IsInterrupt)
    return Name == "pthread_join" || Name.ends_with("pthread_mutex_lock") ||
           Name == "_ZNSt6thread4joinEv" || Name.contains("_M_futex_wait_until");
  return is_contained({"abort", "raise", "gsignal", "kill", "__assert_fail", "qsort", "qsort_r",
                       "__cxa_throw", "__cxa_rethrow", "__cxa_pure_virtual", "_ZSt9terminatev",
                       "__cxa_call_terminate", "_Unwind_Resume"},
                      Name) ||
         Name.contains("__glibcxx_assert_fail");
}

/// The C++ and math libraries and the value printer lock nothing that a fault could leave locked.
bool isInLockFreeLibrary(uintptr_t Address) {
  Dl_info Found{};
  Dl_info Own{};
  if (!dladdr(reinterpret_cast<void *>(Address), &Found) ||
      !dladdr(static_cast<void *>(&TheGuard), &Own))
    return false;
  const StringRef File = Found.dli_fname;
  return Found.dli_fbase == Own.dli_fbase || File.contains("/libstdc++.") ||
         File.contains("/libm.");
}

} // namespace

/// Goes up the stack from the instruction that a signal stopped.
struct FaultGuard::Walk {
  Walk(const FaultGuard &Guard, Fault &Record, const ucontext_t &Context, bool IsInterrupt)
      : Guard(Guard), Record(Record), Stopped(Context.uc_mcontext.gregs[REG_RIP]),
        StackPointer(Context.uc_mcontext.gregs[REG_RSP]), IsInterrupt(IsInterrupt) {
    Record.FrameCount = 0;
    _Unwind_Backtrace(
        [](_Unwind_Context *Frame, void *Self) {
          return static_cast<Walk *>(Self)->step(Frame) ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        this);
  }

  bool step(_Unwind_Context *Frame) {
    const uintptr_t Address = _Unwind_GetIP(Frame);
    // For the frame that the address is in, this is its stack pointer.
    const uintptr_t Stack = _Unwind_GetCFA(Frame);
    if (Depth == 0 && Address != Stopped)
      return true;
    if (!Record.InOtherThread && Stack >= Guard.StackTop)
      return false;
    const uintptr_t Call = Depth++ == 0 ? Address : Address - 1;
    // strlen, memcpy and their like have no name here, and push nothing.
    if (Depth == 2 && !IsInterrupt && Stack == StackPointer + sizeof(void *))
      Risky = false;

    if (!Guard.Memory.holdsCode(Call)) {
      Risky =
          !holdsNoLock(Call, IsInterrupt) && (Risky || IsInterrupt || !isInLockFreeLibrary(Call));
      return true;
    }
    if (Risky)
      UnsafeUntil = reinterpret_cast<uintptr_t *>(Stack) - 1;
    Risky = false;
    if (Record.FrameCount < Record.Frames.size())
      Record.Frames[Record.FrameCount++] = Call;
    return true;
  }

  /// With no user code on the stack, the frames are the executor's or those of a tail call.
  bool canLeave() const { return !UnsafeUntil && (Record.FrameCount > 0 || !Risky); }

  const FaultGuard &Guard;
  Fault &Record;
  uintptr_t Stopped;
  uintptr_t StackPointer;
  bool IsInterrupt;
  size_t Depth = 0;
  /// The library frames since the last frame of user code may hold a lock.
  bool Risky = false;
  /// Where the outermost such call keeps its return address.
  uintptr_t *UnsafeUntil = nullptr;
};

FaultGuard::FaultGuard(const JitMemory &Memory, std::function<void(const Fault &)> OnFatal)
    : Memory(Memory), OnFatal(std::move(OnFatal)), SignalStack(SignalStackSize),
      Thread(get_threadid()) {
  TheGuard = this;
  std::set_terminate(reportTermination);
  const stack_t Stack{SignalStack.data(), 0, SignalStack.size()};
  sigaltstack(&Stack, nullptr);

  // No SA_RESTART: an interrupt should end a sleep or a read.
  struct sigaction Action{};
  Action.sa_sigaction = onSignal;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaddset(&Action.sa_mask, interruptSignal());
  // The terminal's Ctrl-C comes here directly, and the session forwards any other.
  sigaddset(&Action.sa_mask, SIGINT);
  for (const int Signal :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGINT, interruptSignal()})
    sigaction(Signal, &Action, nullptr);
}

void FaultGuard::onSignal(int Signal, siginfo_t *Info, void *Context) {
  if (Signal == SIGINT || Signal == interruptSignal())
    TheGuard->handleInterrupt(*static_cast<ucontext_t *>(Context));
  else
    TheGuard->handleFault(Signal, *Info, *static_cast<ucontext_t *>(Context));
}

// A library function may return to here, with the stack as no call would leave it.
__attribute__((force_align_arg_pointer)) void FaultGuard::leave() {
  siglongjmp(TheGuard->Escape, 1);
}

void FaultGuard::handleFault(int Signal, const siginfo_t &Info, ucontext_t &Context) {
  greg_t *Registers = Context.uc_mcontext.gregs;
  Fault Elsewhere{.InOtherThread = true};
  const bool IsGuarded = get_threadid() == Thread && Running;
  Fault &Record = IsGuarded ? Last : Elsewhere;
  Record.Signal = Signal;
  Record.Instruction = Registers[REG_RIP];
  Record.Address = reinterpret_cast<uintptr_t>(Info.si_addr);
  Record.IsStackOverflow =
      Signal == SIGSEGV && Record.Address - Registers[REG_RSP] + StackReach < 2 * StackReach;

  // After a call through a bad pointer, or to a function with no body, unwind from the caller.
  const bool CalledNoCode =
      Signal == SIGSEGV
          ? Record.Address == Record.Instruction
          : Signal == SIGILL && Memory.holdsCode(Record.Instruction) &&
                !_Unwind_FindEnclosingFunction(reinterpret_cast<char *>(Record.Instruction) + 1);
  if (CalledNoCode) {
    Registers[REG_RIP] = *reinterpret_cast<greg_t *>(Registers[REG_RSP]) - 1;
    Registers[REG_RSP] += sizeof(void *);
  }

  Record.IsFatal = !Walk(*this, Record, Context, false).canLeave() || !IsGuarded;
  if (Record.IsFatal)
    OnFatal(Record);
  Faulted = 1;
  leave();
}

void FaultGuard::handleInterrupt(const ucontext_t &Context) {
  if (!Running || Faulted || IgnoresInterrupts || get_threadid() != Thread)
    return;
  Last.Signal = interruptSignal();
  Faulted = 1;
  const Walk Stack(*this, Last, Context, true);
  if (Stack.canLeave())
    leave();
  if (Stack.UnsafeUntil)
    *Stack.UnsafeUntil = reinterpret_cast<uintptr_t>(&leave);
}

void FaultGuard::runCatching(function_ref<void()> Code) {
  try {
    Code();
  } catch (const InputFailure &Thrown) {
    Last.Exception = Thrown.what();
    Faulted = 1;
  } catch (const std::exception &Thrown) {
    Last.Exception =
        std::string("uncaught exception\n>>> Caught a std::exception!\n>>> ") + Thrown.what();
    Faulted = 1;
  } catch (const abi::__forced_unwind &) {
    throw;
  } catch (...) {
    Last.Exception = "uncaught exception\nException occurred. Recovering...";
    Faulted = 1;
  }
}

std::optional<Fault> FaultGuard::run(function_ref<void()> Code) {
  Last = {};
  Faulted = 0;
  StackTop = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (sigsetjmp(Escape, 1) == 0) {
    Running = 1;
    runCatching(Code);
  }
  Running = 0;
  abandonStaticGuards();
  return Faulted ? std::optional(Last) : std::nullopt;
}

} // namespace curepl
