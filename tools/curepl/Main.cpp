// The `curepl` command: a session that reads a terminal, a pipe or files.
#include "CommandLine.h"
#include "KernelSpec.h"
#include "Pipe.h"
#include "Prompt.h"
#include "StartupFiles.h"
#include "doctor/Doctor.h"
#include "support/Environment.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <iostream>
#include <unistd.h>

using namespace curepl;
using namespace llvm;

namespace {

/// For the signal handler.
Session *Interruptible = nullptr;

void forwardInterrupts(Session &Interpreter) {
  Interruptible = &Interpreter;
  // No SA_RESTART, so that Ctrl-C at the prompt ends the read.
  struct sigaction Action{};
  Action.sa_handler = [](int) { Interruptible->interrupt(); };
  sigaction(SIGINT, &Action, nullptr);
}

int installKernel(const CommandLine &Command) {
  Expected<std::string> Folder = installKernelSpec(Command);
  if (!Folder) {
    errs() << "error: " << toString(Folder.takeError()) << '\n';
    return 1;
  }
  outs() << "Installed the kernel 'curepl' in " << *Folder << '\n';
  return 0;
}

int runSession(CommandLine Command) {
  if (Command.Inputs.empty())
    Command.Inputs = {"-"};
  const bool AtTerminal = isatty(STDIN_FILENO) && is_contained(Command.Inputs, "-");
  const bool ShowBanner = (AtTerminal && Command.ShowBanner) || Command.Verbose;
  Options &Chosen = Command.Session;
  Chosen.Colour = isatty(STDERR_FILENO) && environmentVariable("NO_COLOR").empty() &&
                  environmentVariable("TERM") != "dumb";
  Chosen.FallbackAnnounced = ShowBanner;
  Chosen.InputIsReady = !AtTerminal && (Command.Inputs[0] != "-" || inputIsWaiting());

  const std::unique_ptr<Session> Interpreter = Session::start(Chosen);
  if (!Interpreter)
    return 1;
  forwardInterrupts(*Interpreter);
  if (ShowBanner) {
    const std::string Device = Interpreter->describeDevice();
    std::cout << "curepl " CUREPL_VERSION << (Device.empty() ? "" : ", device: ") << Device
              << "\nType C++, .help for the commands, or .q to quit.\n"
              << std::flush;
  }

  for (const std::string &File : findStartupFiles())
    Interpreter->addLine(Chosen.CommandPrefix + "x " + File);
  if (Interpreter->runProgram(Command.Inputs, Command.ProgramArguments))
    Command.Inputs.clear();
  for (const std::string &Input : Command.Inputs) {
    if (Interpreter->hasEnded())
      break;
    if (Input != "-")
      Interpreter->runArgument(Input, Command.ProgramArguments);
    else if (AtTerminal)
      runPrompt(*Interpreter, Chosen.Program);
    else
      runPipe(*Interpreter);
  }
  const int Status = Interpreter->finish(/*CountFailures=*/!AtTerminal);
  std::signal(SIGINT, SIG_DFL);
  return Status;
}

} // namespace

int main(int Count, const char **Arguments) {
  // If it came ignored, the exit status of user code would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  Expected<CommandLine> Command = parseCommandLine(ArrayRef(Arguments, Count).drop_front());
  if (!Command) {
    errs() << "error: " << toString(Command.takeError()) << '\n';
    return 2;
  }
  Command->Session.Program = sys::fs::getMainExecutable("curepl", nullptr);
  if (Command->ShowHelp)
    printHelp(outs());
  else if (Command->ShowVersion)
    outs() << CUREPL_VERSION "\n";
  else if (Command->RunDoctor)
    return runDoctor(Command->Session, outs()) ? 0 : 1;
  else if (Command->InstallKernel)
    return installKernel(*Command);
  else
    return runSession(std::move(*Command));
  return 0;
}
