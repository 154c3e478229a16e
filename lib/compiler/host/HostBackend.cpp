#include "compiler/host/HostBackend.h"

#include "compiler/host/Entries.h"
#include "compiler/host/ManagedVariables.h"
#include "compiler/host/ThreadLocals.h"
#include "compiler/host/Tiering.h"
#include "compiler/ir/Unit.h"
#include "support/Error.h"
#include "support/LibraryHeaders.h"
#include "support/SymbolNames.h"
#include "support/Target.h"
#include "support/Temps.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace curepl {
namespace {

/// An optimised function with more instructions is not offered to the inliner again.
constexpr unsigned MaxInlinableSize = 120;
constexpr uint64_t LargeVariableSize = 1 << 20;
/// The executor maps a large variable by pages.
constexpr uint64_t LargeVariableAlignment = 4096;

/// A string literal or the like, whose address means nothing.
bool isCopiedFreely(const Symbol &Each) {
  const GlobalVariable *Variable = Each.variable();
  return Variable && Variable->isConstant() && Variable->hasGlobalUnnamedAddr() &&
         Variable->hasLocalLinkage();
}

/// A library has the real one, and the IR is there to be inlined.
bool isLibraryHint(const Symbol &Each) {
  return Each.Definition->hasAvailableExternallyLinkage() &&
         !(Each.function() && Each.function()->hasFnAttribute(Attribute::AlwaysInline));
}

/// Backtraces leave library frames out, and their lines are a good part of quick code's cost.
void dropLibraryLines(Function &Body) {
  if (const DISubprogram *Lines = Body.getSubprogram();
      Lines && Lines->getUnit()->getEmissionKind() == DICompileUnit::LineTablesOnly &&
      isLibraryHeader(Lines->getFilename()))
    stripDebugInfo(Body);
}

class HostBackend final : public Backend {
public:
  explicit HostBackend(const StartCompiler &Config) : Saved(Config.TempsFolder) {}

  Error build(ParsedInput Parsed, const CompileInput &Input, CompileReply &Reply) override;

  void prepare() override { LastUnit.reset(); }

private:
  struct Built {
    bool Optimised = false;
    bool Inlinable = false;
  };

  /// One input's work.
  struct Job {
    unsigned Number;
    HostCode &Code;
    SymbolSet Entries;
    SymbolSet Roots;
    bool Optimise = false;
    bool IsTimed = false;
  };

  void findRoots(Job &Work, const SymbolSet &Changed, const ParsedInput &Parsed);
  bool needsCopy(const Job &Work, const Symbol &Each) const;
  void setLinkage(Job &Work, Symbol &Each, Module &Unit);
  void moveOutOfObject(Job &Work, Module &Unit);
  void record(Job &Work, ArrayRef<std::pair<Symbol *, std::string>> Names, Module &Unit);
  void findDeferrable(Job &Work, const Module &Unit);
  Expected<Target &> target(const Module &Unit, unsigned OptLevel);

