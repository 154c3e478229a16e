#include "executor/StaticGuards.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringSwitch.h"
#include <cxxabi.h>

namespace curepl {
namespace {

/// Initialisers nest, so this is a stack.
thread_local llvm::SmallVector<abi::__guard *, 16> Held;

int acquireGuard(abi::__guard *Guard) {
  const int MustInitialise = abi::__cxa_guard_acquire(Guard);
  if (MustInitialise)
    Held.push_back(Guard);
  return MustInitialise;
}

void releaseGuard(abi::__guard *Guard) {
  Held.pop_back();
  abi::__cxa_guard_release(Guard);
}

void abortGuard(abi::__guard *Guard) {
  Held.pop_back();
  abi::__cxa_guard_abort(Guard);
}

} // namespace

void *findGuardFunction(llvm::StringRef Name) {
  return llvm::StringSwitch<void *>(Name)
      .Case("__cxa_guard_acquire", reinterpret_cast<void *>(&acquireGuard))
      .Case("__cxa_guard_release", reinterpret_cast<void *>(&releaseGuard))
      .Case("__cxa_guard_abort", reinterpret_cast<void *>(&abortGuard))
      .Default(nullptr);
}

void abandonStaticGuards() {
  while (!Held.empty())
    abortGuard(Held.back());
}

} // namespace curepl
