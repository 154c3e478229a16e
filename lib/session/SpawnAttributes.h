#pragma once

#include <csignal>
#include <spawn.h>

namespace curepl {

/// A program that embeds a session may block signals, and the processes that we start need them.
class SpawnAttributes {
public:
  explicit SpawnAttributes(short MoreFlags = 0) {
    const sigset_t NoneBlocked{};
    posix_spawnattr_init(&Attributes);
    posix_spawnattr_setsigmask(&Attributes, &NoneBlocked);
    posix_spawnattr_setflags(&Attributes, static_cast<short>(POSIX_SPAWN_SETSIGMASK | MoreFlags));
  }
  SpawnAttributes(const SpawnAttributes &) = delete;
  ~SpawnAttributes() { posix_spawnattr_destroy(&Attributes); }

  const posix_spawnattr_t *get() const { return &Attributes; }

private:
  posix_spawnattr_t Attributes{};
};

} // namespace curepl