  Temps Saved;
  DefinitionStore Store;
  DenseMap<const Symbol *, Built> Done;
  /// Functions that built code refers to and that had no body then.
  DenseSet<const Symbol *> Promised;
  /// The device's symbols of the __managed__ variables, by the host's.
  StringMap<std::string> Managed;
  std::array<std::unique_ptr<Target>, 4> Targets;
  /// Freed while the input runs.
  std::unique_ptr<Module> LastUnit;
};

void HostBackend::findRoots(Job &Work, const SymbolSet &Changed, const ParsedInput &Parsed) {
  for (const std::string &Name : Work.Code.Entries)
    Work.Entries.insert(&Store[Name]);
  Work.Roots = Work.Entries;
  for (const std::string &Name : Work.Code.Finalizers)
    Work.Roots.insert(&Store[Name]);
  for (const DeviceHandle &Handle : Parsed.Handles) {
    Symbol &Host = Store[Handle.HostSymbol];
    if (!Changed.contains(&Host) || Done.contains(&Host))
      continue;
    Work.Roots.insert(&Host);
    auto &List = Parsed.Managed.contains(Handle.HostSymbol) ? Work.Code.Managed : Work.Code.Handles;
    List.push_back({Host.Name.str(), Store[Handle.DeviceSymbol].Name.str()});
  }
  // State that belongs to this input must not wait for a later one, which may be undone. A weak
  // variable is a library's, like the table that draws all of NVTX into any session with CUB.
  for (Symbol *Each : Changed)
    if (const GlobalVariable *Variable = Each->variable(); Variable && !Variable->isConstant() &&
                                                           !Variable->hasWeakAnyLinkage() &&
                                                           !isLibraryHint(*Each))
      Work.Roots.insert(Each);
  for (Symbol *Each : affectedBy(Changed))
    if (Each->function() && !isLibraryHint(*Each) &&
        (Done.contains(Each) || Promised.contains(Each)))
      Work.Roots.insert(Each);
}

bool HostBackend::needsCopy(const Job &Work, const Symbol &Each) const {
  if (!Each.Definition)
    return false;
  const auto Earlier = Done.find(&Each);
  if (Earlier == Done.end())
    return Work.Optimise || !isLibraryHint(Each);
  if (Each.variable())
    return Work.Optimise && Each.variable()->isConstant();
  return Work.Optimise && (!Earlier->second.Optimised || Earlier->second.Inlinable);
}

void HostBackend::setLinkage(Job &Work, Symbol &Each, Module &Unit) {
  auto &Copy = *cast<GlobalObject>(Unit.getNamedValue(Each.Name));
  if (isCopiedFreely(Each))
    return;
  const auto Earlier = Done.find(&Each);
  const bool IsRoot = Work.Roots.contains(&Each);
  const bool IsUpToDate =
      Earlier != Done.end() && !IsRoot && (Each.variable() || Earlier->second.Optimised);
  if (IsUpToDate || isLibraryHint(Each)) {
    Copy.setLinkage(GlobalValue::AvailableExternallyLinkage);
    return;
  }
  const bool MayVanish = !IsRoot && Earlier == Done.end() && Copy.isDiscardableIfUnused();
  Copy.setLinkage(MayVanish ? GlobalValue::LinkOnceODRLinkage : GlobalValue::ExternalLinkage);
  Copy.setDSOLocal(true);

  auto *Body = dyn_cast<Function>(&Copy);
  if (!Body)
    return;
  if (Work.Entries.contains(&Each)) {
    if (Work.Optimise && !Work.IsTimed && !hasLoop(*Body)) {
      Body->addFnAttr(Attribute::OptimizeNone);
      Body->addFnAttr(Attribute::NoInline);
    }
    return;
  }
  // Room for the jump to a later body.
  Body->addFnAttr("patchable-function-entry", "5");
  if (Earlier != Done.end()) {
    Body->setName(Each.Name + VersionSuffix + Twine(Work.Number));
    Function *First =
        Function::Create(Body->getFunctionType(), GlobalValue::ExternalLinkage, Each.Name, Unit);
    Body->replaceUsesWithIf(First, std::not_fn(isCallee));
  }
  if (Earlier != Done.end() || Promised.erase(&Each))
    Work.Code.Redirects.push_back({Each.Name.str(), Body->getName().str()});
}

/// Leaves the storage of large variables to the executor.
void HostBackend::moveOutOfObject(Job &Work, Module &Unit) {
  for (GlobalVariable &Variable : Unit.globals()) {
    if (Variable.isDeclarationForLinker() || Variable.isThreadLocal() || Variable.hasLocalLinkage())
      continue;
    const uint64_t Size = Unit.getDataLayout().getTypeAllocSize(Variable.getValueType());
    const Constant *Value = Variable.getInitializer();
    if (Size < LargeVariableSize || Variable.getAlign().valueOrOne() > LargeVariableAlignment ||
        !(Value->isNullValue() || isa<UndefValue>(Value)))
      continue;
    Work.Code.LargeVariables.push_back({Variable.getName().str(), Size});
    Variable.setInitializer(nullptr);
    Variable.setLinkage(GlobalValue::ExternalLinkage);
    Variable.setDSOLocal(false);
    Done[&Store[Variable.getName()]] = {};
  }
}

/// Notes what survived the optimiser, and exports it for later inputs.
void HostBackend::record(Job &Work, ArrayRef<std::pair<Symbol *, std::string>> Names,
                         Module &Unit) {
  for (const auto &[Each, Name] : Names) {
    GlobalValue *Copy = Unit.getNamedValue(Name);
    if (!Copy || Copy->isDeclarationForLinker() || Copy->hasLocalLinkage())
      continue;
    Copy->setLinkage(GlobalValue::ExternalLinkage);
    if (const GlobalVariable *Variable = Each->variable();
        Variable && Variable->isWeakForLinker() && !Variable->isConstant() &&
        !Variable->isThreadLocal()) {
      Copy->setLinkage(GlobalValue::WeakODRLinkage);
      Copy->setDSOLocal(false);
      Work.Code.WeakVariables.push_back(Name);
    }
    const auto *Body = dyn_cast<Function>(Copy);
    if (!Work.Entries.contains(Each))
      Done[Each] = {Work.Optimise, Body && Body->getInstructionCount() <= MaxInlinableSize};
  }
}

void HostBackend::findDeferrable(Job &Work, const Module &Unit) {
  const SymbolSet Called =
      reachableFrom(Work.Entries.getArrayRef(), [&](const Symbol &User, const Symbol::Use &Each) {
        return (Each.OnlyCalled || Work.Entries.contains(const_cast<Symbol *>(&User))) &&
               !Done.contains(Each.Target);
      });
  for (const Function &Callee : Unit) {
    if (!Callee.isDeclaration() || Callee.isIntrinsic())
      continue;
    Symbol &Wanted = Store[Callee.getName()];
    if (Wanted.Definition)
      continue;
    Promised.insert(&Wanted);
    if (!Called.contains(&Wanted) && !Callee.hasExternalWeakLinkage())
      Work.Code.Deferrable.push_back(Wanted.Name.str());
  }
}

Expected<Target &> HostBackend::target(const Module &Unit, unsigned OptLevel) {
  if (!Targets[OptLevel]) {
    Target::Settings Chosen{.Triple = Unit.getTargetTriple(), .OptLevel = OptLevel};
    Chosen.Options.EmulatedTLS = true;
    // Undefined behaviour should stop the input, not run on into the next function.
    Chosen.Options.TrapUnreachable = Chosen.Options.NoTrapAfterNoreturn = true;
    if (Error Failed = Target::create(Chosen).moveInto(Targets[OptLevel]))
      return Failed;
  }
  return *Targets[OptLevel];
}

Error HostBackend::build(ParsedInput Parsed, const CompileInput &Input, CompileReply &Reply) {
  const Module &Source = *Parsed.Module;
  Job Work{.Number = Input.Number, .Code = Reply.Host, .IsTimed = Input.IsTimed};
  extractEntries(*Parsed.Module, Work.Code);
  append_range(Work.Code.Entries, Parsed.LastStatements);
  markThreadDestructors(*Parsed.Module, Input.Number);
  Store.rebind(Parsed.Rebindings);
  findRoots(Work, Store.add(std::move(Parsed.Module)), Parsed);
  if (Work.Roots.empty() && Source.getModuleInlineAsm().empty())
    return Error::success();

  const auto IsOptimised = [this](const Symbol &Each) { return Done.lookup(&Each).Optimised; };
  Work.Optimise = Input.OptLevel > 0 &&
                  (Input.IsTimed ||
                   any_of(Work.Roots, [&](const Symbol *Root) { return IsOptimised(*Root); }) ||
                   mayRunLong(Work.Roots.getArrayRef(), IsOptimised));
  const SymbolSet Symbols =
      reachableFrom(Work.Roots.getArrayRef(), [&](const Symbol &, const Symbol::Use &Each) {
        return needsCopy(Work, *Each.Target);
      });
  LastUnit = copyIntoUnit(Store, Symbols.getArrayRef(), Source);
  Module &Unit = *LastUnit;
  Unit.setModuleInlineAsm(Source.getModuleInlineAsm());

  std::vector<std::pair<Symbol *, std::string>> Names;
  for (Symbol *Each : Symbols) {
    const GlobalValue *Copy = Unit.getNamedValue(Each->Name);
    setLinkage(Work, *Each, Unit);
    Names.emplace_back(Each, Copy->getName());
  }
  lowerLibraryTls(Unit, Store);
  findDeferrable(Work, Unit);
  for (const DeviceHandle &Each : Work.Code.Managed) {
    Managed[Each.HostSymbol] = Each.DeviceSymbol;
    Done[&Store[Each.HostSymbol]] = {};
  }
  lowerManagedVariables(Unit, Managed, Input.Number, Work.Code);
  moveOutOfObject(Work, Unit);
  for_each(Unit, keepEndlessRecursion);
  if (!Work.Optimise)
    for_each(Unit, dropLibraryLines);

  Expected<Target &> Machine = target(Unit, Work.Optimise ? Input.OptLevel : 0);
  if (!Machine)
    return Machine.takeError();
  // Coroutines only become ordinary functions in the optimiser.
  if (Work.Optimise ||
      any_of(Unit, [](const Function &Each) { return Each.getName().starts_with("llvm.coro."); }))
    Machine->optimise(Unit);
  record(Work, Names, Unit);
  for (Symbol *Entry : Work.Entries)
    if (Entry->Users.empty() && Entry->Definition->hasLocalLinkage())
      Store.discard(*Entry);
    else
      Done[Entry] = {Work.Optimise};
  if (Input.Replay)
    return Error::success();

  const std::string Name = inputName(Input.Number);
  if (Error Failed = Saved.save(Name + ".host.ll", [&](raw_ostream &Out) { Out << Unit; }))
    return Failed;
  if (Error Failed = Machine->emit(Unit).moveInto(Work.Code.Object))
    return inStage("host code generation", std::move(Failed));
  return Saved.save(Name + ".o", Work.Code.Object);
}

} // namespace

std::unique_ptr<Backend> createHostBackend(const StartCompiler &Config) {
  return std::make_unique<HostBackend>(Config);
}

} // namespace curepl
