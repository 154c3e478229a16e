// The accepted inputs, with all that it takes to rebuild a compiler or the executor from them.
#pragma once

#include "protocol/CompilerMessages.h"

namespace curepl {

struct JournalEntry {
  /// A comment or a precompiled #include has no text here.
  CompileInput Input;
  HostCode Host;
  DeviceCode Device;
  /// What was typed, if that is not the input's text.
  std::string Typed;
  /// The headers that it adds to the PCH.
  std::vector<std::string> Headers;
  /// How many of the session's include folders the compilers knew after it.
  size_t IncludeFolderCount = 0;
  bool WaitForDevice = true;
};

using Journal = std::vector<JournalEntry>;

} // namespace curepl
