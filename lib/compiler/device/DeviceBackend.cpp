#include "compiler/device/DeviceBackend.h"

#include "compiler/device/CheckerHints.h"
#include "compiler/device/DeviceRuntime.h"
#include "compiler/device/Fatbinary.h"
#include "compiler/device/FunctionPointers.h"
#include "compiler/device/InlineAssembly.h"
#include "compiler/device/Libdevice.h"
#include "compiler/device/Listing.h"
#include "compiler/device/MatrixAddresses.h"
#include "compiler/device/ShortLoops.h"
#include "compiler/device/StandbyAssembler.h"
#include "compiler/device/UserLines.h"
#include "compiler/device/Variables.h"
#include "compiler/device/VectorCopies.h"
#include "compiler/ir/Unit.h"
#include "support/Error.h"
#include "support/SymbolNames.h"
#include "support/Target.h"
#include "support/Temps.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace curepl {
namespace {

bool isKernel(const Symbol &Each) {
  return Each.function() && Each.function()->hasKernelCallingConv();
}

std::vector<std::string> assemblerFlags(const StartCompiler &Config, StringRef Extra) {
  std::vector<std::string> Flags = Config.AssemblerFlags;
  if (!is_contained(Flags, Extra))
    Flags.push_back(Extra.str());
  return Flags;
}

class DeviceBackend final : public Backend {
public:
  DeviceBackend(const StartCompiler &Config, std::unique_ptr<Target> Machine)
      : Config(Config), Saved(Config.TempsFolder), Machine(std::move(Machine)),
        Math(Config.Libdevice), Standby(Config, assemblerFlags(Config, "--verbose")) {}

  Error build(ParsedInput Parsed, const CompileInput &Input, CompileReply &Reply) override;
  Expected<std::string> list(const Query &Question, StringRef Resolved,
                             const SourceLines &Lines) override;
  void prepare() override { Machine->prepare(); }

private:
  void admit(Module &Input);
  SymbolSet closureOf(ArrayRef<Symbol *> Roots) const;
  const Symbol *findMissing(Symbol &Root) const;
  std::unique_ptr<Module> makeUnit(const SymbolSet &Roots, const SymbolSet &Exported,
                                   const Module &Like, DeviceCode &Code);
  Expected<std::string> makeCubin(const std::string &Ptx, const Module &Unit, StringRef ExtraFlag,
                                  std::string &Log);
  void optimise(Module &Unit) const;
  Error lower(Module &Unit, const std::string &Name, DeviceCode &Code);

