// Numbers, characters and strings in Cling's formats.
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

std::string addressText(const void *Address);

/// For a Bool, Signed, Unsigned or Character shape.
std::string integerText(const Shape &Type, const llvm::APInt &Value);

std::string floatingText(const Shape &Type, const void *Value);

/// A quoted literal of `Bytes`, which holds characters of the given shape.
std::string stringText(const Shape &Character, llvm::StringRef Bytes);

} // namespace curepl
