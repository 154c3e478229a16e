// The cache folder, which other sessions use at the same time.
#pragma once

#include "support/Descriptor.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace curepl {

/// Creates the folder, for its user alone, and drops the files that are old or too many.
bool prepareCache(const std::string &Folder);

/// Where the entry for a key lies.
std::string cachePath(const std::string &Folder, llvm::StringRef Key);

/// Waits for any other process that is making this entry. The lock ends with the descriptor.
Descriptor lockCacheEntry(llvm::StringRef Path);

/// Adds a checksum to the contents, which Clang does not read.
bool storeInCache(llvm::StringRef Path, llvm::SmallVectorImpl<char> &Contents);
/// Clang checks only the start of a PCH, and crashes on damage further in.
void dropIfDamaged(const std::string &Path);

} // namespace curepl
