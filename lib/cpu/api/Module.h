// A registered fatbinary: its variables, and its kernels as far as they have been translated.
#pragma once

#include "cpu/api/Fatbinary.h"
#include "cpu/emit/KernelCompiler.h"
#include "cpu/run/Arena.h"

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
  llvm::Expected<const Program &> program(uint64_t StackSize);
  /// Call after `program`.
  llvm::Expected<const CompiledKernel &> code(const Variant &Launch, KernelCompiler &Compiler);

  const Module &Owner;
  const std::string Name;
  /// Set with cudaFuncSetAttribute.
  std::optional<int> DynamicSharedLimit;

private:
  /// Queued launches still run the earlier ones after the stack size changes.
  struct Translation {
    Program Flat;
    std::map<Variant, CompiledKernel> Variants;
  };
  std::map<uint64_t, Translation> ByStackSize;
  Translation *Latest = nullptr;
};

} // namespace curepl::cpu
