#include "compiler/ir/DefinitionStore.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace curepl {
namespace {

/// Maps each global that a definition mentions to whether it is only called.
class UseCollector {
public:
  explicit UseCollector(GlobalObject &Definition) {
    for (const Use &Operand : Definition.operands())
      visit(Operand.get(), isa<Function>(Definition));
    if (auto *Body = dyn_cast<Function>(&Definition))
      for (const Instruction &Each : instructions(Body))
        for (const Use &Operand : Each.operands())
          visit(Operand.get(), isCallee(Operand));
  }

  SmallMapVector<const GlobalValue *, bool, 8> Found;

private:
  void visit(const Value *Operand, bool IsCallee) {
    if (const auto *Global = dyn_cast_or_null<GlobalValue>(Operand)) {
      if (!Global->getName().starts_with("llvm."))
        Found.try_emplace(Global, true).first->second &= IsCallee;
    } else if (isa_and_nonnull<ConstantExpr, ConstantAggregate>(Operand) &&
               Seen.insert(Operand).second) {
      for (const Value *Part : cast<Constant>(Operand)->operand_values())
        visit(Part, false);
    }
  }

  SmallPtrSet<const Value *, 8> Seen;
};

void forgetUses(Symbol &User) {
  for (const Symbol::Use &Old : std::exchange(User.Uses, {})) {
    auto &Users = Old.Target->Users;
    // The user to forget is nearly always the newest.
    if (!Users.empty() && Users.back() == &User)
      Users.pop_back();
    else
      Users.remove(&User);
  }
}

} // namespace

Symbol &DefinitionStore::operator[](StringRef Name) {
  if (Symbol *Target = Aliases.lookup(Name))
    return *Target;
  auto &Entry = *Symbols.try_emplace(Name).first;
  Entry.second.Name = Entry.first();
  return Entry.second;
}

void DefinitionStore::rebind(ArrayRef<Rebinding> Rebindings) {
  for (const Rebinding &Each : Rebindings) {
    Symbol &Old = (*this)[Each.OldSymbol];
    Aliases[Each.NewSymbol] = &Old;
    NewBodies.insert(Each.NewSymbol);
  }
}

void DefinitionStore::define(GlobalObject &Definition) {
  Symbol &Defined = (*this)[Definition.getName()];
  forgetUses(Defined);
  Defined.Definition = &Definition;
  Defined.IsFunction = isa<Function>(Definition);
  for (const auto &[Global, OnlyCalled] : UseCollector(Definition).Found) {
    Symbol &Target = (*this)[Global->getName()];
    Target.IsFunction = Global->getValueType()->isFunctionTy();
    Target.Users.insert(&Defined);
    Defined.Uses.push_back({&Target, OnlyCalled});
  }
}

SymbolSet DefinitionStore::add(std::unique_ptr<Module> Added) {
  for (const GlobalAlias &Alias : Added->aliases()) {
    Symbol &Target = (*this)[Alias.getAliaseeObject()->getName()];
    Aliases.try_emplace(Alias.getName(), &Target);
  }

  SymbolSet Changed;
  for (GlobalObject &Definition : Added->global_objects()) {
    if (Definition.isDeclaration() || Definition.getName().starts_with("llvm."))
      continue;
    Symbol &Defined = (*this)[Definition.getName()];
    const bool ReplacesHint = Defined.Definition &&
                              Defined.Definition->hasAvailableExternallyLinkage() &&
                              !Definition.hasAvailableExternallyLinkage();
    if (Defined.Definition && !NewBodies.contains(Definition.getName()) && !ReplacesHint)
      continue;
    define(Definition);
    Changed.insert(&Defined);
  }
  NewBodies.clear();
  Modules.push_back(std::move(Added));
  return Changed;
}

SymbolSet DefinitionStore::definedFunctions() {
  SymbolSet All;
  for (const std::unique_ptr<Module> &Input : Modules)
    for (const Function &Each : *Input)
      if (!Each.isDeclaration())
        All.insert(&(*this)[Each.getName()]);
  return All;
}

void DefinitionStore::discard(Symbol &Function) {
  forgetUses(Function);
  Function.function()->deleteBody();
  Function.Definition = nullptr;
}

bool isCallee(const Use &Operand) {
  const auto *Call = dyn_cast<CallBase>(Operand.getUser());
  return Call && Call->isCallee(&Operand);
}

SymbolSet reachableFrom(ArrayRef<Symbol *> Roots,
                        function_ref<bool(const Symbol &, const Symbol::Use &)> Follow) {
  SymbolSet Reached(Roots.begin(), Roots.end());
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Symbol &User = *Reached[Next];
    for (const Symbol::Use &Each : User.Uses)
      if (Follow(User, Each))
        Reached.insert(Each.Target);
  }
  return Reached;
}

SymbolSet affectedBy(const SymbolSet &Changed) {
  SymbolSet Affected = Changed;
  for (size_t Next = 0; Next < Affected.size(); ++Next)
    for (Symbol *User : Affected[Next]->Users)
      // The optimiser sees through a constant, such as a vtable, but not through a variable.
      if (!User->variable() || User->variable()->isConstant())
        Affected.insert(User);
  return Affected;
}

} // namespace curepl
