// `.time`. A statement is run in batches that are long beside the cost of waiting for the device,
// so the device's time is that of launches in a loop, on whatever stream and by whatever library.
#pragma once

#include "executor/cuda/LaunchWatch.h"
#include "executor/faults/FaultGuard.h"

namespace curepl {

/// Returns the report, or nothing after an interrupt or a failed launch. `Launches` is null without
/// CUDA.
std::string timeStatements(llvm::ArrayRef<void (*)()> Statements, const FaultGuard &Guard,
                           LaunchWatch *Launches);

} // namespace curepl
