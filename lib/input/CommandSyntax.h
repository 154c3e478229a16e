// Takes meta commands and their arguments apart.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace curepl {

/// Whether the text, which follows the commands' prefix, is that command and not a longer word.
bool startsWithCommand(llvm::StringRef Text, llvm::StringRef Name);

llvm::StringRef unquoted(llvm::StringRef Name);

/// Splits `file(arguments)` before the parenthesis.
std::pair<llvm::StringRef, llvm::StringRef> splitCall(llvm::StringRef Call);

/// The function that `.x` calls in a file.
std::string functionNameFor(llvm::StringRef Path);

/// Splits `kernel sm_NN`, where the architecture may be missing.
std::pair<llvm::StringRef, llvm::StringRef> splitArchitecture(llvm::StringRef Argument);

} // namespace curepl
