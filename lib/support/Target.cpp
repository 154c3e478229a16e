#include "support/Target.h"

#include "support/Error.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace curepl {
namespace {

void registerTarget(const Triple &For) {
  if (For.isNVPTX()) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    return;
  }
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
}

/// LLVM's own handler would print an error and exit.
struct ErrorCollector : DiagnosticHandler {
  explicit ErrorCollector(std::string &Text) : Out(Text) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error && Out.tell() == 0) {
      DiagnosticPrinterRawOStream Printer(Out);
      Info.print(Printer);
    }
    return true;
  }

  struct Scope {
    Scope(LLVMContext &Context, std::string &Text) : Context(Context) {
      Context.setDiagnosticHandler(std::make_unique<ErrorCollector>(Text));
    }
    ~Scope() { Context.setDiagnosticHandler(std::make_unique<DiagnosticHandler>()); }
    LLVMContext &Context;
  };

  raw_string_ostream Out;
};

} // namespace

Expected<std::unique_ptr<Target>> Target::create(const Settings &Chosen) {
  registerTarget(Chosen.Triple);
  std::string Problem;
  const llvm::Target *Found = TargetRegistry::lookupTarget(Chosen.Triple, Problem);
  if (!Found)
    return failure(Problem);
  std::unique_ptr<TargetMachine> Machine(Found->createTargetMachine(
      Chosen.Triple, Chosen.Processor, Chosen.Features, Chosen.Options, Reloc::PIC_,
      CodeModel::Small, static_cast<CodeGenOptLevel>(Chosen.OptLevel)));
  return std::unique_ptr<Target>(new Target(std::move(Machine), Chosen));
}

void Target::optimise(Module &Module, StringRef Pipeline) const {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = Tuning.LoopVectorization = OptLevel > 1;
  Tuning.CallGraphProfile = false;

  PassBuilder Builder(Machine.get(), Tuning);
  if (AddPasses)
    AddPasses(Builder);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraph);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraph, Modules);

  ModulePassManager Passes;
  const std::string Standard = "default<O" + std::to_string(OptLevel) + ">";
  cantFail(Builder.parsePassPipeline(Passes, Pipeline.empty() ? Standard : Pipeline));
  // Its warnings are about hints that it could not follow, which is normal in CUDA's libraries.
  std::string Ignored;
  const ErrorCollector::Scope Collecting(Module.getContext(), Ignored);
  Passes.run(Module, Modules);
}

void Target::prepare() {
  if (CodePasses && !PassesAreSpent)
    return;
  PassesAreSpent = false;
  CodePasses = std::make_unique<legacy::PassManager>();
  Machine->addPassesToEmitFile(*CodePasses, OutputStream, nullptr,
                               Machine->getTargetTriple().isNVPTX() ? CodeGenFileType::AssemblyFile
                                                                    : CodeGenFileType::ObjectFile);
}

Expected<std::string> Target::emit(Module &Module) {
  prepare();
  std::string Problem;
  const ErrorCollector::Scope Collecting(Module.getContext(), Problem);
  Output.clear();
  CodePasses->run(Module);
  // The PTX printer keeps state from one module to the next.
  PassesAreSpent = Machine->getTargetTriple().isNVPTX();
  if (!Problem.empty())
    return failure(StringRef(Problem).rtrim());
  return Output.str().str();
}

} // namespace curepl