  StartCompiler Config;
  Temps Saved;
  std::unique_ptr<Target> Machine;
  Libdevice Math;
  StandbyAssembler Standby;
  DefinitionStore Store;
  FunctionPointers Pointers{Store};
  DeviceVariables Variables{Store};
  /// What needs no definition: the driver's own functions, and dynamic shared memory.
  StringSet<> Supplied{"vprintf", "malloc", "free", "__assertfail", "__nvvm_reflect"};
  /// Exported variables whose initial value names something that is not defined yet.
  SymbolSet Unplaced;
};

void DeviceBackend::admit(Module &Input) {
  for (GlobalVariable &Variable : make_early_inc_range(Input.globals())) {
    if (Variable.getName().starts_with("llvm."))
      Variable.eraseFromParent();
    else if (Variable.isDeclaration() &&
             Variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED)
      Supplied.insert(Variable.getName());
    // threadIdx and its like are empty objects that Clang declares and never defines.
    else if (Variable.hasExternalWeakLinkage()) {
      Variable.setInitializer(Constant::getNullValue(Variable.getValueType()));
      Variable.setConstant(true);
    }
  }
  for_each(Input, mendInlineAssembly);
  for_each(Input, widenVectorCopies);
  bindDeviceRuntime(Input, Supplied);
  Pointers.lower(Input);
}

/// What a module for the roots must define, and what it lacks.
SymbolSet DeviceBackend::closureOf(ArrayRef<Symbol *> Roots) const {
  return reachableFrom(Roots, [this](const Symbol &, const Symbol::Use &Each) {
    const Symbol &Target = *Each.Target;
    if (!Target.Definition)
      return !Supplied.contains(Target.Name) && !FunctionPointers::isDispatcher(Target);
    return Target.IsFunction || Variables.needsDefinition(Target);
  });
}

const Symbol *DeviceBackend::findMissing(Symbol &Root) const {
  const SymbolSet Reached = closureOf(&Root);
  const auto Missing = find_if(Reached, [](const Symbol *Each) { return !Each->Definition; });
  return Missing == Reached.end() ? nullptr : *Missing;
}

std::unique_ptr<Module> DeviceBackend::makeUnit(const SymbolSet &Roots, const SymbolSet &Exported,
                                                const Module &Like, DeviceCode &Code) {
  std::unique_ptr<Module> Unit =
      copyIntoUnit(Store, closureOf(Roots.getArrayRef()).getArrayRef(), Like);
  for (Function &Each : *Unit)
    if (!Each.isDeclaration())
      Each.setLinkage(Each.hasKernelCallingConv() || Roots.contains(&Store[Each.getName()])
                          ? GlobalValue::ExternalLinkage
                          : GlobalValue::InternalLinkage);
  Variables.place(*Unit, Exported, Code);
  return Unit;
}

void DeviceBackend::optimise(Module &Unit) const {
  Machine->optimise(Unit);
  for_each(Unit, narrowMatrixAddresses);
}

Expected<std::string> DeviceBackend::makeCubin(const std::string &Ptx, const Module &Unit,
                                               StringRef ExtraFlag, std::string &Log) {
  const bool NeedsLink = usesDeviceRuntime(Unit);
  std::vector<std::string> Flags = assemblerFlags(Config, ExtraFlag);
  // A function that is listed on its own would otherwise be dropped.
  if (NeedsLink || any_of(Unit, [](const Function &Each) {
        return Each.hasExternalLinkage() && !Each.isDeclaration() && !Each.hasKernelCallingConv();
      }))
    Flags.emplace_back("--compile-only");
  Assembled Result = Standby.assemble(Ptx, Flags, [this] { prepare(); });
  if (Result.Cubin.empty())
    return failure("the assembler rejects the PTX: " + explainRejection(Result.Log, Ptx));
  Log = std::move(Result.Log);
  if (NeedsLink)
    return linkDeviceRuntime(Result.Cubin, Config.Architecture, Config.CudaLibraryFolders);
  return std::move(Result.Cubin);
}

Expected<std::string> DeviceBackend::list(const Query &Question, StringRef Resolved,
                                          const SourceLines &Lines) {
  SymbolSet Roots = Resolved.empty() ? findFunctions(Store, Question.Subject) : SymbolSet();
  if (!Resolved.empty())
    Roots.insert(&Store[Resolved]);
  if (Roots.empty())
    return failure("the device has no kernel or function '" + Question.Subject +
                   "'; a template that has not been used needs its arguments");
  for (Symbol *Root : Roots)
    if (const Symbol *Missing = findMissing(*Root))
      return failure("the device has no definition of '" + sourceName(Missing->Name) + "'");

  DeviceCode Unused;
  const std::unique_ptr<Module> Unit =
      makeUnit(Roots, {}, *Roots[0]->Definition->getParent(), Unused);
  optimise(*Unit);
  for_each(*Unit, moveToUserLines);
  if (Question.Topic == "ir")
    return annotateIr(*Unit, Lines);
  Expected<std::string> Ptx = Machine->emit(*Unit);
  if (!Ptx || Question.Topic == "ptx")
    return Ptx ? annotatePtx(*Ptx, Lines) : std::move(Ptx);
  Expected<std::string> Cubin = makeCubin(*Ptx, *Unit, "--generate-line-info", Unused.AssemblerLog);
  return Cubin ? disassemble(*Cubin, Config.Disassembler, Lines) : std::move(Cubin);
}

Error DeviceBackend::lower(Module &Unit, const std::string &Name, DeviceCode &Code) {
  // They take time, and a GPU has no other use for them.
  if (!Config.MayBeChecked && !is_contained(Config.AssemblerFlags, "--generate-line-info"))
    StripDebugInfo(Unit);
  if (Config.MayBeChecked)
    keepSharedReads(Unit);
  optimise(Unit);
  if (Config.MayBeChecked) {
    for_each(Unit, moveToUserLines);
    for_each(Unit, markCommonEnd);
  }
  if (Error Failed = Saved.save(Name + ".device.ll", [&](raw_ostream &Out) { Out << Unit; }))
    return Failed;
  std::string Ptx;
  if (Error Failed = Machine->emit(Unit).moveInto(Ptx))
    return inStage("PTX", std::move(Failed));
  if (Error Failed = Saved.save(Name + ".ptx", Ptx))
    return Failed;

  std::string Cubin;
  if (Error Failed = makeCubin(Ptx, Unit, "--verbose", Code.AssemblerLog).moveInto(Cubin))
    return inStage("fatbinary", std::move(Failed));
  if (Error Failed = wrapInFatbinary(Ptx, Cubin, Config.Architecture).moveInto(Code.Fatbinary))
    return inStage("fatbinary", std::move(Failed));
  return joinErrors(Saved.save(Name + ".cubin", Cubin),
                    Saved.save(Name + ".fatbin", Code.Fatbinary));
}

Error DeviceBackend::build(ParsedInput Parsed, const CompileInput &Input, CompileReply &Reply) {
  const Module &Source = *Parsed.Module;
  Store.rebind(Parsed.Rebindings);
  admit(*Parsed.Module);
  SymbolSet Changed = Store.add(std::move(Parsed.Module));
  if (Changed.empty())
    return Error::success();
  if (Error Failed = Math.supply(Changed, Store))
    return inStage("PTX", std::move(Failed));
  Variables.declare(Changed, Parsed.Managed);
  Changed.set_union(
      Pointers.updateDispatchers(Source, [this](Symbol &Callee) { return !findMissing(Callee); }));

  DeviceCode &Code = Reply.Device;
  for (const std::string &Name : Parsed.Exported)
    if (Changed.contains(&Store[Name]))
      Unplaced.insert(&Store[Name]);
  SymbolSet Exported;
  Unplaced.remove_if([&](Symbol *Each) { return !findMissing(*Each) && Exported.insert(Each); });

  SymbolSet Roots = Exported;
  for (Symbol *Each : affectedBy(Changed)) {
    if (!isKernel(*Each))
      continue;
    if (const Symbol *Missing = findMissing(*Each)) {
      Code.Waiting.push_back({Each->Name.str(), Missing->Name.str()});
    } else {
      Roots.insert(Each);
      Code.Kernels.push_back(Each->Name.str());
    }
  }
  if (Roots.empty())
    return Error::success();

  const std::unique_ptr<Module> Unit = makeUnit(Roots, Exported, Source, Code);
  return Input.Replay ? Error::success() : lower(*Unit, inputName(Input.Number), Code);
}

} // namespace

