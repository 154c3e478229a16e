// A compiler with all its forks, or the executor. It never outlives this object or this process.
#pragma once

#include "protocol/Channel.h"
#include "llvm/Support/Error.h"

namespace curepl {

class WorkerProcess {
public:
  enum class Role : uint8_t { Compiler, Executor };

  /// `Connection` receives the session's end of the worker's channel.
  static llvm::Expected<std::unique_ptr<WorkerProcess>> spawn(const std::string &Program, Role Kind,
                                                              Channel &Connection);
  ~WorkerProcess();

  pid_t id() const { return Process; }

  /// Starts ending it, without waiting.
  void kill();

  /// Waits for the executor's end, and returns its wait status.
  int wait();

  /// Collects the forks that have ended after their parents.
  void reap();

private:
  WorkerProcess(pid_t Process, Role Kind, Descriptor Lifeline)
      : Process(Process), Target(Kind == Role::Compiler ? -Process : Process),
        Lifeline(std::move(Lifeline)) {}

  pid_t Process;
  /// For kill and waitpid: a compiler and its forks are a process group.
  pid_t Target;
  Descriptor Lifeline;
};

} // namespace curepl
