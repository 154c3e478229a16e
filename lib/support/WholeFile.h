// Writes a file all at once.
#pragma once

#include "llvm/Support/Error.h"

namespace curepl {

/// Whenever the process is killed, the file has its old contents or the new, and keeps its
/// mode. On a local file system no other file is left.
llvm::Error replaceFile(llvm::StringRef Path, llvm::StringRef Contents);

} // namespace curepl
