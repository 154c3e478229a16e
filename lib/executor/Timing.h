// `.time`. A statement is run in batches that are long beside the cost of waiting for the device,
// so the device's time is that of launches in a loop, on whatever stream and by whatever library.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include <string>

namespace curepl {

/// `Run` returns false to stop. `Wait` waits for the device and returns false if that failed; it is
/// null without one. Returns the report, or nothing if stopped.
std::string timeStatement(llvm::function_ref<bool(size_t Times)> Run,
                          llvm::function_ref<bool()> Wait, llvm::function_ref<bool()> HasLaunched);

} // namespace curepl
