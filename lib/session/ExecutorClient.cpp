#include "session/ExecutorClient.h"

#include "support/Error.h"
#include "llvm/Support/SaveAndRestore.h"
#include <sys/syscall.h>
#include <sys/wait.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace curepl {

using Outcome = RunReport::Outcome;

Error ExecutorClient::launch(const std::string &Program, const StartExecutor &Request) {
  Process.reset();
  WasKilled = false;
  if (Error Failed = WorkerProcess::spawn(Program, WorkerProcess::Role::Executor, Connection)
                         .moveInto(Process))
    return Failed;
  Connection.send(ExecutorRequest(Request));
  shareStreams();
  if (Capture *Captured = Out.capture()) {
    Expected<Channel> Relay = Captured->openRelay();
    if (!Relay)
      return Relay.takeError();
    Connection.send(ExecutorRequest(StartRelay()), Relay->descriptor());
  }
  return Error::success();
}

Expected<DeviceReport> ExecutorClient::awaitDevice() {
  const std::optional<ExecutorReply> Reply = Connection.receive<ExecutorReply>();
  const auto *Report = Reply ? std::get_if<DeviceReport>(&*Reply) : nullptr;
  if (Report && Report->Failure.empty())
    return *Report;
  Process.reset();
  return failure("device start-up: " + (Report ? Report->Failure : "the executor crashed"));
}

void ExecutorClient::shareStreams() {
  Connection.send(ExecutorRequest(SetStream{STDOUT_FILENO}), Out.out()->get());
  Connection.send(ExecutorRequest(SetStream{STDERR_FILENO}), Out.err()->get());
}

RunReport ExecutorClient::noteEnd() {
  const int Status = Process->wait();
  Process.reset();
  WasKilled = WIFSIGNALED(Status) && WTERMSIG(Status) == SIGKILL;
  if (WIFSIGNALED(Status))
    return {Outcome::ExecutorLost,
            std::string("the process that runs user code ended: ") + strsignal(WTERMSIG(Status))};
  // The program that listens goes on, so the session does too.
  if (Out.capture() && !Stopping)
    return {Outcome::ExecutorLost,
            "the code exited with status " + std::to_string(WEXITSTATUS(Status))};
  Exited = WEXITSTATUS(Status);
  return {};
}

RunReport ExecutorClient::awaitReport() {
  bool Interrupted = false;
  // What to say if nothing happens for a while.
  std::optional<std::chrono::milliseconds> Patience;
  StringRef Advice;
  while (true) {
    const Interrupts::Event Event = Keys.wait(Connection, Patience);
    if (Event == Interrupts::Event::Timeout) {
      Out.note(Advice);
      Patience.reset();
    } else if (Event == Interrupts::Event::Interrupt) {
      if (std::exchange(Interrupted, true))
        return {Outcome::ExecutorLost, "interrupted twice"};
      syscall(SYS_tgkill, Process->id(), Process->id(), interruptSignal());
      Patience = 500ms;
      Advice =
          "the input is in a call that cannot be left safely; a second interrupt ends the executor";
    } else if (std::optional<ExecutorReply> Reply = Connection.receive<ExecutorReply>(); !Reply) {
      return noteEnd();
    } else if (auto *Report = std::get_if<RunReport>(&*Reply)) {
      return std::move(*Report);
    } else if (std::get<Progress>(*Reply) == Progress::WaitingForDevice) {
      Patience = 2s;
      Advice =
          "still waiting for the device; after .sync off, inputs do not wait for their kernels";
    } else if (std::get<Progress>(*Reply) == Progress::Resumed) {
      Patience.reset();
    } else if (!DeviceNote.empty()) {
      Out.note(std::exchange(DeviceNote, {}));
    }
  }
}

RunReport ExecutorClient::call(const ExecutorRequest &Request) {
  if (!Process)
    return {Outcome::ExecutorLost, "nothing can run"};
  Connection.send(Request);
  RunReport Report = awaitReport();
  if (Report.Result == Outcome::ExecutorLost)
    Process.reset();
  return Report;
}

RunReport ExecutorClient::stop() {
  if (!Process)
    return {};
  const SaveAndRestore Ending(Stopping, true);
  RunReport Report = call(StopExecutor());
  // Libraries' own destructors may still print.
  if (Process && Keys.wait(Connection, std::nullopt) == Interrupts::Event::Message)
    Process->wait();
  Process.reset();
  return Report;
}

} // namespace curepl
