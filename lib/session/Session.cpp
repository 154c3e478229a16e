#include "session/SessionParts.h"

#include "session/Completion.h"
#include "support/Limits.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace curepl {
namespace {

/// About what the host compiles while the device assembles a small kernel.
constexpr size_t InputsAhead = 4;

Completeness completenessOf(Sequel Lacking) {
  if (Lacking == Sequel::Statement)
    return Completeness::Unfinished;
  return Lacking == Sequel::Body ? Completeness::MaybeHead : Completeness::LoneType;
}

} // namespace

Session::Parts::Parts(const Options &Chosen, Toolchain Tools)
    : Out(Chosen, Keys), Core(Chosen, std::move(Tools), Out, Keys), Files(Core, Out, Chosen),
      Meta(Core, Files, Out, Keys, Chosen) {
  Core.OnPragma = [this](const Pragma &Given) { return Meta.runPragma(Given); };
}

bool Session::Parts::isAcceptable(StringRef Text) {
  if (Text.contains('\0'))
    Core.fail("the input has null bytes, as UTF-16 text does; save it as UTF-8");
  else if (Lines.text().size() + Text.size() > MaxInputSize)
    Core.fail("an input is limited to " + Twine(MaxInputSize >> 20) + " MiB; load it as a file");
  else
    return true;
  return false;
}

void Session::Parts::run(const Chunk &Input, StringRef Following) {
  if (Core.hasExited())
    return;
  if (!Input.HasCode)
    return Core.recordComment(Input.Text);
  std::vector<Chunk> Chunks = Lines.foresee(
      Following, InputsAhead, [this](StringRef Line) { return Meta.recognises(Line); });
  Chunks.insert(Chunks.begin(), Input);
  std::vector<Submission> Queue(Chunks.size());
  for (const auto &[Index, Each] : enumerate(Chunks))
    Queue[Index] = {.Text = std::move(Each.Text),
                    .PrintValue = !Meta.RawInput,
                    .MayContinue = Each.MayContinue,
                    .Next = Index + 1 < Queue.size() ? &Queue[Index + 1] : nullptr};
  const Verdict Result = Core.submit(Queue[0]);
  if (Result.Lacks != Sequel::None)
    Lines.reopen(Input.Text, completenessOf(Result.Lacks));
  else if (!Result.Accepted && StringRef(Input.Text).contains('#'))
    relearnMacros();
}

void Session::Parts::runWaitingInput() {
  if (const std::optional<Chunk> Waiting = Lines.flush())
    run(*Waiting);
}

void Session::Parts::runCommand(StringRef Line, const SourcePlace &Origin) {
  runWaitingInput();
  Core.loadHeaders();
  if (Core.hasExited())
    return;
  const size_t Length = Core.journal().size();
  Meta.run(Line, Origin);
  if (Core.journal().size() < Length)
    relearnMacros();
}

void Session::Parts::relearnMacros() {
  Lines.forgetMacros();
  for (const JournalEntry &Entry : Core.journal())
    Lines.learnMacros(Entry.Input.Text);
}

void Session::Parts::report(Error Failed) {
  if (Failed)
    Core.fail(toString(std::move(Failed)));
}

Session::Session(std::unique_ptr<Parts> Self) : Self(std::move(Self)) {}
Session::~Session() = default;

std::unique_ptr<Session> Session::start(const Options &Given) {
  Options Chosen = Given;
  if (Chosen.Program.empty())
    Chosen.Program = installedProgram();
  Expected<Toolchain> Tools = Toolchain::find(Chosen);
  auto Self = Tools ? std::make_unique<Parts>(Chosen, std::move(*Tools)) : nullptr;
  if (Error Failed = Self ? Self->Core.start() : Tools.takeError()) {
    Interrupts Unused;
    Console(Chosen, Unused).error(toString(std::move(Failed)));
    return nullptr;
  }
  SmallString<128> Folder;
  if (const std::error_code Gone = sys::fs::current_path(Folder))
    Self->Out.warning("Could not get current working directory: " + Gone.message());
  for (const std::string &Name : Chosen.Libraries)
    Self->report(Self->Files.loadLibrary(Name));
  return std::unique_ptr<Session>(new Session(std::move(Self)));
}

