// Runs inputs as transactions. An input is kept only if both compilers, the link and the run all
// succeed; otherwise the compilers and the executor go back to the journal.
#pragma once

#include "session/Compilers.h"
#include "session/ExecutorClient.h"
#include "session/Toolchain.h"
#include "session/Verifier.h"

namespace curepl {

struct Submission {
  std::string Text;
  SourcePlace Origin;
  bool PrintValue = true;
  /// The file that the text includes on behalf of `.L`.
  std::string Reload;
  std::vector<SourceUnit> Units;
  /// The text calls a program's main.
  bool IsProgram = false;
  Measurement Measure = Measurement::None;
  /// See CompileInput.
  bool MayContinue = false;
  bool IsGenerated = false;
  /// Whether to keep quiet about a compile error, as the text will be tried in another way.
  std::function<bool(const std::vector<CompilerDiagnostic> &)> Withdraws;
  /// What is likely to be submitted next. It is compiled while this one runs, so it must not read a
  /// file that an earlier one may write.
  const Submission *Next = nullptr;
};

struct Verdict {
  bool Accepted = false;
  /// If it lacks something, nothing was run or reported.
  Sequel Lacks = Sequel::None;
  /// The global functions that it defines.
  std::vector<std::string> Functions;
};

class Engine {
public:
  Engine(Options Chosen, Toolchain Tools, Console &Out, const Interrupts &Keys);
  llvm::Error start();

  /// Reports what goes wrong.
  Verdict submit(const Submission &Input);
  /// The system headers that open a file, as far as they can be precompiled.
  std::vector<std::string> openingHeaders(llvm::StringRef Text) const;
  /// For a file that is about to be included: precompiles its opening headers, if it opens the
  /// session.
  void expectHeaders(std::vector<std::string> Headers);
  /// Loads the opening headers, which otherwise wait for the first other input.
  void loadHeaders();
  void recordComment(const std::string &Text);

  /// Removes the inputs after the first `Length`, running their destructors.
  void truncate(size_t Length);
  /// Replays the journal in a new executor.
  void restart();
  void reset();
  /// Ends the executor, and returns the session's exit status.
  int finish(bool CountFailures);

  /// Asks the host compiler about the session, changing nothing.
  llvm::Expected<std::vector<std::string>> query(Query Question);

  /// Asks the device compiler for a listing; with an architecture, one that is started for the
  /// purpose.
  llvm::Expected<std::vector<std::string>> list(const Query &Question,
                                                const std::string &Architecture);
  /// Prints what the executor says on the topic.
  void describe(DescribeState::Topic Subject);
  /// Text that rebuilds the session when it is piped in.
  std::string script(llvm::StringRef CommandPrefix) const;

  llvm::Error loadLibrary(const std::string &Path);
  /// Takes over the variables that user code has set, and returns them all.
  std::vector<std::string> refreshEnvironment();
  void streamsChanged() { Executor.shareStreams(); }

  /// Reports an error, which makes the exit status 1.
  void fail(const llvm::Twine &Message, const llvm::Twine &Advice = "");
  size_t failures() const { return Failures; }

  const Journal &journal() const { return Accepted; }
  const DeviceReport &device() const { return Device; }
  const Toolchain &toolchain() const { return Tools; }
  void idle() {
    loadHeaders();
    Compiling.idle();
  }

  bool hasExited() const { return CannotStart || Executor.exitStatus().has_value(); }

  /// These apply to the inputs that follow.
  unsigned OptLevel;
  bool CheckKernels;
  bool WaitForDevice = true;
  std::vector<std::string> IncludeFolders;
  /// Carries out a pragma, between an input's compiling and its running.
  std::function<llvm::Error(const Pragma &)> OnPragma;

private:
  llvm::Error launchExecutor();
  void report(const CompileReply &Reply, const CompileInput &Input);
  /// Says what went wrong, and returns whether the input stays.
  bool settle(const RunReport &Report, const JournalEntry *Running);
  /// With no submission, it is a replay, which is muted.
  bool run(const JournalEntry &Entry, const Submission *Input);
  /// Whether the session so far has nothing but precompiled headers and comments.
  bool isOpening() const;
  bool isCacheable(llvm::StringRef Header) const;
  void endOpening(const Submission *Next = nullptr);
  Verdict transact(JournalEntry Entry, const Submission &Input = {});
  JournalEntry entryFor(const Submission &Input, unsigned Number);
  void runPragmas(CompileReply &Reply);
  void rollBack();

  Options Chosen;
  Toolchain Tools;
  Console &Out;
  const Interrupts &Keys;
  Compilers Compiling;
  ExecutorClient Executor;
  DeviceReport Device;
  Journal Accepted;
  std::vector<std::string> Libraries;
  Verifier Expectations;
  unsigned LastNumber = 0;
  size_t Failures = 0;
  /// The compilers do not work even with no headers.
  bool CannotStart = false;
};

} // namespace curepl
