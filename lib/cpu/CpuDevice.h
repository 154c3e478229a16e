// The CPU device: a second implementation of the CUDA runtime API. It takes the same fatbinary as a
// GPU, translates the PTX to vector code, and runs it on all cores. See docs/cpu-device.md.
#pragma once

#include "llvm/Support/Error.h"
#include <functional>

namespace curepl::cpu {

/// Gives the function of that name, or null.
using Lookup = std::function<void *(llvm::StringRef Name)>;

/// Starts the device, once in a process. `Runtime` is NVIDIA's own runtime, which needs no driver
/// to give the names and texts of errors.
llvm::Expected<Lookup> openDevice(const Lookup &Runtime);

} // namespace curepl::cpu
