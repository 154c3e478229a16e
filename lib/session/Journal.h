// The accepted inputs, with all that it takes to rebuild a compiler or the executor from them.
#pragma once

#include "protocol/CompilerMessages.h"

namespace curepl {

struct JournalEntry {
  /// A comment has no text here, and only counts for `.undo`.
  CompileInput Input;
  HostCode Host;
  DeviceCode Device;
  std::string Comment;
  /// How many of the session's include folders the compilers knew after it.
  size_t IncludeFolderCount = 0;
  bool WaitForDevice = true;
};

using Journal = std::vector<JournalEntry>;

} // namespace curepl
