#include "executor/faults/StaticGuards.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringSwitch.h"
#include <cxxabi.h>

namespace curepl {
namespace {

/// Initialisers nest, so this is a stack.
llvm::SmallVectorImpl<abi::__guard *> &heldGuards() {
  thread_local llvm::SmallVector<abi::__guard *, 16> Guards;
  return Guards;
}

int acquireGuard(abi::__guard *Guard) {
  const int MustInitialise = abi::__cxa_guard_acquire(Guard);
  if (MustInitialise)
    heldGuards().push_back(Guard);
  return MustInitialise;
}

void releaseGuard(abi::__guard *Guard) {
  heldGuards().pop_back();
  abi::__cxa_guard_release(Guard);
}

void abortGuard(abi::__guard *Guard) {
  heldGuards().pop_back();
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
  while (!heldGuards().empty())
    abortGuard(heldGuards().back());
}

} // namespace curepl
