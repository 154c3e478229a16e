#include "session/Engine.h"

#include "input/Includes.h"
#include "input/Outline.h"
#include "session/Backtrace.h"
#include "support/Environment.h"
#include "support/Error.h"
#include "support/Limits.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace curepl {
namespace {

using Outcome = RunReport::Outcome;

constexpr StringLiteral RestartAdvice =
    ".restart runs the accepted inputs again, repeating their side effects; .reset starts empty";

size_t knownFolders(const Journal &Accepted) {
  return Accepted.empty() ? 0 : Accepted.back().IncludeFolderCount;
}

bool nestsTooDeeply(StringRef Text) {
  Outline Shape;
  if (Text.count('(') > MaxBracketDepth)
    Shape.addLine(Text);
  return Shape.greatestDepth() > MaxBracketDepth;
}

bool needsExecutor(const JournalEntry &Entry) {
  return !Entry.Host.Object.empty() || !Entry.Device.Fatbinary.empty() ||
         !Entry.Device.Waiting.empty();
}

} // namespace

Engine::Engine(Options Given, Toolchain Tools, Console &Out, const Interrupts &Keys)
    : OptLevel(Given.OptLevel), CheckKernels(Given.CheckKernels), Chosen(std::move(Given)),
      Tools(std::move(Tools)), Out(Out), Keys(Keys), Compiling(Out, Keys), Executor(Out, Keys) {}

Error Engine::launchExecutor() {
  return Executor.launch(Tools.worker(), {Tools.cudaLibraryFolders(),
                                          Chosen.CheckKernels ? DeviceChoice::Cpu : Chosen.Device});
}

Error Engine::start() {
  const bool IsCuda = Chosen.Source == Language::Cuda;
  if (!Chosen.TempsFolder.empty())
    if (const std::error_code Failed = sys::fs::create_directories(Chosen.TempsFolder))
      return failure("--save-temps: " + Chosen.TempsFolder + ": " + Failed.message());
  if (Error Failed = joinErrors(launchExecutor(), Compiling.launch(Tools.worker(), IsCuda)))
    return Failed;
  if (!IsCuda)
    Compiling.host().configure(Tools.compiler(false, ""));
  if (Error Failed = Executor.awaitDevice().moveInto(Device))
    return Failed;

  if (IsCuda) {
    const std::string &Architecture =
        Chosen.GpuArchitecture.empty() ? Device.Architecture : Chosen.GpuArchitecture;
    if (Error Failed = checkArchitecture(Architecture, Device, /*MustRun=*/!Device.IsCpu))
      return inStage("architecture", std::move(Failed));
    Compiling.host().configure(Tools.compiler(false, Architecture));
    StartCompiler ForDevice = Tools.compiler(true, Architecture);
    ForDevice.MayBeChecked = Device.IsCpu;
    Compiling.device().configure(ForDevice);
  }
  if (!Device.FallbackReason.empty() && !Chosen.FallbackAnnounced)
    Executor.DeviceNote = "kernels run on the CPU device, as " + Device.FallbackReason;
  return Chosen.InputIsReady ? Error::success() : Compiling.usePrelude();
}

void Engine::fail(const Twine &Message, const Twine &Advice) {
  Out.error(Message, Advice);
  ++Failures;
}

void Engine::report(const CompileReply &Reply, const CompileInput &Input) {
  std::string Text;
  if (Chosen.Verify)
    Expectations.add(Reply, Input);
  else
    for (const CompilerDiagnostic &Each : Reply.Diagnostics)
      Text += Each.Rendered;
  if (const CompilerDiagnostic *First = firstError(Reply.Diagnostics); First && !Text.empty())
    Out.reportError(First->Message, Text);
  else if (!Text.empty())
    Out.printDiagnostic(Text);
  if (!Reply.StageFailure.empty())
    fail(Reply.StageFailure);
}

bool Engine::settle(const RunReport &Report, const JournalEntry *Running) {
  if (!Report.Output.empty())
    Out.print(Report.Output);
  if (Report.Result == Outcome::Done)
    return true;
  const std::string Backtrace =
      describeBacktrace(Report.Backtrace, [&](unsigned Number) -> StringRef {
        if (Running && Running->Input.Number == Number)
          return Running->Host.Object;
        const auto Entry = find_if(Accepted, [&](const JournalEntry &Each) {
          return Each.Input.Number == Number && needsExecutor(Each);
        });
        return Entry == Accepted.end() ? StringRef() : Entry->Host.Object;
      });
  std::string Advice;
  if (Report.Result == Outcome::DeviceLost)
    Advice = "the device cannot be used again in this process; " + RestartAdvice.str();
  if (Report.Result == Outcome::ExecutorLost)
    Advice = "the session's variables are gone; " + RestartAdvice.str();
  fail(Report.Message + Backtrace, Advice);
  return Report.Result == Outcome::LaunchFailed;
}

