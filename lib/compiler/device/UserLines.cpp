#include "compiler/device/UserLines.h"

#include "support/LibraryHeaders.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace curepl {

void moveToUserLines(Function &Body) {
  for (Instruction &Each : instructions(Body)) {
    const DILocation *Place = Each.getDebugLoc();
    // The checker trusts these libraries' reads, and knows them by their files.
    if (Place && isa<LoadInst>(Each) && isCubOrThrustHeader(Place->getFilename()))
      continue;
    while (Place && isLibraryHeader(Place->getFilename()))
      Place = Place->getInlinedAt();
    if (Place)
      Each.setDebugLoc(Place);
  }
}

} // namespace curepl
