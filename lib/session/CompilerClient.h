// The session's end of one compiler, and that compiler's checkpoints.
//
// A checkpoint is a sleeping fork. To go back, the newest one that is old enough replays the inputs
// since, and forks a new working compiler. A checkpoint is taken when a replay would be slow.
#pragma once

#include "session/Interrupts.h"
#include "session/Journal.h"
#include "session/WorkerProcess.h"
#include "llvm/ADT/ArrayRef.h"
#include <chrono>

namespace curepl {

class CompilerClient {
public:
  /// With a configuration, rollBack alone is enough to start it.
  explicit CompilerClient(std::string Program, StartCompiler Config = {})
      : Program(std::move(Program)), Config(std::move(Config)) {}

  /// Starts the process, which can then load while the session finds out how to configure it.
  llvm::Error launch();
  void configure(StartCompiler Chosen) { Config = std::move(Chosen); }
  /// Starts the compiler, or starts it again, from the PCH that has these headers. The reply is the
  /// first to `receive`.
  llvm::Error start(std::vector<std::string> Headers);
  const std::vector<std::string> &headers() const { return Config.Headers; }

  /// Does nothing if the input was sent ahead.
  void send(const CompileInput &Input);
  /// Lets the compiler start on an input that may never come. Until `send` or `rollBack`, it holds
  /// more than the journal.
  void sendAhead(const CompileInput &Input);
  /// Whether it was sent ahead an input other than this; with null, any input.
  bool isAstray(const CompileInput *Input) const {
    return Ahead && (!Input || *Ahead != encode(*Input));
  }
  const Channel &channel() const { return Working.Connection; }
  /// Nothing if the compiler has died.
  std::optional<CompileReply> receive() { return Working.Connection.receive<CompileReply>(); }

  /// Call when the compiler holds exactly the first `Length` entries of the journal.
  void noteProgress(size_t Length, std::chrono::microseconds ReplayTime);

  /// Makes the compiler hold exactly `Entries`, whatever it is doing.
  llvm::Error rollBack(llvm::ArrayRef<JournalEntry> Entries);

  llvm::Expected<std::vector<std::string>> ask(const Query &Question, const Interrupts &Keys);

  /// No input is waiting, so a checkpoint is free.
  void idle();
  void kill();

private:
  struct Copy {
    Channel Connection;
    /// Zero until its ForkReply is read.
    pid_t Process = 0;
    size_t Length = 0;
  };

  static std::optional<Copy> fork(Copy &Original);
  static bool awaitStart(Copy &Forked);
  bool resumeCheckpoint(llvm::ArrayRef<JournalEntry> Entries);
  void takeCheckpoint();
  void thinCheckpoints();

  std::string Program;
  StartCompiler Config;
  std::unique_ptr<WorkerProcess> Group;
  /// The process has been launched, and told nothing yet.
  bool IsFresh = false;
  Copy Working;
  /// The input that was sent ahead, encoded.
  std::optional<std::string> Ahead;
  std::vector<Copy> Checkpoints;
  std::chrono::microseconds SinceCheckpoint{};
};

} // namespace curepl