Expected<std::unique_ptr<Backend>> createDeviceBackend(const StartCompiler &Config) {
  // LLVM unrolls far less than nvcc does, which costs an n-body kernel 12%.
  cl::getRegisteredOptions()["unroll-partial-threshold"]->addOccurrence(0, "", "300");
  // It takes a float4's load apart, and moves the pieces to the lines that use them.
  cl::getRegisteredOptions()["disable-vector-combine"]->addOccurrence(0, "", "true");
  // Or libdevice's square roots are approximate, where nvcc's are correctly rounded.
  if (!is_contained(Config.Arguments, "-fgpu-approx-transcendentals"))
    cl::getRegisteredOptions()["nvvm-reflect-add"]->addOccurrence(0, "", "__CUDA_PREC_SQRT=1");
  Target::Settings Chosen{Triple("nvptx64-nvidia-cuda"), Config.Architecture, Config.PtxVersion, 3};
  Chosen.Options.AllowFPOpFusion = FPOpFusion::Fast;
  Chosen.AddPasses = unrollShortLoopsInGroups;
  Expected<std::unique_ptr<Target>> Machine = Target::create(Chosen);
  if (!Machine)
    return inStage("PTX", Machine.takeError());
  return std::make_unique<DeviceBackend>(Config, std::move(*Machine));
}

} // namespace curepl
