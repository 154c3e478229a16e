// The executor's half of <curepl/Display.h>.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <atomic>

namespace curepl {

class Device;
class Relay;

/// What user code gets for a function of that header; null for any other name. `Cuda` and
/// `Notebook` are null if the session has none. Nothing is shown while `Muted` is set.
void *findDisplayFunction(llvm::StringRef Name, Device *Cuda, Relay *Notebook,
                          const std::atomic<bool> &Muted);

} // namespace curepl
