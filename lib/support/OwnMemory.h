#pragma once

#include "llvm/ADT/ArrayRef.h"
#include <sys/uio.h>
#include <unistd.h>

namespace curepl {

/// Copies from this process's memory. Returns false, where a plain copy would fault.
inline bool tryToRead(const char *Address, llvm::MutableArrayRef<char> Into) {
  const iovec Local{Into.data(), Into.size()};
  const iovec Remote{const_cast<char *>(Address), Into.size()};
  return process_vm_readv(getpid(), &Local, 1, &Remote, 1, 0) == static_cast<ssize_t>(Into.size());
}

} // namespace curepl