bool Engine::run(const JournalEntry &Entry, const Submission *Input) {
  if (!needsExecutor(Entry))
    return true;
  const bool Muted = !Input;
  const RunReport Report = Executor.call(RunInput{
      Entry.Input.Number, Entry.Host, Entry.Device, Entry.WaitForDevice, Input && CheckKernels,
      Muted, Input ? Input->Measure : Measurement::None, Input && Input->IsProgram});
  return (Muted && Report.Result == Outcome::LaunchFailed) || settle(Report, &Entry);
}

void Engine::runPragmas(CompileReply &Reply) {
  for (const Pragma &Each : Reply.Pragmas) {
    const std::string Cause = Reply.Succeeded ? toString(OnPragma(Each)) : "";
    if (Cause.empty())
      continue;
    Reply.Succeeded = false;
    Reply.Diagnostics.push_back(
        {Severity::Error, Each.Place, Cause,
         (Each.Place.File + ":" + Twine(Each.Place.Line) + ": error: " + Cause + "\n").str()});
  }
}

void Engine::rollBack() {
  if (Error Failed = Compiling.rollBack(Accepted))
    fail(toString(std::move(Failed)));
}

JournalEntry Engine::entryFor(const Submission &Input, unsigned Number) {
  JournalEntry Entry{
      .Input = {.Number = Number,
                .Text = Input.Text,
                .Origin = Input.Origin,
                .PrintValue = Input.PrintValue,
                .MayContinue = Input.MayContinue,
                .IsTimed = Input.Measure == Measurement::Time,
                .IsGenerated = Input.IsGenerated,
                .OptLevel = OptLevel,
                .IncludeFolders = ArrayRef(IncludeFolders).drop_front(knownFolders(Accepted)),
                .Reload = Input.Reload,
                .Units = Input.Units},
      .IncludeFolderCount = IncludeFolders.size(),
      .WaitForDevice = WaitForDevice};
  if (StringRef(Input.Text).contains("pragma") && StringRef(Input.Text).contains('$'))
    Entry.Input.Environment = refreshEnvironment();
  return Entry;
}

Verdict Engine::submit(const Submission &Input) {
  Keys.clear();
  const unsigned Number = ++LastNumber;
  if (nestsTooDeeply(Input.Text)) {
    fail("brackets are limited to a depth of " + Twine(MaxBracketDepth));
    return {};
  }
  if (isOpening()) {
    const OpeningIncludes Found = findOpeningIncludes(Input.Text);
    if (Found.AreEverything && !Found.Headers.empty() &&
        !StringRef(Input.Text).contains("expected-") &&
        all_of(Found.Headers, [this](StringRef Header) { return isCacheable(Header); })) {
      Accepted.push_back({.Input = {.Number = Number, .Origin = Input.Origin},
                          .Typed = Input.Text,
                          .Headers = Found.Headers});
      return {.Accepted = true};
    }
    endOpening(&Input);
  }
  if (CannotStart)
    return {};
  return transact(entryFor(Input, Number), Input);
}

Verdict Engine::transact(JournalEntry Entry, const Submission &Input) {
  std::vector<CompileInput> Coming;
  for (const Submission *Next = Input.Next; Next; Next = Next->Next) {
    Coming.push_back(entryFor(*Next, Entry.Input.Number + Coming.size() + 1).Input);
    // This input brings them.
    Coming.back().IncludeFolders.clear();
  }
  CompileReply Reply = Compiling.compile(Entry.Input, Accepted, Coming);
  if (Reply.Lacks != Sequel::None ||
      (!Reply.Succeeded && Input.Withdraws && Input.Withdraws(Reply.Diagnostics))) {
    --LastNumber;
    rollBack();
    return {.Lacks = Reply.Lacks};
  }
  runPragmas(Reply);
  report(Reply, Entry.Input);
  Entry.Host = std::move(Reply.Host);
  Entry.Device = std::move(Reply.Device);

  if (!Reply.Succeeded || !run(Entry, &Input)) {
    ++Failures;
    rollBack();
    return {};
  }
  if (!Chosen.Verify)
    for (const std::string &Note : Reply.Notes)
      Out.note(Note);
  Accepted.push_back(std::move(Entry));
  return {.Accepted = true, .Functions = std::move(Reply.Functions)};
}

void Engine::recordComment(const std::string &Text) {
  const size_t Length = Accepted.size();
  // It may hold a directive, or earn a warning.
  if (Chosen.Verify && StringRef(Text).contains("expected-"))
    submit({.Text = Text});
  // As in Cling, a comment counts for `.undo` only while redefinition is on.
  if (!Chosen.Redefine)
    truncate(Length);
  else if (Accepted.size() == Length)
    Accepted.push_back({.Input = {.Number = LastNumber + 1},
                        .Typed = Text,
                        .IncludeFolderCount = knownFolders(Accepted)});
}

void Engine::truncate(size_t Length) {
  if (Length >= Accepted.size())
    return;
  if (Executor.isAlive())
    settle(Executor.call(UnloadInputs{Accepted[Length].Input.Number}), nullptr);
  Accepted.resize(Length);
  rollBack();
}

