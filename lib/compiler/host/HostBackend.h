// Makes an object file for each input.
//
// Variables are built at once and functions when something that runs first reaches them. A function
// keeps its first address for good: a later body is emitted under another name, and the executor
// patches a jump to it over the first one's entry.
#pragma once

#include "compiler/ir/Backend.h"

namespace curepl {

std::unique_ptr<Backend> createHostBackend(const StartCompiler &Config);

} // namespace curepl
