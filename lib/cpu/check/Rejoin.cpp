#include "cpu/check/Rejoin.h"

#include "llvm/ADT/BitVector.h"
#include <set>

using namespace llvm;

namespace curepl::cpu {
namespace {

/// A step with no line may be the last one of an early return, merged with the kernel's own last.
bool hasWork(const Block &Each) {
  return Each.End != Block::Ending::Jump ||
         any_of(Each.Steps, [](const Step &Done) { return !isPure(Done) && Done.Own.Line != 0; });
}

/// The last block of the outermost loop around this one, or else itself.
unsigned endOfLoops(const Program &Code, unsigned Inside) {
  unsigned Last = Code.Blocks.size() - 1;
  while (Last > Inside &&
         none_of(Code.Blocks[Last].Successors, [&](unsigned Next) { return Next <= Inside; }))
    --Last;
  return Last;
}

} // namespace

unsigned findRejoin(const Program &Code, unsigned From) {
  const unsigned LoopEnd = endOfLoops(Code, From);
  BitVector Seen(Code.Blocks.size());
  unsigned Found = ExitBlock;
  for (std::set<unsigned> Ahead{From}; !Ahead.empty();) {
    const unsigned Index = Ahead.extract(Ahead.begin()).value();
    if (Ahead.empty() && Index > LoopEnd && hasWork(Code.Blocks[Index]))
      Found = Index;
    Seen.set(Index);
    for (const unsigned Next : Code.Blocks[Index].Successors) {
      if (Next == ExitBlock)
        return Found;
      if (!Seen.test(Next))
        Ahead.insert(Next);
    }
  }
  return Found;
}

} // namespace curepl::cpu
