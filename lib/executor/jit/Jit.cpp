#include "executor/jit/Jit.h"

#include "support/Error.h"
#include "support/SymbolNames.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectFileInterface.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::orc;

namespace curepl {
namespace {

ExecutorSymbolDef symbolAt(void *Address) {
  return {ExecutorAddr::fromPtr(Address), JITSymbolFlags::Exported};
}

/// After the first line come Cling's words, which people's tests look for.
std::string describeMissing(ArrayRef<std::string> Symbols) {
  std::string Text = "no definition of '" + join(map_range(Symbols, sourceName), "', '") + "'";
  Text += "\nIncrementalExecutor::executeFunction: symbol '" + Symbols[0] +
          "' unresolved while linking [cling interface function]!";
  if (sourceName(Symbols[0]) != Symbols[0])
    Text += "\nYou are probably missing the definition of " + sourceName(Symbols[0]) +
            "\nMaybe you need to load the corresponding shared library?";
  return Text;
}

/// Nothing refers to the constructors of an archive's member, so the linker would drop them.
class KeepConstructors final : public LinkGraphLinkingLayer::Plugin {
  void modifyPassConfig(MaterializationResponsibility &, jitlink::LinkGraph &,
                        jitlink::PassConfiguration &Passes) override {
    Passes.PrePrunePasses.emplace_back([](jitlink::LinkGraph &Graph) {
      for (jitlink::Section &Each : Graph.sections())
        if (Each.getName().starts_with(ConstructorSection))
          for (jitlink::Block *List : Each.blocks())
            Graph.addAnonymousSymbol(*List, 0, 0, false, /*IsLive=*/true);
      return Error::success();
    });
  }
  Error notifyFailed(MaterializationResponsibility &) override { return Error::success(); }
  Error notifyRemovingResources(JITDylib &, ResourceKey) override { return Error::success(); }
  void notifyTransferringResources(JITDylib &, ResourceKey, ResourceKey) override {}
};

} // namespace

class Jit::Generator final : public DefinitionGenerator {
public:
  explicit Generator(Jit &Owner) : Owner(Owner) {}

