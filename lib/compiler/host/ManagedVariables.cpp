#include "compiler/host/ManagedVariables.h"

#include "support/SymbolNames.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace curepl {
namespace {

/// A plain load could not be moved out of a loop that stores to the variable.
FunctionCallee declareAccessor(Module &Unit) {
  PointerType *Pointer = PointerType::getUnqual(Unit.getContext());
  FunctionCallee Accessor = Unit.getOrInsertFunction("__curepl_managed", Pointer, Pointer);
  auto *Declared = cast<Function>(Accessor.getCallee());
  Declared->setMemoryEffects(MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
  Declared->setDoesNotThrow();
  Declared->setWillReturn();
  Declared->setSpeculatable();
  return Accessor;
}

} // namespace

void lowerManagedVariables(Module &Unit, const StringMap<std::string> &Managed, unsigned Input,
                           HostCode &Code) {
  for (const auto &[Name, DeviceSymbol] : Managed) {
    GlobalVariable *Variable = Unit.getNamedGlobal(Name);
    if (!Variable)
      continue;
    Variable->setInitializer(nullptr);
    Variable->setLinkage(GlobalValue::ExternalLinkage);
    Variable->setDSOLocal(false);
    Variable->setName(Name + VersionSuffix + Twine(Input));
    Constant *Holder = Unit.getOrInsertGlobal(Name, Variable->getType());

    convertUsersOfConstantsToInstructions({Variable});
    for (Use &Operand : make_early_inc_range(Variable->uses())) {
      auto *User = dyn_cast<Instruction>(Operand.getUser());
      if (auto *Merge = dyn_cast_or_null<PHINode>(User))
        User = Merge->getIncomingBlock(Operand)->getTerminator();
      if (User)
        Operand.set(IRBuilder<>(User).CreateCall(declareAccessor(Unit), Holder));
    }
    if (!Variable->use_empty())
      Code.ManagedAddresses.push_back({Variable->getName().str(), DeviceSymbol});
  }
}

} // namespace curepl
