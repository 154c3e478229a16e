#include "compiler/device/FunctionPointers.h"

#include "compiler/ir/Unit.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace curepl {
namespace {

constexpr StringLiteral DispatcherPrefix = "__curepl_dispatch_";
/// The low bit of a pointer to member function marks it as virtual.
constexpr uint64_t NumberStep = 16;

FunctionType *withPointerFirst(FunctionType *Signature) {
  SmallVector<Type *> Parameters{PointerType::getUnqual(Signature->getContext())};
  append_range(Parameters, Signature->params());
  return FunctionType::get(Signature->getReturnType(), Parameters, false);
}

FunctionType *keyOf(FunctionType *Signature) {
  return cast<FunctionType>(withoutStructNames(Signature));
}

} // namespace

bool FunctionPointers::isDispatcher(const Symbol &Function) {
  return Function.Name.starts_with(DispatcherPrefix);
}

void FunctionPointers::numberFunctions(Module &Module) {
  for (Function &Each : Module) {
    Each.removeDeadConstantUsers();
    if (Each.hasKernelCallingConv() || !Each.hasAddressTaken())
      continue;
    const uint64_t Number =
        Numbers.try_emplace(&Store[Each.getName()], (Numbers.size() + 1) * NumberStep)
            .first->second;
    Constant *Pointer = ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(Module.getContext()), Number), Each.getType());
    Each.replaceUsesWithIf(Pointer, std::not_fn(isCallee));
  }
}

void FunctionPointers::lower(Module &Module) {
  numberFunctions(Module);
  SmallVector<CallInst *> Calls;
  for (Function &Caller : Module)
    for (Instruction &Each : instructions(Caller))
      if (auto *Call = dyn_cast<CallInst>(&Each); Call && Call->isIndirectCall())
        Calls.push_back(Call);

  for (CallInst *Call : Calls) {
    FunctionType *Signature = Call->getFunctionType();
    const std::string Fresh = (DispatcherPrefix + Twine(Dispatchers.size())).str();
    const std::string &Name =
        Dispatchers.try_emplace(keyOf(Signature), Dispatcher{Fresh}).first->second.Name;
    SmallVector<Value *> Arguments{Call->getCalledOperand()};
    append_range(Arguments, Call->args());
    CallInst *Dispatch = IRBuilder<>(Call).CreateCall(
        Module.getOrInsertFunction(Name, withPointerFirst(Signature)), Arguments);
    Dispatch->setConvergent();
    Call->replaceAllUsesWith(Dispatch);
    Call->eraseFromParent();
  }
}

void FunctionPointers::define(Module &Module, FunctionType *Signature, const Dispatcher &Switch) {
  LLVMContext &Context = Module.getContext();
  Function *Body = Function::Create(withPointerFirst(Signature), GlobalValue::ExternalLinkage,
                                    Switch.Name, Module);
  Body->addFnAttr(Attribute::AlwaysInline);
  Body->setConvergent();
  const SmallVector<Value *> Arguments(make_pointer_range(drop_begin(Body->args())));

  IRBuilder<> Builder(BasicBlock::Create(Context, "", Body));
  BasicBlock *Invalid = BasicBlock::Create(Context, "", Body);
  SwitchInst *Cases =
      Builder.CreateSwitch(Builder.CreatePtrToInt(Body->getArg(0), Builder.getInt64Ty()), Invalid);
  Builder.SetInsertPoint(Invalid);
  Builder.CreateIntrinsic(Intrinsic::trap, {});
  Builder.CreateUnreachable();

  for (Symbol *Callee : *Switch.Callees) {
    Builder.SetInsertPoint(BasicBlock::Create(Context, "", Body));
    Cases->addCase(Builder.getInt64(Numbers[Callee]), Builder.GetInsertBlock());
    CallInst *Call =
        Builder.CreateCall(Module.getOrInsertFunction(Callee->Name, Signature), Arguments);
    Call->setAttributes(Callee->function()->getAttributes().removeFnAttributes(Context));
    if (Call->getType()->isVoidTy())
      Builder.CreateRetVoid();
    else
      Builder.CreateRet(Call);
  }
}

SymbolSet FunctionPointers::updateDispatchers(const Module &Like,
                                              function_ref<bool(Symbol &)> CanBuild) {
  std::unique_ptr<Module> Updated;
  for (auto &[Signature, Switch] : Dispatchers) {
    std::vector<Symbol *> Callees;
    for (Symbol *Each : make_first_range(Numbers))
      if (Each->function() && keyOf(Each->function()->getFunctionType()) == Signature &&
          CanBuild(*Each))
        Callees.push_back(Each);
    if (Switch.Callees == Callees)
      continue;
    Switch.Callees = std::move(Callees);
    if (!Updated)
      Updated = copyIntoUnit(Store, {}, Like);
    define(*Updated, Signature, Switch);
    Store.rebind({{Switch.Name, Switch.Name}});
  }
  return Updated ? Store.add(std::move(Updated)) : SymbolSet();
}

} // namespace curepl
