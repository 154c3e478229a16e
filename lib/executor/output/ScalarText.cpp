#include "executor/output/ScalarText.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include <sys/mman.h>

using namespace llvm;

namespace curepl {
namespace {

template <class... Ts> std::string formatted(const char *Format, Ts... Values) {
  std::string Text;
  raw_string_ostream(Text) << format(Format, Values...);
  return Text;
}

std::string characterText(StringRef Prefix, unsigned Code) {
  if (Prefix == "L")
    return formatted("L'\\x%08x'", Code);
  if (Prefix == "u")
    return formatted("u'\\u%04x'", Code);
  if (Prefix == "U")
    return formatted("U'\\U%08x'", Code);
  if (Code >= '\t' && Code <= '\r')
    return Prefix.str() + formatted("'\\%c'", "tnvfr"[Code - '\t']);
  return Prefix.str() + formatted(Code >= ' ' && Code < 0x7f ? "'%c'" : "'0x%02x'", Code);
}

bool isMapped(const char *Address) {
  const size_t Page = sys::Process::getPageSizeEstimate();
  return msync(const_cast<char *>(Address) - reinterpret_cast<uintptr_t>(Address) % Page, 1,
               MS_ASYNC) == 0;
}

std::string enumText(const Shape &Type, const APInt &Value) {
  const bool IsSigned = Type.Parts[0].Position != 0;
  const APInt Wide = IsSigned ? Value.sextOrTrunc(64) : Value.zextOrTrunc(64);
  std::string Text;
  ListSeparator Or(" ? ");
  for (const ShapePart &Enumerator : drop_begin(Type.Parts))
    if (Enumerator.Position == Wide.getZExtValue())
      Text += (Twine(Or) + "(" + Enumerator.Name + ")").str();
  return Text + " : (" + Type.Name + ") " + toString(Value, 10, IsSigned);
}

/// Takes one code point off the front, or returns nothing and leaves an ill-formed unit there.
std::optional<UTF32> takeCodePoint(StringRef &Bytes, size_t UnitSize) {
  UTF32 Code = 0;
  UTF32 *Into = &Code;
  const char *Next = Bytes.data();
  if (UnitSize == 1) {
    ConvertUTF8toUTF32(reinterpret_cast<const UTF8 **>(&Next), Bytes.bytes_end(), &Into, Into + 1,
                       strictConversion);
  } else if (UnitSize == 2) {
    ConvertUTF16toUTF32(reinterpret_cast<const UTF16 **>(&Next),
                        reinterpret_cast<const UTF16 *>(Bytes.end()), &Into, Into + 1,
                        strictConversion);
  } else if (Code = load<UTF32>(Next); Code <= UNI_MAX_LEGAL_UTF32) {
    ++Into;
    Next += UnitSize;
  }
  if (Into == &Code)
    return std::nullopt;
  Bytes = Bytes.drop_front(Next - Bytes.data());
  return Code;
}

} // namespace

APInt loadBits(const char *Address, uint64_t BitOffset, unsigned Width) {
  APInt Bytes(alignTo(BitOffset % 8 + Width, 8), 0);
  LoadIntFromMemory(Bytes, reinterpret_cast<const uint8_t *>(Address) + BitOffset / 8,
                    Bytes.getBitWidth() / 8);
  return Bytes.extractBits(Width, BitOffset % 8);
}

std::string addressText(const void *Address) {
  return "0x" + utohexstr(reinterpret_cast<uintptr_t>(Address), /*LowerCase=*/true);
}

std::string pointerText(const char *Pointer) {
  if (!Pointer)
    return "nullptr";
  return addressText(Pointer) + (isMapped(Pointer) ? "" : " <invalid memory address>");
}

std::string integerText(const Shape &Type, const APInt &Value) {
  if (Type.Kind == Shape::Form::Enum)
    return enumText(Type, Value);
  if (Type.Kind == Shape::Form::Bool)
    return Value.isZero() ? "false" : "true";
  if (Type.Kind == Shape::Form::Character)
    return characterText(Type.Name, Value.getZExtValue());
  return toString(Value, 10, Type.Kind == Shape::Form::Signed);
}

std::string floatingText(const Shape &Type, const void *Value) {
  if (Type.Size == sizeof(uint16_t)) {
    const APFloat Narrow(Type.Name.empty() ? APFloat::IEEEhalf() : APFloat::BFloat(),
                         APInt(16, load<uint16_t>(Value)));
    return formatted(Type.Name.empty() ? "%#.5g" : "%#.4g", Narrow.convertToDouble());
  }
  if (Type.Size == sizeof(float))
    return formatted("%#.6gf", load<float>(Value));
  if (Type.Size == sizeof(double))
    return formatted("%#.8g", load<double>(Value));
  return formatted("%#.8LgL", load<long double>(Value));
}

std::string stringText(const Shape &Character, StringRef Bytes) {
  struct Piece {
    UTF32 Code;
    bool IsPrintable;
  };
  std::vector<Piece> Pieces;
  bool IsBinary = false;
  while (!Bytes.empty()) {
    UTF32 Unit = 0;
    std::memcpy(&Unit, Bytes.data(), Character.Size);
    const std::optional<UTF32> Code = takeCodePoint(Bytes, Character.Size);
    if (!Code)
      Bytes = Bytes.drop_front(Character.Size);
    Pieces.push_back({Code.value_or(Unit), Code && Unit >= ' ' && Unit != 0x7f});
    IsBinary |= !Pieces.back().IsPrintable && Unit != 0 && (Unit < '\t' || Unit > '\r');
  }

  const std::optional<std::string> Locale = sys::Process::GetEnv("LANG");
  const bool ShowsUnicode =
      Character.Size == 1 || !Locale || StringRef(*Locale).contains_insensitive("utf");
  std::string Text = Character.Name + '"';
  bool AfterHex = false;
  for (const auto [Code, IsPrintable] : Pieces) {
    // Line breaks and tabs stay as they are in text, and are escaped among binary data.
    const bool NeedsHex = !IsPrintable && Code != 0 && IsBinary;
    char Encoded[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
    char *End = Encoded;
    if (std::exchange(AfterHex, NeedsHex) && Code < 0x80 && isHexDigit(static_cast<char>(Code)))
      Text += "\" \"";
    if (NeedsHex || Code == 0)
      Text += Code == 0 ? "\\0" : formatted("\\x%02x", Code);
    else if (Code >= 0x80 && !ShowsUnicode)
      Text += formatted(Code > 0xffff ? "\\U%08x" : "\\u%04x", Code);
    else if (ConvertCodePointToUTF8(Code, End))
      Text.append(Encoded, End);
  }
  return Text + '"';
}

} // namespace curepl
