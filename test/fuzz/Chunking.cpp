// Cutting lines into inputs loses nothing, and looking ahead foretells the real cuts.
#include "Fuzzer.h"
#include "input/Chunker.h"
#include "input/Includes.h"
#include "input/SourceText.h"
#include "llvm/ADT/StringExtras.h"

using namespace curepl;
using namespace llvm;

namespace {

std::string withoutSpace(StringRef Text) {
  std::string Rest = Text.str();
  std::erase_if(Rest, isSpace);
  return Rest;
}

} // namespace

void fuzz(StringRef Text) {
  // The session deals with these before the chunker sees a line.
  if (Text.contains('\0') || Text.contains('\r'))
    return;
  Chunker Lines;
  const std::vector<Chunk> Foreseen = Lines.foresee(Text, 4, [](StringRef) { return false; });
  size_t Confirmed = 0;
  std::string Cut;
  for (const StringRef Line : split(Text, '\n'))
    for (const Chunk &Each : Lines.addLine(Line)) {
      Cut += Each.Text;
      if (Each.HasCode && Confirmed < Foreseen.size()) {
        assert(Each.Text == Foreseen[Confirmed].Text);
        ++Confirmed;
      }
    }
  assert(Confirmed == Foreseen.size());
  const bool IsCutShort = Lines.needsMore();
  Cut += Lines.flush().value_or(Chunk()).Text;
  assert(IsCutShort || withoutSpace(Cut) == withoutSpace(Text));

  Lines.abandon("{");
  for (const StringRef Line : split(Text, '\n'))
    Lines.addLine(Line);

  assert(findOpeningIncludes(Text).End <= Text.size());
  assert(!definesMain(Text) || Text.contains("m"));
  assert(contentsOfBlock(Text.str()).value_or(Text.str()).size() == Text.size());
}
