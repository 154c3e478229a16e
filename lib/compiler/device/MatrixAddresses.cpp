#include "compiler/device/MatrixAddresses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace curepl {
namespace {

bool isGenericAddressOfShared(const Value *Address) {
  if (!Address->getType()->isPointerTy() ||
      Address->getType()->getPointerAddressSpace() != NVPTXAS::ADDRESS_SPACE_GENERIC)
    return false;
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects);
  return all_of(Objects, [](const Value *Each) {
    return Each->getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
  });
}

} // namespace

void narrowMatrixAddresses(Function &Function) {
  for (Instruction &Each : instructions(Function)) {
    auto *Call = dyn_cast<IntrinsicInst>(&Each);
    if (!Call || !Call->getCalledFunction()->getName().starts_with("llvm.nvvm.wmma.") ||
        !isGenericAddressOfShared(Call->getArgOperand(0)))
      continue;
    IRBuilder<> Builder(Call);
    PointerType *Shared = Builder.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED);
    Call->setArgOperand(0, Builder.CreateAddrSpaceCast(Call->getArgOperand(0), Shared));
    Call->setCalledFunction(
        Intrinsic::getOrInsertDeclaration(Function.getParent(), Call->getIntrinsicID(), Shared));
  }
}

} // namespace curepl
