#include "compiler/host/Entries.h"

#include "support/SymbolNames.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace curepl {
namespace {

/// The functions of llvm.global_ctors or llvm.global_dtors, by priority.
SmallVector<Function *> takeList(Module &Module, StringRef Name) {
  GlobalVariable *List = Module.getNamedGlobal(Name);
  if (!List)
    return {};
  SmallVector<std::pair<uint64_t, Function *>> Entries;
  for (Value *Operand : List->getInitializer()->operand_values()) {
    auto *Entry = cast<Constant>(Operand);
    Entries.emplace_back(cast<ConstantInt>(Entry->getOperand(0))->getZExtValue(),
                         cast<Function>(Entry->getOperand(1)));
  }
  List->eraseFromParent();
  stable_sort(Entries, less_first());
  return to_vector(make_second_range(Entries));
}

SmallVector<Function *> calleesOf(Function &Caller) {
  SmallVector<Function *> Callees;
  for (Instruction &Each : instructions(Caller))
    if (auto *Call = dyn_cast<CallBase>(&Each); Call && Call->getCalledFunction())
      Callees.push_back(Call->getCalledFunction());
  return Callees;
}

void addEntry(Function &Entry, HostCode &Code) {
  const SmallVector<Function *> Callees = calleesOf(Entry);
  const bool RunsStatement =
      Callees.size() == 1 && Callees[0]->getName().starts_with(StatementPrefix);
  // The mangled name of a function in an unnamed namespace has this mark too.
  const bool CallsInitialisers =
      Entry.getName().contains("_GLOBAL__") && !Entry.getName().starts_with("_Z");
  if (!RunsStatement && !CallsInitialisers) {
    Code.Entries.push_back(Entry.getName().str());
    return;
  }
  // A statement is called by the initialiser of a variable that nothing reads.
  for (Instruction &Each : instructions(Entry))
    if (auto *Store = dyn_cast<StoreInst>(&Each))
      cast<GlobalVariable>(Store->getPointerOperand())->setInitializer(nullptr);
  Entry.deleteBody();
  for (Function *Callee : Callees)
    if (RunsStatement)
      Code.Entries.push_back(Callee->getName().str());
    else
      addEntry(*Callee, Code);
}

} // namespace

void extractEntries(Module &Module, HostCode &Code) {
  for (Function *Constructor : takeList(Module, "llvm.global_ctors"))
    addEntry(*Constructor, Code);
  for (const Function *Destructor : takeList(Module, "llvm.global_dtors"))
    Code.Finalizers.push_back(Destructor->getName().str());
}

} // namespace curepl
