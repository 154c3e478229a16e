// What the front end hands to a listing, which quotes the source beside the code.
#pragma once

#include "llvm/ADT/StringMap.h"

namespace curepl {

/// The lines of the user's inputs and files, by "file:line".
using SourceLines = llvm::StringMap<llvm::StringRef>;

} // namespace curepl