  Error tryToGenerate(LookupState &, LookupKind, JITDylib &Library, JITDylibLookupFlags,
                      const SymbolLookupSet &Wanted) override {
    SymbolMap Found;
    for (const auto &[Name, Flags] : Wanted)
      if (void *Address = Owner.findExternal(*Name, Flags != SymbolLookupFlags::RequiredSymbol))
        Found[Name] = symbolAt(Address);
    return Found.empty() ? Error::success() : Library.define(absoluteSymbols(std::move(Found)));
  }

private:
  Jit &Owner;
};

Jit::Jit(JitMemory &Memory, Resolver Resolve)
    : Memory(Memory), Resolve(std::move(Resolve)),
      Session(cantFail(SelfExecutorProcessControl::Create())), Linker(Session, Memory),
      Inputs(Session.createBareJITDylib("inputs")),
      Archives(Session.createBareJITDylib("archives")),
      Externals(Session.createBareJITDylib("externals")) {
  Externals.addGenerator(std::make_unique<Generator>(*this));
  Inputs.addToLinkOrder(Archives, JITDylibLookupFlags::MatchAllSymbols);
  Inputs.addToLinkOrder(Externals);
  Archives.addToLinkOrder(Inputs);
  Archives.addToLinkOrder(Externals);
  Linker.addPlugin(std::make_shared<KeepConstructors>());
  Session.setErrorReporter([this](Error Failed) { Problem = toString(std::move(Failed)); });
}

Jit::~Jit() { consumeError(Session.endSession()); }

void *Jit::findExternal(StringRef Name, bool MayBeMissing) {
  if (void *Address = Resolve(Name); Address || MayBeMissing)
    return Address;
  if (is_contained(Linking->Deferrable, Name))
    if (const std::optional<char *> Trap = expectedToOptional(Memory.allocateTrap()))
      return Traps[Name] = *Trap;
  Missing.push_back(Name.str());
  return nullptr;
}

char *Jit::firstAddressOf(StringRef Function) {
  if (const auto Found = expectedToOptional(Session.lookup({&Inputs}, Function)))
    return Found->getAddress().toPtr<char *>();
  return Traps.lookup(Function);
}

Error Jit::provide(const LinkedInput &Input, const Addresses &Provided) {
  SymbolMap Symbols;
  for (const auto &[Name, Address] : Provided)
    Symbols[Session.intern(Name)] = symbolAt(Address);
  return Symbols.empty() ? Error::success()
                         : Inputs.define(absoluteSymbols(std::move(Symbols)), Input.Symbols);
}

Expected<Addresses> Jit::link(unsigned Input, const HostCode &Code, const Addresses &Provided) {
  if (Code.Object.empty())
    return Addresses();
  LinkedInput &Added = Linked.emplace_back(Input, Inputs.createResourceTracker());
  Memory.beginInput(Input);
  Linking = &Code;
  Missing.clear();
  Problem.clear();
  const auto OldEntries = map_to_vector(
      Code.Redirects, [this](const Redirect &Each) { return firstAddressOf(Each.Function); });

  auto Object = MemoryBuffer::getMemBufferCopy(Code.Object);
  auto Interface = getObjectFileInterface(Session, *Object);
  if (!Interface)
    return Interface.takeError();
  // ORC links an object when one of its symbols is looked up.
  const auto Defined = SymbolLookupSet::fromMapKeys(Interface->SymbolFlags);
  Addresses Given = Provided;
  // A library's own copy of a template's or an inline variable is the one.
  for (const std::string &Name : Code.WeakVariables)
    if (void *Address = Resolve(Name))
      Given[Name] = Address;
  if (Error Failed = provide(Added, Given))
    return Failed;
  if (Error Failed = Linker.add(Added.Symbols, std::move(Object), std::move(*Interface)))
    return Failed;
  Expected<SymbolMap> Symbols = Session.lookup(
      makeJITDylibSearchOrder(&Inputs, JITDylibLookupFlags::MatchAllSymbols), Defined);
  if (!Symbols) {
    const std::string General = toString(Symbols.takeError());
    sort(Missing);
    if (!Missing.empty())
      return failure(describeMissing(Missing));
    return failure(Problem.empty() ? General : Problem);
  }

  Added.ForDebugger = std::make_unique<DebugObject>(Code.Object, Memory.sections());
  Addresses Result = Provided;
  for (const auto &[Name, Symbol] : *Symbols)
    Result[*Name] = Symbol.getAddress().toPtr<void *>();
  for (const auto &[Each, Entry] : zip(Code.Redirects, OldEntries))
    if (Entry)
      Added.Patches.emplace_back(Entry, Memory.writeJump(Entry, Result.lookup(Each.Body)));
  return Result;
}

Error Jit::addArchive(const std::string &Path) {
  auto Members = StaticLibraryDefinitionGenerator::Load(Linker, Path.c_str());
  if (!Members)
    return Members.takeError();
  Archives.addGenerator(std::move(*Members));
  return Error::success();
}

Error Jit::addObject(const std::string &Path) {
  auto Object = errorOrToExpected(MemoryBuffer::getFile(Path));
  return Object ? Linker.add(Archives, std::move(*Object)) : Object.takeError();
}

void Jit::unload(unsigned First) {
  for (; !Linked.empty() && Linked.back().Number >= First; Linked.pop_back()) {
    for (const auto &[Entry, Bytes] : reverse(Linked.back().Patches))
      Memory.restore(Entry, Bytes);
    consumeError(Linked.back().Symbols->remove());
  }
}

void Jit::retryMissingFunctions() {
  const HostCode NoInput;
  const SaveAndRestore Outside(Linking, &NoInput);
  const JITDylibSearchOrder Libraries =
      makeJITDylibSearchOrder({&Archives}, JITDylibLookupFlags::MatchAllSymbols);
  for (const auto &[Name, Trap] : Traps) {
    if (firstAddressOf(Name) != Trap)
      continue;
    const auto Member = expectedToOptional(Session.lookup(Libraries, Session.intern(Name)));
    if (void *Address = Member ? Member->getAddress().toPtr<void *>() : Resolve(Name))
      Memory.writeJump(Trap, Address);
  }
}

StringRef Jit::missingFunctionAt(uintptr_t Address) const {
  for (const auto &[Name, Trap] : Traps)
    if (reinterpret_cast<uintptr_t>(Trap) == Address)
      return Name;
  return {};
}

} // namespace curepl