void Engine::restart() {
  Error Failed = launchExecutor();
  if (!Failed)
    Failed = Executor.awaitDevice().takeError();
  if (Failed)
    return fail(toString(std::move(Failed)));
  for (const std::string &Path : Libraries)
    settle(Executor.call(LoadLibrary{Path}), nullptr);

  Keys.clear();
  for (const auto &[Index, Entry] : enumerate(Accepted)) {
    if (run(Entry, nullptr))
      continue;
    if (Executor.wasKilled())
      return Out.note("the replay stopped at " + inputName(Entry.Input.Number) +
                      ", and no input was dropped");
    Out.note("the replay stopped at " + inputName(Entry.Input.Number) + "; it and the " +
             Twine(Accepted.size() - Index - 1) + " inputs after it were dropped");
    Accepted.resize(Index);
    return rollBack();
  }
}

void Engine::reset() {
  settle(Executor.stop(), nullptr);
  Accepted.clear();
  rollBack();
  restart();
}

Expected<std::vector<std::string>> Engine::query(Query Question) {
  Keys.clear();
  loadHeaders();
  if (Error Failed = Compiling.catchUp(Accepted))
    return Failed;
  Question.IncludeFolders = ArrayRef(IncludeFolders).drop_front(knownFolders(Accepted));
  return Compiling.host().ask(Question, Keys);
}

Expected<std::vector<std::string>> Engine::list(const Query &Question,
                                                const std::string &Architecture) {
  Keys.clear();
  if (Error Failed = Compiling.catchUp(Accepted))
    return Failed;
  if (Architecture.empty() || Chosen.Source == Language::Cxx)
    return Compiling.device().ask(Question, Keys);
  if (Error Failed = checkArchitecture(Architecture, Device, /*MustRun=*/false))
    return Failed;
  // The source may test __CUDA_ARCH__, so the session is compiled again.
  StartCompiler Config = Tools.compiler(true, Architecture);
  Config.Headers = Compiling.headers();
  Config.TempsFolder.clear();
  CompilerClient Other(Tools.worker(), Config);
  if (errorToBool(Other.rollBack(Accepted)))
    return failure("the session does not compile for " + Architecture);
  return Other.ask(Question, Keys);
}

void Engine::describe(DescribeState::Topic Subject) {
  settle(Executor.call(DescribeState{Subject}), nullptr);
}

std::string Engine::script(StringRef CommandPrefix) const {
  std::string Text;
  raw_string_ostream Script(Text);
  for (const std::string &Path : Libraries)
    Script << CommandPrefix << "L " << Path << '\n';
  bool Waits = true;
  unsigned Level = Chosen.OptLevel;
  for (const JournalEntry &Entry : Accepted) {
    for (const std::string &Folder : Entry.Input.IncludeFolders)
      Script << CommandPrefix << "I " << Folder << '\n';
    if (Entry.Input.Text.empty() || !Entry.Headers.empty()) {
      Script << Entry.Typed << '\n';
      continue;
    }
    if (std::exchange(Waits, Entry.WaitForDevice) != Entry.WaitForDevice)
      Script << CommandPrefix << (Waits ? "sync on\n" : "sync off\n");
    if (std::exchange(Level, Entry.Input.OptLevel) != Entry.Input.OptLevel)
      Script << CommandPrefix << "O " << Level << '\n';
    if (Entry.Input.IsTimed)
      Script << "{ " << Entry.Input.Text << "\n; }\n";
    else if (Entry.Input.Reload.empty())
      Script << Entry.Input.Text << '\n';
    else
      Script << CommandPrefix << "L " << Entry.Input.Reload << '\n';
  }
  return Text;
}

std::vector<std::string> Engine::refreshEnvironment() {
  if (const auto Settings =
          decode<std::vector<std::string>>(Executor.call(ReadEnvironment()).Message))
    adoptEnvironment(*Settings);
  return wholeEnvironment();
}

Error Engine::loadLibrary(const std::string &Path) {
  const RunReport Report = Executor.call(LoadLibrary{Path});
  if (Report.Result != Outcome::Done)
    return failure(Report.Message);
  Libraries.push_back(Path);
  return Error::success();
}

int Engine::finish(bool CountFailures) {
  if (isOpening() && Executor.isAlive() && !CannotStart)
    endOpening();
  Compiling.kill();
  if (const RunReport Report = Executor.stop(); Report.Result != Outcome::Done)
    fail(Report.Message + ", while the session ended");
  if (CannotStart)
    return 1;
  if (const std::optional<int> Status = Executor.exitStatus();
      Status && (*Status != 0 || !Chosen.Verify))
    return *Status;
  if (!Chosen.Verify)
    return Failures > 0 && CountFailures ? 1 : 0;
  const std::string Mismatches = Expectations.finish();
  Out.printDiagnostic(Mismatches);
  return Mismatches.empty() ? 0 : 1;
}

} // namespace curepl
