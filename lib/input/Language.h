#pragma once

#include "clang/Basic/LangOptions.h"

namespace curepl {

/// The dialect in which input is lexed before a compiler sees it.
const clang::LangOptions &cxxOptions();

} // namespace curepl
