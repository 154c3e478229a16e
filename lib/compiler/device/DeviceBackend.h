// Makes a fatbinary for each input that adds or changes a kernel or a device variable.
//
// A fatbinary is self-contained: it has the kernels and a private copy of every function that they
// reach, so they are optimised as in a whole program. When one of those functions gets a new body,
// the kernels that reach it go into the next fatbinary again.
#pragma once

#include "compiler/ir/Backend.h"

namespace curepl {

llvm::Expected<std::unique_ptr<Backend>> createDeviceBackend(const StartCompiler &Config);

} // namespace curepl
