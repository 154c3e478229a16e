// A type that was entered again has the name of the earlier one, so Clang's "no known conversion
// from 'Cfg' to 'Cfg'" needs a word on which is which.
#pragma once

#include "clang/Basic/Diagnostic.h"

namespace curepl {

/// A sentence on each type in the diagnostic whose name a later input has taken.
std::vector<std::string> explainEarlierTypes(const clang::Diagnostic &Info);

} // namespace curepl
