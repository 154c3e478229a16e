// The CPU device: a second implementation of the CUDA runtime API. It takes the same fatbinary as a
// GPU, translates the PTX to vector code, and runs it on all cores. See docs/cpu-device.md.
#pragma once

#include "llvm/Support/Error.h"
#include <functional>

namespace curepl::cpu {

/// Gives the function of that name, or null.
using Lookup = std::function<void *(llvm::StringRef Name)>;

/// Starts the device, once in a process. `Runtime` finds NVIDIA's own functions, of which the
/// texts of errors and cuRAND's host generators need no driver.
llvm::Expected<Lookup> openDevice(const Lookup &Runtime);

} // namespace curepl::cpu
