// Numbers, enums, pointers, characters and strings in Cling's formats.
#pragma once

#include "protocol/Shape.h"
#include "llvm/ADT/APInt.h"
#include <cstring>

namespace curepl {

/// From an address of any alignment.
template <class T> T load(const void *Address) {
  T Value;
  std::memcpy(&Value, Address, sizeof Value);
  return Value;
}

llvm::APInt loadBits(const char *Address, uint64_t BitOffset, unsigned Width);

std::string addressText(const void *Address);

/// Says so if the pointer is null or leads nowhere.
std::string pointerText(const char *Pointer);

/// For a Bool, Signed, Unsigned, Character or Enum shape.
std::string integerText(const Shape &Type, const llvm::APInt &Value);

std::string floatingText(const Shape &Type, const void *Value);

/// A quoted literal of `Bytes`, which holds characters of the given shape.
std::string stringText(const Shape &Character, llvm::StringRef Bytes);

} // namespace curepl
