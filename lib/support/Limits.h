// What curepl refuses for its size. docs/usage.md states each.
#pragma once

#include <cstddef>

namespace curepl {

inline constexpr size_t MaxInputSize = size_t{16} << 20;
/// A line that is refused is still read this far, to find what it opens or closes.
inline constexpr size_t MaxSkippedLineSize = 4 * MaxInputSize;
inline constexpr size_t MaxSourceFileSize = size_t{256} << 20;
/// Clang's own, which it does not apply to the arguments of macros.
inline constexpr size_t MaxBracketDepth = 2048;
/// Clang recurses on every kind of nesting, and counts only brackets and templates.
inline constexpr size_t CompilerStackSize = size_t{16} << 20;

} // namespace curepl
