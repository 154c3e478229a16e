// Ends a kernel that faults, traps or asserts, and not the process.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include <driver_types.h>

namespace curepl::cpu {

/// Call once. Faults outside `runEscapable` still go to the handlers that were there.
void catchDeviceFaults();

/// The work must hold no lock and own nothing wherever it can fault.
cudaError_t runEscapable(llvm::function_ref<void()> Work);

/// Makes this thread's `runEscapable` return the error.
[[noreturn]] void escape(cudaError_t Status);

} // namespace curepl::cpu
