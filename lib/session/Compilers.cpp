#include "session/Compilers.h"

#include "support/Error.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace curepl {
namespace {

/// An attempt finds all the clashes that no other clash hides, so few are ever needed.
constexpr int MaxAttempts = 16;

/// Adds the diagnostics, with their notes, that are about a place that nothing was said about yet.
void mergeDiagnostics(std::vector<CompilerDiagnostic> &Into, ArrayRef<CompilerDiagnostic> Added) {
  const size_t Known = Into.size();
  const auto IsKnown = [&](const CompilerDiagnostic &New) {
    return any_of(ArrayRef(Into).take_front(Known), [&](const CompilerDiagnostic &Old) {
      return Old.Level == New.Level && Old.Place == New.Place;
    });
  };
  bool InNewGroup = false;
  for (const CompilerDiagnostic &Each : Added) {
    if (Each.Level != Severity::Note)
      InNewGroup = !IsKnown(Each);
    if (InNewGroup)
      Into.push_back(Each);
  }
}

void mergeDeviceReply(CompileReply &Into, CompileReply Device) {
  Into.Succeeded &= Device.Succeeded;
  Into.Device = std::move(Device.Device);
  mergeDiagnostics(Into.Diagnostics, Device.Diagnostics);
  if (Into.StageFailure.empty())
    Into.StageFailure = Device.StageFailure;
  append_range(Into.Amendments, Device.Amendments);
  for (FileSnapshot &File : Device.Files)
    if (none_of(Into.Files, [&](const FileSnapshot &Known) { return Known.Path == File.Path; }))
      Into.Files.push_back(std::move(File));
}

} // namespace

Error Compilers::launch(const std::string &Program, bool WithDevice) {
  for (int Side = 0; Side < (WithDevice ? 2 : 1); ++Side)
    if (Error Failed = Sides.emplace_back(Program).launch())
      return Failed;
  return Error::success();
}

bool Compilers::awaitReply(const CompilerClient &Side, ArrayRef<CompileInput> Coming) {
  const auto Wait = [&](std::optional<std::chrono::milliseconds> Limit) {
    while (true) {
      const Interrupts::Event Event =
          Keys.wait(Side.channel(), Limit, &Side == &host() ? -1 : host().aheadDescriptor());
      if (Event != Interrupts::Event::Other)
        return Event;
      host().workAhead(Coming);
    }
  };
  Interrupts::Event Event = Side.hasReply() ? Interrupts::Event::Message : Wait(1s);
  if (Event == Interrupts::Event::Timeout) {
    const bool IsWatched = isatty(Out.err()->get());
    Out.printDiagnostic(IsWatched ? "compiling..." : "");
    Event = Wait(std::nullopt);
    Out.printDiagnostic(IsWatched ? "\r\033[K" : "");
  }
  return Event == Interrupts::Event::Message;
}

Compilers::Switch Compilers::useHeaders(const std::vector<std::string> &Headers) {
  if (std::exchange(HasStarted, true))
    kill();
  for (CompilerClient &Side : Sides)
    if (Error Failed = Side.start(Headers)) {
      LastStart = {.StageFailure = toString(std::move(Failed))};
      return Switch::Failed;
    }
  for (CompilerClient &Side : Sides) {
    LastStart = {.StageFailure = "interrupted"};
    if (!awaitReply(Side))
      return Switch::Interrupted;
    LastStart = Side.receive().value_or(
        CompileReply{.StageFailure = "PCH: the compiler crashed while it started"});
    if (!LastStart.Succeeded)
      return Switch::Failed;
  }
  return Switch::Done;
}

Error Compilers::usePrelude() {
  if (useHeaders({}) == Switch::Done)
    return Error::success();
  for (const CompilerDiagnostic &Each : LastStart.Diagnostics)
    Out.printDiagnostic(Each.Rendered);
  return failure(LastStart.StageFailure);
}

CompileReply Compilers::attempt(const CompileInput &Input, size_t Length,
                                ArrayRef<CompileInput> Coming) {
  for (CompilerClient &Side : Sides)
    Side.send(Input);

  std::vector<CompileReply> Replies;
  for (CompilerClient &Side : Sides) {
    if (!awaitReply(Side, Coming))
      return {.StageFailure = "interrupted"};
    Replies.push_back(Side.receiveReply());
    if (!all_of(Replies, [](const CompileReply &Reply) { return Reply.Succeeded; }))
      continue;
    Side.noteProgress(Length, std::chrono::microseconds(Replies.back().ReplayMicroseconds));
    Side.workAhead(Coming);
  }
  if (Replies.size() > 1)
    mergeDeviceReply(Replies[0], std::move(Replies[1]));
  return std::move(Replies[0]);
}

Error Compilers::catchUp(const Journal &Accepted, const CompileInput *Input) {
  const auto IsAstray = [&](const CompilerClient &Side) { return Side.isAstray(Input); };
  return any_of(Sides, IsAstray) ? rollBack(Accepted) : Error::success();
}

CompileReply Compilers::compile(CompileInput &Input, const Journal &Accepted,
                                ArrayRef<CompileInput> Coming) {
  if (Error Failed = catchUp(Accepted, &Input))
    return {.StageFailure = toString(std::move(Failed))};
  for (int Attempt = 1;; ++Attempt) {
    CompileReply Reply = attempt(Input, Accepted.size() + 1, Coming);
    if (Reply.Amendments.empty() || Attempt == MaxAttempts) {
      Input.Files = std::move(Reply.Files);
      return Reply;
    }
    for (Amendment &Each : Reply.Amendments)
      if (!is_contained(Input.Amendments, Each))
        Input.Amendments.push_back(std::move(Each));
    if (Error Failed = rollBack(Accepted))
      return {.StageFailure = toString(std::move(Failed))};
  }
}

Error Compilers::rollBack(const Journal &Accepted) {
  Error Failures = Error::success();
  for (CompilerClient &Side : Sides)
    Failures = joinErrors(std::move(Failures), Side.rollBack(Accepted));
  return Failures;
}

void Compilers::kill() {
  for (CompilerClient &Side : Sides)
    Side.kill();
}

} // namespace curepl
