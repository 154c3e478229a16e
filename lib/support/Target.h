// LLVM's optimiser and code generator for one target at one level.
#pragma once

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace curepl {

class Target {
public:
  struct Settings {
    llvm::Triple Triple;
    std::string Processor;
    std::string Features;
    unsigned OptLevel = 2;
    llvm::TargetOptions Options;
    /// May be null.
    void (*AddPasses)(llvm::PassBuilder &) = nullptr;
  };

  static llvm::Expected<std::unique_ptr<Target>> create(const Settings &Chosen);

  const llvm::TargetMachine &machine() const { return *Machine; }

  /// Runs the level's standard pipeline, or the one given in the syntax of `opt -passes`.
  void optimise(llvm::Module &Module, llvm::StringRef Pipeline = {}) const;

  /// Does now what the next emit would have to do first.
  void prepare();

  /// PTX for a GPU, an object file for a CPU.
  llvm::Expected<std::string> emit(llvm::Module &Module);

private:
  Target(std::unique_ptr<llvm::TargetMachine> Machine, const Settings &Chosen)
      : Machine(std::move(Machine)), OptLevel(Chosen.OptLevel), AddPasses(Chosen.AddPasses) {}

  std::unique_ptr<llvm::TargetMachine> Machine;
  unsigned OptLevel;
  void (*AddPasses)(llvm::PassBuilder &);
  llvm::SmallString<0> Output;
  llvm::raw_svector_ostream OutputStream{Output};
  /// Kept, as building the passes takes longer than running them on a short input.
  std::unique_ptr<llvm::legacy::PassManager> CodePasses;
  bool PassesAreSpent = false;
};

} // namespace curepl
