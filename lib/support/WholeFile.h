#pragma once

#include "llvm/Support/Error.h"

namespace curepl {

/// Whenever the process is killed, the file has its old contents or the new, and no other is left.
llvm::Error replaceFile(llvm::StringRef Path, llvm::StringRef Contents);

} // namespace curepl
