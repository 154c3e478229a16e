// Each fuzzer defines `fuzz`, and states what must hold with `assert`.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <cassert>

void fuzz(llvm::StringRef Text);

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  fuzz({Data, Size});
  return 0;
}
