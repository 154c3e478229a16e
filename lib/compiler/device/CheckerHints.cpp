#include "compiler/device/CheckerHints.h"

#include "compiler/ir/ParsedInput.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace curepl {

void keepSharedReads(Module &Unit) {
  for (GlobalVariable &Each : Unit.globals())
    if (Each.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED)
      Each.setExternallyInitialized(true);
}

void markCommonEnd(Function &Kernel) {
  const auto IsBarrier = [](const Instruction &Each) {
    return isa<CallInst>(Each) &&
           cast<CallInst>(Each).getCalledOperand()->getName().starts_with("llvm.nvvm.barrier");
  };
  if (!Kernel.hasFnAttribute(HasNoReturnStatement) || none_of(instructions(Kernel), IsBarrier))
    return;
  for (BasicBlock &Block : Kernel)
    if (isa<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> Builder(Block.getTerminator());
      Builder
          .CreateCall(InlineAsm::get(FunctionType::get(Builder.getVoidTy(), false), "pmevent 0;",
                                     "", /*hasSideEffects=*/true))
          ->setConvergent();
    }
}

} // namespace curepl
