// `curepl --doctor`.
#pragma once

#include "curepl/Options.h"
#include "llvm/Support/raw_ostream.h"

namespace curepl {

/// Reports what a session with these options would find, and what to do about what it would lack.
/// Returns whether such a session runs code.
bool runDoctor(const Options &Chosen, llvm::raw_ostream &Out);

} // namespace curepl
