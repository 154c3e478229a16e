// A registered fatbinary: its variables, and its kernels as far as they have been translated.
#pragma once

#include "cpu/api/Fatbinary.h"
#include "cpu/check/Plan.h"
#include "cpu/emit/KernelCompiler.h"
#include "cpu/run/Arena.h"
#include <driver_types.h>

namespace curepl::cpu {

class Module {
public:
  Module(const char *Image, Arena &Memory);

  /// Gives the variables their initial values.
  void initialise(const AddressWindow &Window) const;

  FatbinaryContents Contents;
  ptx::Module Syntax;
  /// Why it could not be loaded, if it could not.
  std::string Problem;
  llvm::StringMap<char *> Addresses;
};

class Kernel {
public:
  Kernel(const Module &Owner, llvm::StringRef Name) : Owner(Owner), Name(Name) {}

  const ptx::Function &syntax() const { return Owner.Syntax.Functions.find(Name)->second; }

  /// The error names what is not implemented.
  llvm::Expected<const Program &> program(uint64_t StackSize, bool IsChecked = false);
  /// Call after `program`.
  llvm::Expected<const CompiledKernel &> code(const Variant &Launch, KernelCompiler &Compiler);
  /// Call after `program` with checks.
  const Plan &checks() const { return Latest->Checks; }

  const Module &Owner;
  const std::string Name;
  /// Set with cudaFuncSetAttribute.
  struct {
    std::optional<int> DynamicSharedLimit;
    int Carveout = cudaSharedmemCarveoutDefault;
  } Settings;

private:
  /// Queued launches still run the earlier ones after the stack size changes.
  struct Translation {
    Program Flat;
    Plan Checks;
    std::map<Variant, CompiledKernel> Variants;
  };
  /// By stack size, and whether it has checks.
  std::map<std::pair<uint64_t, bool>, Translation> Translations;
  Translation *Latest = nullptr;
};

} // namespace curepl::cpu