void Session::addLine(std::string_view Text, std::string_view Following) {
  StringRef Line(Text);
  Line.consume_front(ByteOrderMark);
  Line.consume_back("\r");
  // To Clang, a carriage return alone ends a line too.
  if (Line.contains('\r')) {
    for (const StringRef Each : split(Line, '\r'))
      if (!hasEnded())
        addLine(Each);
  } else if (!Self->isAcceptable(Line)) {
    // The rest of such a file is no better.
    Self->Meta.Quit |= Line.contains('\0');
    // What is left of a function must not run as statements.
    Self->Lines.abandon(Line.size() <= MaxSkippedLineSize ? Line : "");
  } else if (Self->Meta.cancelsInput(Line)) {
    cancelInput();
  } else if (!Self->Lines.isUnfinished() && Self->Meta.recognises(Line)) {
    Self->runCommand(Line);
  } else if (!Self->Lines.isEmpty() || !Line.starts_with("#!")) {
    for (const Chunk &Input : Self->Lines.addLine(Line))
      Self->run(Input, Input.MayContinue ? Following : "");
  }
  Self->Out.flush();
}

void Session::endOfInput() {
  const scope_exit Deliver([this] { Self->Out.flush(); });
  if (!Self->Lines.needsMore())
    return Self->runWaitingInput();
  const Chunk Unfinished = Self->Lines.flush().value_or(Chunk());
  Self->Core.fail("the input ends inside an unfinished construct, which was not run: " +
                  StringRef(Unfinished.Text).split('\n').first.trim());
}

void Session::idle() { Self->Core.idle(); }

int Session::outputDescriptor() const {
  return Self->Out.capture() ? Self->Out.capture()->descriptor() : -1;
}

void Session::deliverOutput() { Self->Out.serve(); }

void Session::cancelInput() { Self->Lines.flush(); }

void Session::runArgument(const std::string &Input, const std::vector<std::string> &Arguments) {
  const auto File = MemoryBuffer::getFile(Input);
  StringRef Script = File ? (*File)->getBuffer() : "";
  Script.consume_front(ByteOrderMark);
  if (!Script.starts_with("#!")) {
    if (!Self->Meta.recognises(Input) && Self->Files.namesFile(Input))
      return Self->report(Self->Files.runProgram(Input, Arguments));
    Script = Input;
  }
  for (const StringRef Line : split(Script, '\n'))
    if (!hasEnded())
      addLine(Line, Script.substr(Line.end() - Script.begin() + 1));
  endOfInput();
}

bool Session::runProgram(const std::vector<std::string> &Files,
                         const std::vector<std::string> &Arguments) {
  if (!Self->Files.formProgram(Files))
    return false;
  Self->report(Self->Files.runFiles(Files, Arguments));
  return true;
}

void Session::interrupt() { Self->Keys.raise(); }

Session::Completions Session::complete(std::string_view Text) {
  return completeText(Self->Lines.text(), Text, Self->Core, Self->Meta);
}

std::string Session::describe(std::string_view Text) {
  return describeText(Text, Self->Core, Self->Meta);
}

bool Session::isContinuing() const { return !Self->Lines.isEmpty(); }
size_t Session::openBrackets() const { return Self->Lines.depth(); }
bool Session::isRawInput() const { return Self->Meta.RawInput; }
bool Session::hasEnded() const { return Self->Meta.Quit || Self->Core.hasExited(); }

std::string Session::describeDevice() const {
  const DeviceReport &Device = Self->Core.device();
  if (Device.Name.empty())
    return {};
  return Device.Name + ", " + Device.Architecture +
         (Device.FallbackReason.empty() ? "" : ", as " + Device.FallbackReason);
}

int Session::finish(bool CountFailures) {
  const scope_exit Deliver([this] { Self->Out.flush(); });
  return Self->Core.finish(CountFailures);
}

} // namespace curepl
