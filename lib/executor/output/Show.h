// The function that an input's last expression is handed to.
#pragma once

#include "executor/output/Relay.h"

namespace curepl {

class Device;

struct ShowContext {
  /// These two are null if the session has none.
  Device *Cuda = nullptr;
  Relay *Notebook = nullptr;
  const bool *WaitsForDevice = nullptr;
};

/// What user code gets for __curepl_show and __curepl_shown; null for any other name.
void *findShowFunction(llvm::StringRef Name, const ShowContext &Given);

} // namespace curepl
