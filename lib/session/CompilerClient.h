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
#include <deque>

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

  /// Does not send again an input that was sent ahead.
  void send(const CompileInput &Input);
  const Channel &channel() const { return Working.Connection; }
  /// Whether `receive` would not even read.
  bool hasReply() const { return Early.has_value(); }
  /// Nothing if the compiler has died.
  std::optional<CompileReply> receive();
  /// For an input, which fails if the compiler has died.
  CompileReply receiveReply();

  /// Keeps the compiler busy with the inputs that are likely to follow, one at a time. Until they
  /// are sent in earnest, or `rollBack` is called, it holds more than the journal. Never waits.
  void workAhead(llvm::ArrayRef<CompileInput> Coming);
  /// Readable when workAhead has more to do; negative if it never will.
  int aheadDescriptor() const {
    return !Ahead.empty() && !Ahead.back().Reply ? channel().descriptor() : -1;
  }
  /// Whether it has gone on to an input other than this; with null, to any input.
  bool isAstray(const CompileInput *Input) const {
    return !Ahead.empty() && (!Input || Ahead.front().Input != encode(*Input));
  }

  /// Call when the compiler has replied to what will be entry number `Length` of the journal.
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

  struct SentAhead {
    /// Encoded.
    std::string Input;
    std::optional<CompileReply> Reply;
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
  /// Only the last may lack its reply.
  std::deque<SentAhead> Ahead;
  /// The reply to the input last sent, if it came before its time.
  std::optional<CompileReply> Early;
  std::vector<Copy> Checkpoints;
  std::chrono::microseconds SinceCheckpoint{};
};

} // namespace curepl
