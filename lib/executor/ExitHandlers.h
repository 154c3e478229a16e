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

  /// Removes the newest handler of the inputs from `First` on. Running it may add more.
  std::optional<Handler> takeNewest(unsigned First) {
    const std::scoped_lock Guard(Lock);
    for (auto Each = Handlers.end(); Each != Handlers.begin();)
      if ((--Each)->Input >= First) {
        const Handler Taken = *Each;
        Handlers.erase(Each);
        return Taken;
      }
    return std::nullopt;
  }

private:
  std::mutex Lock;
  std::vector<Handler> Handlers;
};

} // namespace curepl
