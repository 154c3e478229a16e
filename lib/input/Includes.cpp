#include "input/Includes.h"

using namespace llvm;

namespace curepl {

OpeningIncludes findOpeningIncludes(StringRef Text) {
  OpeningIncludes Found;
  const size_t Size = Text.size();
  for (Text = Text.ltrim(); !Text.empty(); Text = Text.ltrim()) {
    const auto [Line, Rest] = Text.split('\n');
    if (Text.starts_with("/*") && Text.drop_front(2).contains("*/")) {
      Text = Text.drop_front(2).split("*/").second;
      continue;
    }
    if (Line.rtrim().ends_with("\\"))
      return Found;
    if (Line.starts_with("//")) {
      Text = Rest;
      continue;
    }
    const auto Takes = [&](StringRef Word) {
      return (Text = Text.ltrim(" \t")).consume_front(Word);
    };
    if (!Takes("#") || !Takes("include") || !Takes("<") || !Line.contains('>'))
      return Found;
    Found.Headers.push_back(Text.split('>').first.str());
    Text = Text.split('>').second;
    Found.End = Size - Text.size();
  }
  Found.AreEverything = true;
  return Found;
}

} // namespace curepl
