// Finds the `#include <...>` lines that open a text.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <vector>

namespace curepl {

struct OpeningIncludes {
  std::vector<std::string> Headers;
  /// Where the last one ends.
  size_t End = 0;
  /// Nothing else follows but comments.
  bool AreEverything = false;
};

/// Stops at the first thing that is not a comment or such a line.
OpeningIncludes findOpeningIncludes(llvm::StringRef Text);

} // namespace curepl
