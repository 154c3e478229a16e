#include "session/Shell.h"

#include "session/SpawnAttributes.h"
#include "support/Error.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

using namespace llvm;

namespace curepl {
namespace {

/// Returns the wait status.
Expected<int> spawnAndWait(ArrayRef<StringRef> Arguments, int Output, const Console &Out,
                           const Interrupts &Keys) {
  std::vector<std::string> Words(Arguments.begin(), Arguments.end());
  std::vector<char *> Pointers(Words.size() + 1);
  transform(Words, Pointers.begin(), [](std::string &Word) { return Word.data(); });

  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_adddup2(&Files, Output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Files, Out.err()->get(), STDERR_FILENO);
  pid_t Process = 0;
  int Status = posix_spawnp(&Process, Pointers[0], &Files, SpawnAttributes().get(), Pointers.data(),
                            environ);
  posix_spawn_file_actions_destroy(&Files);
  errno = Status;
  if (Status != 0)
    return systemFailure("cannot run " + Arguments[0]);
  // A terminal sends its Ctrl-C to the program itself, and empties its own pipes.
  while (sys::RetryAfterSignal(-1, waitpid, Process, &Status, Out.capture() ? WNOHANG : 0) == 0)
    if (Keys.wait(-1, std::chrono::milliseconds(5)) == Interrupts::Event::Interrupt)
      kill(Process, SIGINT);
  return Status;
}

} // namespace

Error runProgram(ArrayRef<StringRef> Arguments, const Console &Out, const Interrupts &Keys) {
  return spawnAndWait(Arguments, Out.out()->get(), Out, Keys).takeError();
}

Expected<std::string> outputOf(ArrayRef<StringRef> Arguments, const Console &Out,
                               const Interrupts &Keys) {
  const Descriptor Captured(memfd_create("output", MFD_CLOEXEC));
  Expected<int> Status = spawnAndWait(Arguments, Captured.get(), Out, Keys);
  if (!Status)
    return Status.takeError();
  const auto Text = MemoryBuffer::getOpenFile(Captured.get(), "output", -1);
  if (*Status != 0 || !Text)
    return failure(Arguments[0] + " failed");
  return (*Text)->getBuffer().str();
}

} // namespace curepl
