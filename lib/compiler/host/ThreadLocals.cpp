#include "compiler/host/ThreadLocals.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace curepl {

void lowerLibraryTls(Module &Unit, DefinitionStore &Store) {
  for (GlobalVariable &Variable : make_early_inc_range(Unit.globals())) {
    if (!Variable.isThreadLocal() || Store[Variable.getName()].Definition)
      continue;
    for (User *Each : make_early_inc_range(Variable.users())) {
      auto *Access = dyn_cast<IntrinsicInst>(Each);
      if (!Access || Access->getIntrinsicID() != Intrinsic::threadlocal_address)
        continue;
      IRBuilder<> Builder(Access);
      PointerType *Pointer = Builder.getPtrTy();
      Access->replaceAllUsesWith(Builder.CreateCall(
          Unit.getOrInsertFunction("dlsym", Pointer, Pointer, Pointer),
          {ConstantPointerNull::get(Pointer), Builder.CreateGlobalString(Variable.getName())}));
      Access->eraseFromParent();
    }
    if (Variable.use_empty())
      Variable.eraseFromParent();
  }
}

void markThreadDestructors(Module &Input, unsigned Number) {
  Function *Register = Input.getFunction("__cxa_thread_atexit");
  if (!Register)
    return;
  IRBuilder<> Builder(Input.getContext());
  for (User *Each : Register->users())
    if (auto *Call = dyn_cast<CallBase>(Each))
      Call->setArgOperand(2, Builder.CreateIntToPtr(Builder.getInt64(Number), Builder.getPtrTy()));
}

} // namespace curepl
