// Judges from an outline whether an input is finished. No name is looked up, so where C++ needs to
// know what a name is, this goes by how people write: `T *f()` declares, `n * f()` multiplies.
#pragma once

#include "input/Outline.h"
#include "llvm/ADT/ArrayRef.h"

namespace curepl {

enum class Completeness : unsigned char {
  Complete,
  /// More must follow: an operand, or the body of a loop or an `if`.
  Unfinished,
  /// The head of a function, a lambda, a class or a namespace.
  Head,
  /// Complete, unless `else`, `catch` or more of a concept follows.
  MayGoOn,
  /// Only a compiler finds these two: a head or a whole declaration, and the name of a type.
  MaybeHead,
  LoneType,
};

Completeness judge(llvm::ArrayRef<OutlineToken> Tokens);

/// Whether a line that starts with `First` belongs to an input that is waiting.
bool continues(Completeness Judged, const OutlineToken &First);

} // namespace curepl
