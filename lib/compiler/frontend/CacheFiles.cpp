#include "compiler/frontend/CacheFiles.h"

#include "protocol/Codec.h"
#include "support/WholeFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <fcntl.h>

using namespace llvm;

namespace curepl {

constexpr uint64_t MaxCacheSize = uint64_t{2} << 30;

bool prepareCache(const std::string &Folder) {
  if (Folder.empty() || sys::fs::create_directories(Folder, true, sys::fs::owner_all))
    return false;
  pruneCache(Folder, {.Expiration = std::chrono::days(30), .MaxSizeBytes = MaxCacheSize});
  return true;
}

std::string cachePath(const std::string &Folder, StringRef Key) {
  // pruneCache only looks at files with this prefix.
  return Folder + "/llvmcache-" + utohexstr(xxh3_64bits(Key), true, 16) + ".pch";
}

Descriptor lockCacheEntry(StringRef Path) {
  // One byte of one file for each entry, so that locks do not pile up as files.
  Descriptor Locks(open((sys::path::parent_path(Path) + "/lock").str().c_str(),
                        O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  struct flock Byte{
      .l_type = F_WRLCK, .l_start = static_cast<off_t>(xxh3_64bits(Path) >> 34), .l_len = 1};
  fcntl(Locks.get(), F_OFD_SETLKW, &Byte);
  return Locks;
}

bool storeInCache(StringRef Path, SmallVectorImpl<char> &Contents) {
  append_range(Contents, encode(xxh3_64bits(toStringRef(Contents))));
  return !errorToBool(replaceFile(Path, toStringRef(Contents)));
}

void dropIfDamaged(const std::string &Path) {
  const auto File = MemoryBuffer::getFile(Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!File)
    return;
  const StringRef Checksum = (*File)->getBuffer().take_back(sizeof(uint64_t));
  if (decode<uint64_t>(Checksum) != xxh3_64bits((*File)->getBuffer().drop_back(Checksum.size())))
    unlink(Path.c_str());
}

} // namespace curepl
