#include "executor/jit/ExitHandlers.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Threading.h"
#include <cxxabi.h>

using namespace llvm;

namespace curepl {
namespace {

/// The functions that user code calls have no room for context.
ExitHandlers *TheHandlers = nullptr;

int addDestructor(ExitHandlers::Callback Function, void *Object) {
  TheHandlers->add(Function, Object);
  return 0;
}

int addExitFunction(ExitHandlers::Callback Function) { return addDestructor(Function, nullptr); }

} // namespace

ExitHandlers::ExitHandlers(const JitMemory &Memory) : Memory(Memory) { TheHandlers = this; }

void *ExitHandlers::findFunction(StringRef Name) {
  const auto AddThreadDestructor = [](Callback Function, void *Object, uintptr_t Input) {
    return TheHandlers->addForThread(Function, Object, Input);
  };
  return StringSwitch<void *>(Name)
      .Case("__cxa_atexit", reinterpret_cast<void *>(&addDestructor))
      .Case("__cxa_thread_atexit", reinterpret_cast<void *>(+AddThreadDestructor))
      .Case("atexit", reinterpret_cast<void *>(&addExitFunction))
      .Default(nullptr);
}

void ExitHandlers::add(Callback Function, void *Object) {
  // A static local is built when first used, but belongs to the input that defined it.
  const unsigned Input = Running == 0 ? 0 : Memory.ownerOfData(Object).value_or(Running);
  const std::scoped_lock Guard(Lock);
  Handlers.push_back({Function, Object, Input});
}

/// `Input` comes from markThreadDestructors, but a library's object passes a real handle.
int ExitHandlers::addForThread(Callback Function, void *Object, uintptr_t Input) {
  if (static_cast<pid_t>(get_threadid()) != MainThread)
    return abi::__cxa_thread_atexit(Function, Object, this);
  const std::scoped_lock Guard(Lock);
  ForThread.push_back({Function, Object, Input > Running ? 0 : static_cast<unsigned>(Input)});
  return 0;
}

std::optional<ExitHandlers::Handler> ExitHandlers::takeNewest(unsigned First) {
  const std::scoped_lock Guard(Lock);
  for (std::vector<Handler> *List : {&ForThread, &Handlers})
    for (auto Each = List->end(); Each != List->begin();)
      if ((--Each)->Input >= First) {
        const Handler Taken = *Each;
        List->erase(Each);
        return Taken;
      }
  return std::nullopt;
}

} // namespace curepl
