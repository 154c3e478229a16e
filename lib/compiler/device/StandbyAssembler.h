// Half of the time that NVIDIA's assembler takes for a small kernel passes before it opens its
// input. So a process of its own starts each run early, and waits there for the PTX.
#pragma once

#include "compiler/device/Fatbinary.h"
#include "protocol/Channel.h"
#include "protocol/CompilerMessages.h"

namespace curepl {

/// All forks of a compiler share it.
class StandbyAssembler {
public:
  /// Forks, so call it while the process is small.
  StandbyAssembler(const StartCompiler &Config, std::vector<std::string> Flags);

  /// Assembles in this process instead if the other is not ready, has other flags or has died.
  Assembled assemble(const std::string &Ptx, const std::vector<std::string> &Wanted,
                     llvm::function_ref<void()> WhileWaiting);

private:
  std::string Architecture;
  std::vector<std::string> Flags;
  /// Brings a new channel whenever the process is ready, so a compiler that is killed spoils none.
  Channel Offers;
};

} // namespace curepl
