#include "cpu/api/Module.h"

#include "cpu/check/Instrument.h"
#include "cpu/flow/Flatten.h"
#include "cpu/flow/Order.h"
#include "cpu/ptx/Parser.h"
#include "llvm/Support/Alignment.h"
#include <cstring>

using namespace llvm;

namespace curepl::cpu {

Module::Module(const char *Image, Arena &Memory) : Contents(readFatbinary(Image)) {
  Problem = toString(ptx::parse(Contents.Ptx).moveInto(Syntax));
  for (const ptx::Variable &Each : Syntax.Variables) {
    if (Each.Where == ptx::Space::Shared)
      continue;
    char *Start = Memory.allocate(Each.Size + (Each.Alignment > 256 ? Each.Alignment : 0),
                                  Arena::Use::Symbol, Each.Name);
    if (!Start) {
      Problem = "not enough memory for a module's variables";
      return;
    }
    Addresses[Each.Name] = Start + offsetToAlignedAddr(Start, Align(Each.Alignment));
  }
  initialise(Memory.Window);
}

void Module::initialise(const AddressWindow &Window) const {
  for (const ptx::Variable &Each : Syntax.Variables) {
    char *Bytes = Window.forHost(Addresses.lookup(Each.Name));
    if (!Bytes)
      continue;
    std::fill(copy(Each.InitialBytes, Bytes), Bytes + Each.Size, 0);
    for (const ptx::Variable::Pointer &Pointer : Each.Pointers) {
      const char *Target = Addresses.lookup(Pointer.Target.Name) + Pointer.Target.Value;
      std::memcpy(Bytes + Pointer.Offset, static_cast<void *>(&Target), sizeof Target);
    }
  }
}

Expected<const Program &> Kernel::program(uint64_t StackSize, bool IsChecked) {
  const std::pair Key(StackSize, IsChecked);
  if (!Translations.contains(Key)) {
    uint64_t SharedGap = 0;
    if (IsChecked) {
      Expected<const Program &> Plain = program(StackSize);
      if (!Plain)
        return Plain.takeError();
      SharedGap = sharedGapFor(Plain->SharedVariables.size());
    }
    Expected<Program> Flat = flatten(Owner.Syntax, syntax(), Owner.Addresses, StackSize, SharedGap);
    if (!Flat)
      return Flat.takeError();
    orderBlocks(*Flat);
    Plan Checks = IsChecked ? instrument(*Flat, Owner.Syntax) : Plan();
    Translations[Key] = {std::move(*Flat), std::move(Checks)};
  }
  Latest = &Translations[Key];
  return Latest->Flat;
}

Expected<const CompiledKernel &> Kernel::code(const Variant &Launch, KernelCompiler &Compiler) {
  if (const auto Found = Latest->Variants.find(Launch); Found != Latest->Variants.end())
    return Found->second;
  Expected<CompiledKernel> Compiled = Compiler.compile(Latest->Flat, Launch);
  if (!Compiled)
    return Compiled.takeError();
  return Latest->Variants[Launch] = std::move(*Compiled);
}

} // namespace curepl::cpu
