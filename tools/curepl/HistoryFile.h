// The prompt's history: one JSON string a line, only ever appended to, so that sessions can share
// the file and a crash loses nothing.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <vector>

namespace curepl {

class HistoryFile {
public:
  /// How many of the newest entries the prompt offers.
  static constexpr int MaxEntries = 10'000;

  HistoryFile();

  std::vector<std::string> read() const;
  void append(llvm::StringRef Entry) const;

private:
  /// Empty if there is to be no file.
  std::string Path;
};

} // namespace curepl
