#include "HistoryFile.h"

#include "support/Environment.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace curepl {

HistoryFile::HistoryFile() {
  const std::string State = userFolder("XDG_STATE_HOME", ".local/state");
  Path = sys::Process::GetEnv("CUREPL_HISTORY")
             .value_or(State.empty() ? "" : State + "/curepl/history");
}

std::vector<std::string> HistoryFile::read() const {
  std::vector<std::string> Entries;
  if (const auto File = MemoryBuffer::getFile(Path))
    for (const StringRef Line : split((*File)->getBuffer(), '\n'))
      if (std::optional<std::string> Entry = expectedToOptional(json::parse<std::string>(Line)))
        Entries.push_back(std::move(*Entry));
  return Entries;
}

void HistoryFile::append(StringRef Entry) const {
  int File = -1;
  std::ignore = sys::fs::create_directories(sys::path::parent_path(Path), true, sys::fs::owner_all);
  if (sys::fs::openFileForWrite(Path, File, sys::fs::CD_OpenAlways, sys::fs::OF_Append, 0600))
    return;
  std::string Line;
  raw_string_ostream(Line) << json::Value(json::fixUTF8(Entry)) << '\n';
  // One write, so that another session's entry cannot land inside this one.
  raw_fd_ostream Out(File, /*shouldClose=*/true, /*unbuffered=*/true);
  Out << Line;
  Out.clear_error();
}

} // namespace curepl
