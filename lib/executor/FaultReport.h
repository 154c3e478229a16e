// Puts a fault in user code into words for the session, with the places on its stack.
#pragma once

#include "executor/faults/FaultGuard.h"
#include "executor/jit/Jit.h"

namespace curepl {

class Device;

/// `Cuda` is null if the session has no device.
RunReport reportFault(const Fault &Happened, const Jit &Linker, const JitMemory &Memory,
                      const Device *Cuda);

} // namespace curepl
