#include "input/SourceText.h"

#include "input/Outline.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace curepl {

bool definesMain(StringRef Text) {
  Outline Whole;
  for (const StringRef Line : split(Text, '\n'))
    Whole.addLine(Line);
  return std::ranges::adjacent_find(Whole.tokens(),
                                    [](const OutlineToken &Name, const OutlineToken &Next) {
                                      return Name.is("main") && Next.is(clang::tok::l_paren);
                                    }) != Whole.tokens().end();
}

std::optional<std::string> contentsOfBlock(std::string Text) {
  Outline Whole;
  size_t Open = StringRef::npos;
  size_t Close = 0;
  for (const StringRef Line : split(Text, '\n')) {
    const size_t Start = Line.data() - Text.data();
    const bool WasInside = Whole.depth() > 0;
    const bool HadTokens = !Whole.tokens().empty();
    Whole.addLine(Line);
    if (Whole.tokens().size() > 1 ||
        (!Whole.tokens().empty() && !Whole.tokens()[0].is(clang::tok::l_brace)))
      return std::nullopt;
    const bool Opens = !HadTokens && !Whole.tokens().empty();
    if (Opens)
      Open = Start + Line.find('{');
    if ((WasInside || Opens) && Whole.depth() == 0)
      Close = Start + Line.split("//").first.rfind('}');
  }
  if (Open == StringRef::npos || Close <= Open)
    return std::nullopt;
  Text[Open] = Text[Close] = ' ';
  return Text;
}

} // namespace curepl
