// Both compilers as one: an input succeeds only if it does in each.
#pragma once

#include "session/CompilerClient.h"
#include "session/Console.h"
#include "session/Interrupts.h"

namespace curepl {

class Compilers {
public:
  Compilers(const Console &Out, const Interrupts &Keys) : Out(Out), Keys(Keys) {}

  llvm::Error launch(const std::string &Program, bool WithDevice);
  CompilerClient &host() { return Sides.front(); }
  CompilerClient &device() { return Sides.back(); }
  llvm::Error awaitStart();

  /// Compiles the input that follows `Accepted`, and completes it for a replay. The reply has both
  /// sides' code, and their diagnostics once. Unless it is then accepted, call rollBack.
  CompileReply compile(CompileInput &Input, const Journal &Accepted);

  llvm::Error rollBack(const Journal &Accepted);
  void kill();

private:
  CompileReply attempt(const CompileInput &Input, size_t Length);

  const Console &Out;
  const Interrupts &Keys;
  std::vector<CompilerClient> Sides;
};

} // namespace curepl
