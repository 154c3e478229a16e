#include "compiler/device/Variables.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace curepl {
namespace {

using Role = DeviceVariable::Role;

constexpr StringLiteral TableName = "__curepl_addresses";

/// Whether it matters which copy of the variable code sees.
bool hasState(const GlobalVariable &Variable) {
  return !Variable.isConstant() && Variable.getAddressSpace() != ADDRESS_SPACE_SHARED;
}

/// Replaces the addresses of `Foreign` variables in an initial value by zero and a fixup.
class FixupExtractor {
public:
  FixupExtractor(const GlobalVariable &Holder, const SmallPtrSetImpl<const Value *> &Foreign,
                 DeviceCode &Code)
      : Holder(Holder), Layout(Holder.getDataLayout()), Foreign(Foreign), Code(Code) {}

  Constant *extract(Constant *Part, uint64_t Offset) {
    if (isa<ConstantStruct, ConstantArray>(Part)) {
      auto *Struct = dyn_cast<StructType>(Part->getType());
      SmallVector<Constant *> Elements;
      for (unsigned Index = 0; Index < Part->getNumOperands(); ++Index) {
        auto *Element = cast<Constant>(Part->getOperand(Index));
        const uint64_t Within = Struct ? Layout.getStructLayout(Struct)->getElementOffset(Index)
                                       : Layout.getTypeAllocSize(Element->getType()) * Index;
        Elements.push_back(extract(Element, Offset + Within));
      }
      return Struct ? ConstantStruct::get(Struct, Elements)
                    : ConstantArray::get(cast<ArrayType>(Part->getType()), Elements);
    }

    const Value *Address = Part;
    if (const auto *Cast = dyn_cast<PtrToIntOperator>(Part))
      Address = Cast->getPointerOperand();
    if (!Address->getType()->isPointerTy())
      return Part;
    APInt Addend(64, 0);
    const Value *Target = Address->stripAndAccumulateConstantOffsets(Layout, Addend, true);
    if (!Foreign.contains(Target))
      return Part;
    Code.Fixups.push_back(
        {Holder.getName().str(), Offset, Target->getName().str(), Addend.getSExtValue()});
    return Constant::getNullValue(Part->getType());
  }

private:
  const GlobalVariable &Holder;
  const DataLayout &Layout;
  const SmallPtrSetImpl<const Value *> &Foreign;
  DeviceCode &Code;
};

void reachThroughTable(Module &Unit, ArrayRef<GlobalVariable *> Variables, DeviceCode &Code) {
  if (Variables.empty())
    return;
  auto *TableType = ArrayType::get(Type::getInt64Ty(Unit.getContext()), Variables.size());
  auto *Table = new GlobalVariable(Unit, TableType, false, GlobalValue::ExternalLinkage,
                                   Constant::getNullValue(TableType), TableName, nullptr,
                                   GlobalValue::NotThreadLocal, ADDRESS_SPACE_CONST, true);
  Code.Variables.push_back(
      {TableName.str(), Variables.size() * sizeof(uint64_t), Role::AddressTable});

  for (const auto &[Index, Variable] : enumerate(Variables)) {
    Code.Fixups.push_back({TableName.str(), Index * sizeof(uint64_t), Variable->getName().str()});
    convertUsersOfConstantsToInstructions({Variable});
    DenseMap<Function *, LoadInst *> Addresses;
    for (Use &Operand : make_early_inc_range(Variable->uses())) {
      Function *User = cast<Instruction>(Operand.getUser())->getFunction();
      LoadInst *&Address = Addresses[User];
      if (!Address) {
        IRBuilder<> Builder(&*User->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        Address = Builder.CreateLoad(Variable->getType(),
                                     Builder.CreateConstGEP2_64(TableType, Table, 0, Index));
        Address->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Unit.getContext(), {}));
      }
      Operand.set(Address);
    }
    if (Variable->isDeclaration())
      Variable->eraseFromParent();
  }
}

} // namespace

void DeviceVariables::declare(const SymbolSet &Changed, const StringSet<> &ManagedNames) {
  for (Symbol *Each : Changed) {
    if (!Each->variable())
      continue;
    if (ManagedNames.contains(Each->Name))
      Managed.insert(Each);
    // A constant that holds a variable's address is only known once that variable is loaded.
    const SymbolSet Reached = reachableFrom(
        Each, [](const Symbol &, const Symbol::Use &Used) { return !Used.Target->IsFunction; });
    if (Managed.contains(Each) || any_of(Reached, [](const Symbol *Target) {
          return Target->variable() && hasState(*Target->variable());
        }))
      Each->variable()->setConstant(false);
  }
}

bool DeviceVariables::needsDefinition(const Symbol &Variable) const {
  return !Placed.contains(&Variable) || !hasState(*Variable.variable());
}

void DeviceVariables::place(Module &Unit, const SymbolSet &Exported, DeviceCode &Code) {
  SmallPtrSet<const Value *, 8> Foreign;
  SmallVector<GlobalVariable *> Held;
  SmallVector<GlobalVariable *> Tabled;
  for (GlobalVariable &Variable : Unit.globals()) {
    Symbol &Each = Store[Variable.getName()];
    if (!hasState(Variable) && !Exported.contains(&Each)) {
      if (!Variable.isDeclaration())
        Variable.setLinkage(GlobalValue::InternalLinkage);
      continue;
    }

    const bool IsFirst = Placed.insert(&Each).second;
    const bool InConstantMemory = Variable.getAddressSpace() == ADDRESS_SPACE_CONST;
    Role Kind = InConstantMemory ? Role::Constant : Role::Global;
    if (Managed.contains(&Each))
      Kind = Role::Managed;
    if (!IsFirst || Kind == Role::Managed) {
      Foreign.insert(&Variable);
      if (!InConstantMemory)
        Tabled.push_back(&Variable);
    }
    if (!IsFirst && !InConstantMemory)
      continue;
    if (!IsFirst) {
      Kind = Role::ConstantCopy;
      Variable.setInitializer(Constant::getNullValue(Variable.getValueType()));
    }
    Variable.setLinkage(GlobalValue::ExternalLinkage);
    Variable.setExternallyInitialized(hasState(Variable));
    Held.push_back(&Variable);
    Code.Variables.push_back(
        {Each.Name.str(), Unit.getDataLayout().getTypeAllocSize(Variable.getValueType()), Kind});
  }

  for (GlobalVariable *Holder : Held)
    Holder->setInitializer(
        FixupExtractor(*Holder, Foreign, Code).extract(Holder->getInitializer(), 0));
  reachThroughTable(Unit, Tabled, Code);
}

} // namespace curepl
