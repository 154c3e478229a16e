// The destructors and atexit functions of user code, kept by input so that undoing one runs its
// own.
#pragma once

#include "executor/jit/JitMemory.h"
#include <unistd.h>

namespace curepl {

/// There is one in a process.
class ExitHandlers {
public:
  using Callback = void (*)(void *);
  struct Handler {
    Callback Function;
    void *Argument;
    unsigned Input;
  };

  explicit ExitHandlers(const JitMemory &Memory);

  /// A stand-in for one of the functions that register a handler, or null for any other name.
  static void *findFunction(llvm::StringRef Name);

  void add(Callback Function, void *Object = nullptr);

  /// Removes the newest handler of the inputs from `First` on. Running it may add more.
  std::optional<Handler> takeNewest(unsigned First);

  /// The input that is running; zero while a library's objects are built.
  unsigned Running = 0;

private:
  int addForThread(Callback Function, void *Object, uintptr_t Input);

  const JitMemory &Memory;
  const pid_t MainThread = getpid();
  std::mutex Lock;
  std::vector<Handler> Handlers;
  /// Of the main thread's thread_local objects, which go before all others.
  std::vector<Handler> ForThread;
};

} // namespace curepl
