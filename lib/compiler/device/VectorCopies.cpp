#include "compiler/device/VectorCopies.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace curepl {

void widenVectorCopies(Function &Body) {
  constexpr uint64_t Width = 16;
  constexpr uint64_t MaxSize = 4 * Width;
  for (Instruction &Each : make_early_inc_range(instructions(Body))) {
    auto *Copy = dyn_cast<MemCpyInst>(&Each);
    const auto *Length = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
    if (!Length || Length->getZExtValue() % Width != 0 || Length->getZExtValue() > MaxSize ||
        Copy->isVolatile() ||
        std::min(Copy->getSourceAlign().valueOrOne(), Copy->getDestAlign().valueOrOne()) < Width)
      continue;
    IRBuilder<> Builder(Copy);
    Type *Vector = FixedVectorType::get(Builder.getInt32Ty(), 4);
    for (uint64_t Index = 0; Index < Length->getZExtValue() / Width; ++Index)
      Builder.CreateStore(Builder.CreateLoad(Vector, Builder.CreateConstInBoundsGEP1_64(
                                                         Vector, Copy->getRawSource(), Index)),
                          Builder.CreateConstInBoundsGEP1_64(Vector, Copy->getRawDest(), Index));
    Copy->eraseFromParent();
  }
}

} // namespace curepl
