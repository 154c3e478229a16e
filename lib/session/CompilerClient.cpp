#include "session/CompilerClient.h"

#include "support/Error.h"
#include <csignal>

using namespace llvm;
using namespace std::chrono_literals;

namespace curepl {
namespace {

/// A fork and the page faults after it cost a few milliseconds, which only matter while inputs keep
/// coming.
constexpr auto ReplayBudget = 120ms;
constexpr auto IdleReplayBudget = 5ms;
constexpr size_t MaxCheckpoints = 4;

void replay(Channel &Compiler, ArrayRef<JournalEntry> Entries) {
  for (const JournalEntry &Entry : Entries) {
    if (Entry.Input.Text.empty())
      continue;
    CompileInput Input = Entry.Input;
    Input.Replay = true;
    Compiler.send(CompilerRequest(std::move(Input)));
  }
}

} // namespace

Error CompilerClient::launch() {
  Checkpoints.clear();
  Ahead.clear();
  if (Error Failed =
          WorkerProcess::spawn(Program, WorkerProcess::Role::Compiler, Working.Connection)
              .moveInto(Group))
    return Failed;
  Working.Process = Group->id();
  IsFresh = true;
  // Starting again costs no more than a short replay.
  SinceCheckpoint = IdleReplayBudget;
  return Error::success();
}

Error CompilerClient::start(std::vector<std::string> Headers) {
  Config.Headers = std::move(Headers);
  if (Error Failed = IsFresh ? Error::success() : launch())
    return Failed;
  IsFresh = false;
  Working.Connection.send(CompilerRequest(Config));
  return Error::success();
}

void CompilerClient::send(const CompileInput &Input) {
  if (Ahead.empty())
    return Working.Connection.send(CompilerRequest(Input));
  Early = std::move(Ahead.front().Reply);
  Ahead.pop_front();
}

std::optional<CompileReply> CompilerClient::receive() {
  return Early ? std::exchange(Early, std::nullopt) : Working.Connection.receive<CompileReply>();
}

CompileReply CompilerClient::receiveReply() {
  const std::string Name = Config.ForDevice ? "device" : "host";
  return receive().value_or(
      CompileReply{.StageFailure = "the " + Name + " compiler crashed; the input was dropped"});
}

void CompilerClient::workAhead(ArrayRef<CompileInput> Coming) {
  if (aheadDescriptor() >= 0 && channel().isReadable())
    Ahead.back().Reply = receiveReply();
  // It stops where a checkpoint is due, as that must hold no more than the journal.
  auto ReplayTime = SinceCheckpoint;
  for (const SentAhead &Each : Ahead) {
    if (!Each.Reply || !Each.Reply->Succeeded)
      return;
    ReplayTime += std::chrono::microseconds(Each.Reply->ReplayMicroseconds);
  }
  if (Ahead.size() >= Coming.size() || ReplayTime >= ReplayBudget)
    return;
  Working.Connection.send(CompilerRequest(Coming[Ahead.size()]));
  Ahead.push_back({encode(Coming[Ahead.size()])});
}

std::optional<CompilerClient::Copy> CompilerClient::fork(Copy &Original) {
  auto Ends = expectedToOptional(Channel::createPair());
  if (!Ends)
    return std::nullopt;
  Original.Connection.send(CompilerRequest(ForkCompiler()), Ends->second.descriptor());
  return Copy{std::move(Ends->first), 0, Original.Length};
}

bool CompilerClient::awaitStart(Copy &Forked) {
  if (Forked.Process == 0)
    Forked.Process = Forked.Connection.receive<ForkReply>().value_or(ForkReply()).Process;
  return Forked.Process != 0;
}

void CompilerClient::noteProgress(size_t Length, std::chrono::microseconds ReplayTime) {
  Working.Length = Length;
  SinceCheckpoint += ReplayTime;
  if (SinceCheckpoint >= ReplayBudget)
    takeCheckpoint();
}

void CompilerClient::idle() {
  if (SinceCheckpoint >= IdleReplayBudget && Working.Length > 0 && Ahead.empty())
    takeCheckpoint();
}

void CompilerClient::takeCheckpoint() {
  SinceCheckpoint = {};
  if (std::optional<Copy> Checkpoint = fork(Working))
    Checkpoints.push_back(std::move(*Checkpoint));
  if (Checkpoints.size() > MaxCheckpoints)
    thinCheckpoints();
  Group->reap();
}

/// Drops one so that the gaps between the rest grow with their age.
void CompilerClient::thinCheckpoints() {
  const auto Loss = [this](size_t Index) {
    return static_cast<double>(Checkpoints[Index + 1].Length - Checkpoints[Index - 1].Length) /
           static_cast<double>(Working.Length - Checkpoints[Index].Length + 1);
  };
  size_t Least = 1;
  for (size_t Index = 2; Index + 2 < Checkpoints.size(); ++Index)
    if (Loss(Index) < Loss(Least))
      Least = Index;
  Checkpoints.erase(Checkpoints.begin() + static_cast<ptrdiff_t>(Least));
}

bool CompilerClient::resumeCheckpoint(ArrayRef<JournalEntry> Entries) {
  for (; !Checkpoints.empty(); Checkpoints.pop_back()) {
    Copy &Newest = Checkpoints.back();
    if (Newest.Length > Entries.size() || !awaitStart(Newest))
      continue;
    // Replaying before the fork moves the checkpoint up too, for the next mistake.
    replay(Newest.Connection, Entries.drop_front(Newest.Length));
    Newest.Length = Entries.size();
    if (std::optional<Copy> Resumed = fork(Newest); Resumed && awaitStart(*Resumed)) {
      Working = std::move(*Resumed);
      SinceCheckpoint = {};
      return true;
    }
  }
  return false;
}

Error CompilerClient::rollBack(ArrayRef<JournalEntry> Entries) {
  Ahead.clear();
  Early.reset();
  if (Working.Process != 0 && !Working.Connection.hasEnded())
    ::kill(Working.Process, SIGKILL);
  if (Group)
    Group->reap();
  if (resumeCheckpoint(Entries))
    return Error::success();

  if (Error Failed = start(Config.Headers))
    return Failed;
  const std::optional<CompileReply> Started = receive();
  if (!Started || !Started->Succeeded)
    return failure("the compiler does not start again");
  Working.Length = 0;
  Checkpoints.push_back(std::exchange(Working, {}));
  if (!resumeCheckpoint(Entries))
    return failure("the compiler cannot replay the session; .reset starts an empty one");
  return Error::success();
}

Expected<std::vector<std::string>> CompilerClient::ask(const Query &Question,
                                                       const Interrupts &Keys) {
  std::optional<Copy> Asked = fork(Working);
  if (!Asked || !awaitStart(*Asked))
    return failure("the compiler is not running");
  Asked->Connection.send(CompilerRequest(Question));
  if (Keys.wait(Asked->Connection, std::nullopt) == Interrupts::Event::Interrupt) {
    ::kill(Asked->Process, SIGKILL);
    return failure("interrupted");
  }
  Answer Given =
      Asked->Connection.receive<Answer>().value_or(Answer{.Failure = "the compiler crashed"});
  if (!Given.Failure.empty())
    return failure(Given.Failure);
  return std::move(Given.Lines);
}

void CompilerClient::kill() {
  if (Group)
    Group->kill();
}

} // namespace curepl
