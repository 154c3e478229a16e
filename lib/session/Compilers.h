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

  /// Compiles the input that follows `Accepted`, and completes it for a replay. The reply has both
  /// sides' code, and their diagnostics once. Unless it is then accepted, call rollBack.
  /// Each compiler that succeeds goes straight on to the inputs that are likely to follow.
  CompileReply compile(CompileInput &Input, const Journal &Accepted,
                       llvm::ArrayRef<CompileInput> Coming);
  /// Goes back if a compiler has gone on to another input than `Input`, which may be null.
  llvm::Error catchUp(const Journal &Accepted, const CompileInput *Input = nullptr);

  enum class Switch : uint8_t { Done, Failed, Interrupted };
  /// Starts both compilers, or starts them again, with these headers precompiled. Unless that is
  /// done, they are of no use until they are given other headers.
  Switch useHeaders(const std::vector<std::string> &Headers);
  /// Starts them with no headers, and says why if that fails.
  llvm::Error usePrelude();
  bool hasStarted() const { return HasStarted; }
  const std::vector<std::string> &headers() const { return Sides.front().headers(); }

  llvm::Error rollBack(const Journal &Accepted);
  void idle() {
    for (CompilerClient &Side : Sides)
      Side.idle();
  }
  void kill();

private:
  /// False after Ctrl-C. The host works ahead meanwhile, as the assembler keeps the device far
  /// longer.
  bool awaitReply(const CompilerClient &Side, llvm::ArrayRef<CompileInput> Coming = {});
  CompileReply attempt(const CompileInput &Input, size_t Length,
                       llvm::ArrayRef<CompileInput> Coming);

  const Console &Out;
  const Interrupts &Keys;
  std::vector<CompilerClient> Sides;
  bool HasStarted = false;
  CompileReply LastStart;
};

} // namespace curepl
