// Links each input's object file into this process with ORC, and takes it out again.
#pragma once

#include "executor/jit/Debugger.h"
#include "executor/jit/JitMemory.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"

namespace curepl {

using Addresses = llvm::StringMap<void *>;

class Jit {
public:
  /// Finds a symbol that no input defines; null if there is none.
  using Resolver = std::function<void *(llvm::StringRef Name)>;

  Jit(JitMemory &Memory, Resolver Resolve);
  ~Jit();

  /// Links at once, and returns the addresses of what the object defines. `Provided` has the
  /// variables that it leaves to the executor. After a failure, unload the input.
  llvm::Expected<Addresses> link(unsigned Input, const HostCode &Code, const Addresses &Provided);

  /// Their code is linked when an input needs it. Its constructors go to JitMemory.
  llvm::Error addArchive(const std::string &Path);
  llvm::Error addObject(const std::string &Path);

  /// Forgets the symbols of the inputs from `First` on, and gives functions their earlier bodies.
  void unload(unsigned First);

  /// Call when the resolver may know more than it did.
  void retryMissingFunctions();

  /// The function with no body that the trap at this address stands for, or an empty name.
  llvm::StringRef missingFunctionAt(uintptr_t Address) const;

private:
  class Generator;
  struct LinkedInput {
    unsigned Number;
    llvm::orc::ResourceTrackerSP Symbols;
    std::vector<std::pair<char *, uint64_t>> Patches;
    std::unique_ptr<DebugObject> ForDebugger;
  };

  void *findExternal(llvm::StringRef Name, bool MayBeMissing);
  char *firstAddressOf(llvm::StringRef Function);
  llvm::Error provide(const LinkedInput &Input, const Addresses &Provided);

  JitMemory &Memory;
  Resolver Resolve;
  llvm::orc::ExecutionSession Session;
  llvm::orc::ObjectLinkingLayer Linker;
  llvm::orc::JITDylib &Inputs;
  llvm::orc::JITDylib &Archives;
  /// Searched after Inputs, so that an input may define a name that a library has too.
  llvm::orc::JITDylib &Externals;
  std::vector<LinkedInput> Linked;
  llvm::StringMap<char *> Traps;
  /// During a link.
  const HostCode *Linking = nullptr;
  std::vector<std::string> Missing;
  std::string Problem;
};

} // namespace curepl
