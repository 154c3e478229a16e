// The destructors and atexit functions of user code, kept by input so that undoing one runs its
// own.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

namespace curepl {

class ExitHandlers {
public:
  struct Handler {
    void (*Function)(void *);
    void *Argument;
    unsigned Input;
  };

  void add(const Handler &Added) {
    const std::scoped_lock Guard(Lock);
    Handlers.push_back(Added);
  }

  /// For the main thread's thread_local objects, which go before all others.
  void addForThread(const Handler &Added) {
    const std::scoped_lock Guard(Lock);
    ForThread.push_back(Added);
  }

  /// Removes the newest handler of the inputs from `First` on. Running it may add more.
  std::optional<Handler> takeNewest(unsigned First) {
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

private:
  std::mutex Lock;
  std::vector<Handler> Handlers;
  std::vector<Handler> ForThread;
};

} // namespace curepl
