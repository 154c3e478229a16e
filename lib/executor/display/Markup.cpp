#include "executor/display/Markup.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/raw_ostream.h"
#include <charconv>

using namespace llvm;

namespace curepl::pictures {
namespace {

constexpr size_t MaxCharacters = 200;

std::string formatted(double Value, std::chars_format Format, int Precision) {
  char Text[32];
  return {Text, std::to_chars(Text, std::end(Text), Value, Format, Precision).ptr};
}

} // namespace

std::string plainText(Label Given) {
  std::string Text;
  const std::string Valid = json::fixUTF8(
      textOf(Given).take_front(UNI_MAX_UTF8_BYTES_PER_CODE_POINT * MaxCharacters + 1));
  StringRef Rest = Valid;
  for (size_t Count = 0; !Rest.empty() && Count < MaxCharacters; ++Count) {
    const StringRef Character = Rest.take_front(getNumBytesForUTF8(Rest[0]));
    Rest = Rest.drop_front(Character.size());
    if (isSpace(Character[0]))
      Text += ' ';
    else if ((isASCII(Character[0]) && !isPrint(Character[0])) ||
             is_contained({"\uFFFE", "\uFFFF"}, Character))
      Text += "\uFFFD";
    else
      Text += Character;
  }
  return Rest.empty() ? Text : Text + "...";
}

std::string escaped(Label Given) {
  std::string Text;
  raw_string_ostream Out(Text);
  printHTMLEscaped(plainText(Given), Out);
  return Text;
}

size_t columnsOf(StringRef Text) {
  const int Columns = sys::unicode::columnWidthUTF8(Text);
  return Columns < 0 ? Text.size() : Columns;
}

std::string numberText(double Value, int Digits) {
  return formatted(Value, std::chars_format::general, Digits);
}

std::string px(double Value) {
  const std::string Text = formatted(Value, std::chars_format::fixed, 1);
  return StringRef(Text).ends_with(".0") ? Text.substr(0, Text.size() - 2) : Text;
}

std::string quotedTitle(const Style &Look) {
  return Look.Title.Size == 0 ? "" : " \"" + plainText(Look.Title) + "\"";
}

std::string leftOutNote(size_t Count) {
  return Count == 0 ? "" : "; " + std::to_string(Count) + " cannot be drawn";
}

} // namespace curepl::pictures
