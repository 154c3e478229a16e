#include "cpu/emit/KernelCompiler.h"

#include "cpu/emit/Kernel.h"
#include "support/Environment.h"
#include "support/Target.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace curepl::cpu {
namespace {

/// The PTX is optimised already. This only cleans up after the translation.
constexpr StringLiteral Pipeline = "function(mem2reg,instsimplify,early-cse,simplifycfg,adce)";
constexpr unsigned LeastWidth = 8;

Target::Settings hostSettings() {
  Target::Settings Chosen{Triple(sys::getProcessTriple()), environmentVariable("CUREPL_CPU"), "",
                          1};
  if (!Chosen.Processor.empty())
    return Chosen;
  const auto Host = cantFail(orc::JITTargetMachineBuilder::detectHost());
  Chosen.Processor = Host.getCPU();
  Chosen.Features = Host.getFeatures().getString();
  return Chosen;
}

} // namespace

struct KernelCompiler::Parts {
  AddressWindow Window;
  std::unique_ptr<Target> Machine;
  bool HasAvx512 = false;
  orc::ExecutionSession Session{cantFail(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer Linker{Session};
  orc::JITDylib &Kernels = Session.createBareJITDylib("kernels");
  unsigned Count = 0;
};

KernelCompiler::KernelCompiler(std::unique_ptr<Parts> Self) : Self(std::move(Self)) {}
KernelCompiler::~KernelCompiler() { consumeError(Self->Session.endSession()); }

Expected<std::unique_ptr<KernelCompiler>> KernelCompiler::create(const AddressWindow &Window) {
  std::unique_ptr<KernelCompiler> Compiler(new KernelCompiler(std::make_unique<Parts>(Window)));
  Parts &Self = *Compiler->Self;
  if (Error Failed = Target::create(hostSettings()).moveInto(Self.Machine))
    return Failed;
  Self.HasAvx512 = Self.Machine->machine().getMCSubtargetInfo()->checkFeatures("+avx512f");
  // An older processor needs the math library for such things as fma.
  Self.Kernels.addGenerator(
      cantFail(orc::DynamicLibrarySearchGenerator::GetForCurrentProcess('\0')));
  return Compiler;
}

Variant KernelCompiler::chooseVariant(const Program &Code, unsigned SizeX, unsigned Rows) const {
  Variant Chosen;
  if (Code.SeesWarps)
    Chosen.InRows = Rows == 1 || SizeX % WarpSize == 0;
  else if (SizeX < LeastWidth / 2 && Rows > 1)
    Chosen.InRows = false;
  else
    // Two vector registers for each value: enough to hide latency, and few enough not to spill.
    Chosen.Width =
        std::clamp(std::bit_ceil(SizeX), LeastWidth, Self->HasAvx512 ? WarpSize : WarpSize / 2);
  Chosen.WholeRows = SizeX % Chosen.Width == 0;
  return Chosen;
}

Expected<CompiledKernel> KernelCompiler::compile(const Program &Code, const Variant &Launch) {
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  Module Unit("kernel", Context);
  Unit.setTargetTriple(Self->Machine->machine().getTargetTriple());
  Unit.setDataLayout(Self->Machine->machine().createDataLayout());
  const std::string Name = "kernel" + std::to_string(Self->Count++);
  Type *Pointer = PointerType::getUnqual(Context);
  Function *Entry =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), {Pointer, Pointer}, false),
                       GlobalValue::ExternalLinkage, Name, Unit);
  Entry->setDoesNotThrow();
  Entry->addFnAttr("prefer-vector-width", "512");
  // Scheduling for a particular core takes a tenth of the time, and gains nothing out of order.
  Entry->addFnAttr("tune-cpu", "x86-64-v4");

  CompiledKernel Compiled{
      .Width = Launch.Width,
      .SplitsRows = Launch.InRows && (!Code.SeesWarps || Launch.WholeRows),
      .LocalSize = Code.LocalSize,
      .Polls =
          any_of(Code.Blocks, [](const Block &Each) { return Each.End == Block::Ending::Poll; }),
      .UsesReservedShared = Code.UsesReservedShared,
      .Prints = Code.Prints,
      .UsesHeap = Code.UsesHeap,
      .AllowsHugeAllocation = Launch.HasHugeAllocation,
      .AllowsRegisteredMemory = Launch.HasRegisteredMemory};
  if (Error Failed = emitKernel(Analysis(Code, Launch), Self->Window, Self->HasAvx512, *Entry)
                         .moveInto(Compiled.Layout))
    return Failed;
  Self->Machine->optimise(Unit, Pipeline);
  Expected<std::string> Object = Self->Machine->emit(Unit);
  if (!Object)
    return Object.takeError();
  if (Error Failed = Self->Linker.add(Self->Kernels, MemoryBuffer::getMemBufferCopy(*Object)))
    return Failed;
  Expected<orc::ExecutorSymbolDef> Address = Self->Session.lookup({&Self->Kernels}, Name);
  if (!Address)
    return Address.takeError();
  Compiled.Entry = Address->getAddress().toPtr<KernelEntry>();
  return Compiled;
}

} // namespace curepl::cpu
