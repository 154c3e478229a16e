// How to print a value of some type. The compiler writes a ValueShape into the code as a string,
// and the executor reads the value's memory by it, so most printing needs no generated code.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace curepl {

struct ShapePart {
  /// A field's or enumerator's name; empty for a base class or an element type.
  std::string Name;
  /// An index into ValueShape::Shapes.
  unsigned Shape = 0;
  /// A field's offset in bits, or an enumerator's value.
  uint64_t Position = 0;
  /// Not zero for a bit-field.
  unsigned Width = 0;
  auto fields() { return std::tie(Name, Shape, Position, Width); }
};

struct Shape {
  enum class Form : uint8_t {
    Opaque,
    Bool,
    Signed,
    Unsigned,
    /// Name is the literal's prefix.
    Character,
    /// Name is "bfloat" for the 16-bit format with the exponent of a float.
    Floating,
    NullPointer,
    /// Name is the underlying type. The first part says if that is signed; the rest are
    /// enumerators.
    Enum,
    /// If it has a part, that describes what it points to.
    Pointer,
    /// A pointer to the characters that the one part describes.
    String,
    FunctionPointer,
    /// A field of reference type.
    Reference,
    Array,
    Record,
    /// Walked by a function of prelude/Printing.h, which names the parts by number.
    Visited,
    /// Printed by the user's cling::printValue. The one part has the base class's offset.
    Custom,
  };
  Form Kind = Form::Opaque;
  uint64_t Size = 0;
  std::string Name;
  std::vector<ShapePart> Parts;
  /// For Visited and Custom, which of the functions passed with the value to call.
  unsigned Function = 0;
  /// False for signed and unsigned char, which in an array or behind a pointer are bytes.
  bool IsText = false;
  auto fields() { return std::tie(Kind, Size, Name, Parts, Function, IsText); }
};

struct ValueShape {
  /// Empty if the text is for cling::printValue, and not to be printed.
  std::string TypeName;
  /// The first describes the value itself.
  std::vector<Shape> Shapes;
  /// The shape that prints its MIME bundle; zero if it has none.
  unsigned BundleShape = 0;
  unsigned FunctionCount = 0;
  /// The address is the host shadow of a device variable.
  bool OnDevice = false;
  /// Follows the value: where a function was defined, and its text.
  std::string Epilogue;
  auto fields() {
    return std::tie(TypeName, Shapes, BundleShape, FunctionCount, OnDevice, Epilogue);
  }
};

} // namespace curepl
