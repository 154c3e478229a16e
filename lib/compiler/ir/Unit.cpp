#include "compiler/ir/Unit.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace curepl {
namespace {

class Copier final : ValueMaterializer, ValueMapTypeRemapper {
public:
  Copier(DefinitionStore &Store, Module &Unit) : Store(Store), Unit(Unit) {}

  GlobalObject *declare(const GlobalValue &Original, StringRef Name) {
    Type *ValueType = remapType(Original.getValueType());
    if (const auto *Variable = dyn_cast<GlobalVariable>(&Original)) {
      auto *Copy =
          new GlobalVariable(Unit, ValueType, Variable->isConstant(), GlobalValue::ExternalLinkage,
                             nullptr, Name, nullptr, Variable->getThreadLocalMode(),
                             Variable->getAddressSpace(), Variable->isExternallyInitialized());
      Copy->setAlignment(Variable->getAlign());
      return Copy;
    }
    Function *Copy = Function::Create(cast<FunctionType>(ValueType), GlobalValue::ExternalLinkage,
                                      Original.getAddressSpace(), Name, &Unit);
    if (const auto *Source = dyn_cast<Function>(&Original)) {
      Copy->setCallingConv(Source->getCallingConv());
      Copy->setAttributes(Source->getAttributes());
      Copy->setAlignment(Source->getAlign());
    }
    return Copy;
  }

  void define(GlobalObject &Copy, const GlobalObject &Original) {
    Copy.setLinkage(Original.getLinkage());
    Copy.setUnnamedAddr(Original.getUnnamedAddr());
    if (auto *Body = dyn_cast<Function>(&Copy))
      copyBody(*Body, cast<Function>(Original));
    else
      cast<GlobalVariable>(Copy).setInitializer(
          map(cast<GlobalVariable>(Original).getInitializer()));
  }

private:
  // Metadata is shared with the original, so none piles up in the context.
  static constexpr RemapFlags Flags = RF_NoModuleLevelChanges;

  Constant *map(const Constant *Original) { return MapValue(Original, Values, Flags, this, this); }

  void copyBody(Function &Copy, const Function &Original) {
    for (const auto &[From, To] : zip(Original.args(), Copy.args()))
      Values[&From] = &To;
    if (Original.hasPersonalityFn())
      Copy.setPersonalityFn(map(Original.getPersonalityFn()));
    SmallVector<ReturnInst *> Returns;
    CloneFunctionBodyInto(Copy, Original, Values, Flags, Returns, "", nullptr, this, this);
    Copy.copyMetadata(&Original, 0);
    if (const DISubprogram *Lines = Original.getSubprogram();
        Lines && CompileUnits.insert(Lines->getUnit()).second)
      Unit.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(Lines->getUnit());
  }

  Value *materialize(Value *Original) override {
    const auto *Global = dyn_cast<GlobalValue>(Original);
    if (!Global)
      return nullptr;
    const bool IsIntrinsic = Global->getName().starts_with("llvm.");
    const Symbol *Known = IsIntrinsic ? nullptr : &Store[Global->getName()];
    const StringRef Name = Known ? Known->Name : Global->getName();
    if (GlobalValue *Existing = Unit.getNamedValue(Name))
      return Existing;
    if (Known && Known->Definition)
      return declare(*Known->Definition, Name);
    GlobalObject *Declared = declare(*Global, Name);
    if (Global->hasExternalWeakLinkage())
      Declared->setLinkage(GlobalValue::ExternalWeakLinkage);
    return Declared;
  }

  Type *remapType(Type *Original) override {
    Type *&Mapped = Types[Original];
    return Mapped ? Mapped : Mapped = withoutStructNames(Original);
  }

  DefinitionStore &Store;
  Module &Unit;
  ValueToValueMapTy Values;
  DenseMap<Type *, Type *> Types;
  SmallPtrSet<const DICompileUnit *, 4> CompileUnits;
};

} // namespace

Type *withoutStructNames(Type *Original) {
  const auto Parts = map_to_vector(Original->subtypes(), withoutStructNames);
  if (const auto *Struct = dyn_cast<StructType>(Original))
    return StructType::get(Original->getContext(), Parts, Struct->isPacked());
  if (const auto *Array = dyn_cast<ArrayType>(Original))
    return ArrayType::get(Parts[0], Array->getNumElements());
  if (const auto *Signature = dyn_cast<FunctionType>(Original))
    return FunctionType::get(Parts[0], ArrayRef(Parts).drop_front(), Signature->isVarArg());
  return Original;
}

std::unique_ptr<Module> copyIntoUnit(DefinitionStore &Store, ArrayRef<Symbol *> Symbols,
                                     const Module &Like) {
  auto Unit = std::make_unique<Module>("input", Like.getContext());
  Unit->setTargetTriple(Like.getTargetTriple());
  Unit->setDataLayout(Like.getDataLayout());
  if (const NamedMDNode *Flags = Like.getModuleFlagsMetadata())
    for (MDNode *Flag : const_cast<NamedMDNode *>(Flags)->operands())
      Unit->addModuleFlag(Flag);

  Copier Copy(Store, *Unit);
  const auto Copies = map_to_vector(
      Symbols, [&](const Symbol *Each) { return Copy.declare(*Each->Definition, Each->Name); });
  for (const auto &[Each, Declared] : zip(Symbols, Copies))
    Copy.define(*Declared, *Each->Definition);
  return Unit;
}

} // namespace curepl
