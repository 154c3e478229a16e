#include "session/WorkerProcess.h"

#include "protocol/Worker.h"
#include "session/SpawnAttributes.h"
#include "support/Error.h"
#include "llvm/Support/Errno.h"
#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

using namespace llvm;

namespace curepl {

Expected<std::unique_ptr<WorkerProcess>> WorkerProcess::spawn(const std::string &Program, Role Kind,
                                                              Channel &Connection) {
  auto Ends = Channel::createPair();
  if (!Ends)
    return Ends.takeError();
  int Pipe[2];
  if (pipe2(Pipe, O_CLOEXEC) != 0)
    return systemFailure("cannot create a pipe");
  const Descriptor Watched(Pipe[0]);
  Descriptor Lifeline(Pipe[1]);

  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_adddup2(&Files, Ends->second.descriptor(), ChannelDescriptor);
  posix_spawn_file_actions_adddup2(&Files, Watched.get(), LifelineDescriptor);
  // A group of its own keeps the terminal's Ctrl-C from a compiler's checkpoints.
  const SpawnAttributes Attributes(Kind == Role::Compiler ? POSIX_SPAWN_SETPGROUP : 0);
  if (Kind == Role::Compiler) {
    // A checkpoint outlives the process that forked it.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    posix_spawn_file_actions_addopen(&Files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&Files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  }

  const std::string Flag = (Kind == Role::Compiler ? CompilerFlag : ExecutorFlag).str();
  const char *Arguments[] = {Program.c_str(), Flag.c_str(), nullptr};
  pid_t Process = 0;
  const int Status = posix_spawn(&Process, Program.c_str(), &Files, Attributes.get(),
                                 const_cast<char *const *>(Arguments), environ);
  posix_spawn_file_actions_destroy(&Files);

  errno = Status;
  if (Status != 0)
    return systemFailure("cannot run " + Program);

  std::unique_ptr<WorkerProcess> Worker(new WorkerProcess(Process, Kind, std::move(Lifeline)));
  fcntl(Watched.get(), F_SETOWN, Worker->Target);
  fcntl(Watched.get(), F_SETSIG, SIGKILL);
  fcntl(Watched.get(), F_SETFL, O_ASYNC);
  Connection = std::move(Ends->first);
  return Worker;
}

WorkerProcess::~WorkerProcess() {
  kill();
  while (Target != 0 && sys::RetryAfterSignal(-1, waitpid, Target, nullptr, 0) > 0 && Target < 0)
    ;
}

void WorkerProcess::kill() {
  if (Target != 0)
    ::kill(Target, SIGKILL);
}

int WorkerProcess::wait() {
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Process, &Status, 0);
  Target = 0;
  return Status;
}

void WorkerProcess::reap() {
  while (waitpid(Target, nullptr, WNOHANG) > 0)
    ;
}

} // namespace curepl
