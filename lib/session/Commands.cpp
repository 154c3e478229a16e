#include "session/Commands.h"

#include "input/CommandSyntax.h"
#include "session/Shell.h"
#include "support/Environment.h"
#include "support/Error.h"
#include "support/WholeFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/StringSaver.h"
#include <fcntl.h>

using namespace llvm;

namespace curepl {

struct Commands::Command {
  /// The first is the one that `.help` shows.
  std::vector<StringRef> Names;
  Error (Commands::*Run)(StringRef Argument);
  StringRef Arguments;
  /// Empty for a command that `.help` leaves out.
  StringRef Help;
};

ArrayRef<Commands::Command> Commands::all() {
  static const Command Table[] = {
      {{"help", "?"}, &Commands::help, "", "List the commands"},
      {{"q"}, &Commands::quit, "", "Quit"},
      {{"L"},
       &Commands::load,
       "[FILE]",
       "Load a source file or a library; alone, list the library folders"},
      {{"x", "X"},
       &Commands::execute,
       "FILE[(ARGS)]",
       "Load a file and call the function that has its name"},
      {{"U"}, &Commands::unload, "FILE", "Go back to just before the file was loaded"},
      {{"undo"}, &Commands::undo, "[N]", "Take back the last N inputs"},
      {{"restart"}, &Commands::restart, "", "Run the accepted inputs again in a new process"},
      {{"reset"}, &Commands::reset, "", "Start an empty session"},
      {{"save"}, &Commands::save, "FILE", "Write the accepted inputs as a script"},
      {{"sync"},
       &Commands::sync,
       "[on|off]",
       "Whether an input waits for the kernels that it launches"},
      {{"time"},
       &Commands::measure,
       "STATEMENT",
       "Run it many times, and show its time on device and host"},
      {{"profile"},
       &Commands::measure,
       "STATEMENT",
       "Run it once, and list its kernels and copies"},
      {{"kernels"},
       &Commands::describe,
       "",
       "List the kernels, with their registers, memory and occupancy"},
      {{"device"}, &Commands::describe, "", "Describe the device and its memory"},
      {{"ptx"}, &Commands::list, "NAME [sm_NN]", "Show a kernel's PTX with its source lines"},
      {{"sass"}, &Commands::list, "NAME [sm_NN]", "Show a kernel's machine code"},
      {{"ir"}, &Commands::list, "NAME [sm_NN]", "Show a kernel's optimised LLVM IR"},
      {{"check"},
       &Commands::check,
       "[on|off]",
       "Whether the CPU device looks for bad accesses and races in kernels"},
      {{"I", "include"}, &Commands::include, "[DIR]", "Add an include folder; alone, list them"},
      {{"pkg"}, &Commands::package, "NAME", "Use a library's headers and code, through pkg-config"},
      {{"O"}, &Commands::optimise, "[0-3]", "Set or show the optimisation level of host code"},
      {{"rawInput"}, &Commands::rawInput, "[0|1]", "Turn the printing of values off or on"},
      {{"@"}, &Commands::doNothing, "", "Discard the unfinished input"},
      {{"!"}, &Commands::shell, "COMMAND", "Run a shell command"},
      {{">", "1>", "2>", "&>"},
       &Commands::redirect,
       "[FILE]",
       "Redirect stdout (2> stderr, &> both, >> append); alone, stop"},
      {{"class", "Class"},
       &Commands::inspect,
       "[NAME]",
       "Describe a class (Class: with its members), or list all"},
      {{"g"}, &Commands::inspect, "[NAME]", "Describe a global variable, or list all"},
      {{"typedef"}, &Commands::inspect, "[NAME]", "Describe a typedef, or list all"},
      {{"namespace"}, &Commands::inspect, "", "List the namespaces"},
      {{"files", "fileEx"}, &Commands::inspect, "", "List the files that were read"},
      {{"debug"}, &Commands::debug, "", "Say how to attach gdb to the code that is entered"},
      {{"storeState", "compareState", "T", "stats", "trace", "printDebug", "dynamicExtensions"},
       &Commands::refuse},
  };
  return Table;
}

Commands::Commands(Engine &Core, Loader &Files, Console &Out, const Interrupts &Keys,
                   const Options &Chosen)
    : Core(Core), Files(Files), Out(Out), Keys(Keys), Prefix(Chosen.CommandPrefix) {}

std::pair<const Commands::Command *, StringRef> Commands::parse(StringRef Line) const {
  if (!Line.consume_front(Prefix))
    return {};
  for (const Command &Each : all())
    for (const StringRef Name : Each.Names)
      if (startsWithCommand(Line, Name))
        return {&Each, Name};
  return {};
}

bool Commands::recognises(StringRef Line) const { return parse(Line).first != nullptr; }

bool Commands::takesCode(StringRef Line) const {
  return is_contained({&Commands::measure, &Commands::list, &Commands::inspect},
                      parse(Line).first->Run);
}

void Commands::run(StringRef Line, const SourcePlace &Origin) {
  RunningAt = Origin;
  const auto [Found, Name] = parse(Line);
  Running = Name;
  StringRef Argument = Line.drop_front(Prefix.size() + Name.size());
  if (!is_contained({&Commands::shell, &Commands::execute, &Commands::measure}, Found->Run))
    Argument = Argument.split(" //").first;
  if (Argument.contains('$'))
    Core.refreshEnvironment();
  if (Error Failed = (this->*Found->Run)(Argument.trim()))
    Core.fail(toString(std::move(Failed)));
}

std::vector<std::string> Commands::names() const {
  std::vector<std::string> Names;
  for (const Command &Each : all())
    if (!Each.Help.empty())
      Names.push_back(Prefix + Each.Names[0].str());
  return Names;
}

Error Commands::runPragma(const Pragma &Given) {
  if (Given.Name == "optimize")
    return optimise(Given.Argument);
  if (Given.Name == "load")
    return Files.loadLibrary(Given.Argument);
  Files.LibraryFolders.push_back(Given.Argument);
  return Error::success();
}

std::string Commands::helpLine(const Command &Which) const {
  return formatv("{0,-20}{1}", (Prefix + Which.Names[0] + " " + Which.Arguments).str(), Which.Help);
}

Error Commands::help(StringRef) {
  std::string Text = "Enter C++ or CUDA; leave out the last semicolon to print a value.\n"
                     "The commands follow the Cling (C/C++ interpreter) meta commands usage:\n";
  for (const Command &Each : all())
    if (!Each.Help.empty())
      Text += "  " + helpLine(Each) + "\n";
  Out.print(Text);
  return Error::success();
}

Error Commands::quit(StringRef) {
  Quit = true;
  return Error::success();
}

Error Commands::load(StringRef Name) {
  if (!Name.empty())
    return Files.load(Name);
  for (const std::string &Folder : Files.LibraryFolders)
    Out.print(Folder + "\n");
  Out.print(".\n");
  for (const std::string &Folder : Core.toolchain().systemLibraryFolders())
    Out.print("[system] " + Folder + "\n");
  return Error::success();
}

Error Commands::undo(StringRef Count) {
  size_t Wanted = 1;
  if (!Count.empty() && !to_integer(Count, Wanted, 10))
    return failure(Prefix + "undo takes a number of inputs, not '" + Count + "'");
  const size_t Possible = std::min(Wanted, Core.journal().size());
  Core.truncate(Core.journal().size() - Possible);
  if (Possible < Wanted)
    return failure("Can't unload first transaction!  Unloaded " + Twine(Possible) + " of " +
                   Twine(Wanted));
  return Error::success();
}

Error Commands::restart(StringRef) {
  Core.restart();
  return Error::success();
}

Error Commands::reset(StringRef) {
  Core.reset();
  return Error::success();
}

Error Commands::save(StringRef Path) {
  if (Path.empty())
    return failure(Prefix + "save takes a file name");
  const std::string Name = expandVariables(unquoted(Path));
  SmallString<128> Target;
  if (sys::fs::real_path(Name, Target))
    Target = Name;
  else if (!sys::fs::is_regular_file(Target) || !sys::fs::can_write(Target))
    return failure("'" + Name + "' is not an ordinary file that can be written");
  for (const Console::Stream &Each : {Out.out(), Out.err()})
    if (sys::fs::equivalent(Target, "/proc/self/fd/" + Twine(Each->get())))
      return failure("the session's output goes to '" + Name + "'");
  return replaceFile(Target, Core.script(Prefix));
}

Error Commands::include(StringRef Folder) {
  if (Folder.empty()) {
    for (const std::string &Each : Files.includeFolders())
      Out.print("-I\n" + Each + "\n");
    return Error::success();
  }
  const std::string Path = expandVariables(unquoted(Folder));
  if (!sys::fs::is_directory(Path))
    return failure("'" + Path + "' is not a folder");
  Core.IncludeFolders.push_back(Path);
  return Error::success();
}

Error Commands::package(StringRef Name) {
  Expected<std::string> Output =
      outputOf({"pkg-config", "--cflags", "--libs", "--", Name}, Out, Keys);
  if (!Output)
    return Output.takeError();
  BumpPtrAllocator Arena;
  StringSaver Strings(Arena);
  SmallVector<const char *> Flags;
  cl::TokenizeGNUCommandLine(*Output, Strings, Flags);

  for (StringRef Flag : Flags) {
    if (Flag.consume_front("-I")) {
      Core.IncludeFolders.push_back(Flag.str());
    } else if (Flag.consume_front("-L")) {
      Files.LibraryFolders.push_back(Flag.str());
    } else if (Flag.consume_front("-D")) {
      const auto [Macro, Value] = Flag.split('=');
      Core.submit({.Text = ("#define " + Macro + " " + (Flag.contains('=') ? Value : "1")).str()});
    } else if (Flag.consume_front("-l")) {
      if (Error Failed = Files.loadLibrary(Flag))
        return Failed;
    }
  }
  return Error::success();
}

Error Commands::optimise(StringRef Level) {
  unsigned Wanted = 0;
  if (Level.empty())
    Out.print("Current cling optimization level: " + Twine(Core.OptLevel) + "\n");
  else if (to_integer(Level, Wanted, 10) && Wanted <= 3)
    Core.OptLevel = Wanted;
  else
    return failure("Refusing to set invalid cling optimization level " + Level);
  return Error::success();
}

Error Commands::rawInput(StringRef Setting) {
  if (!is_contained({"", "0", "1"}, Setting))
    return failure(Prefix + "rawInput takes 0 or 1");
  RawInput = Setting.empty() ? !RawInput : Setting == "1";
  if (Setting.empty())
    Out.print(RawInput ? "Using raw input\n" : "Not using raw input\n");
  return Error::success();
}

Error Commands::toggle(bool &Option, StringRef Setting) {
  if (Setting.empty())
    Out.print(Option ? "on\n" : "off\n");
  else if (Setting == "on" || Setting == "off")
    Option = Setting == "on";
  else
    return failure(Prefix + Running + " takes on or off");
  return Error::success();
}

Error Commands::shell(StringRef Line) { return runProgram({"/bin/sh", "-c", Line}, Out, Keys); }

Error Commands::redirect(StringRef Target) {
  const bool Append = Target.consume_front(">");
  Target = Target.ltrim();
  Console::Stream File;
  if (Target == "&1" || Target == "&2") {
    File = Target == "&1" ? Out.out() : Out.err();
  } else if (!Target.empty()) {
    const std::string Path =
        Target.starts_with("\"") ? unquoted(Target).str() : expandVariables(Target);
    File = std::make_shared<Descriptor>(
        open(Path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (Append ? O_APPEND : O_TRUNC), 0666));
    if (!*File)
      return systemFailure("cannot write " + Path);
  }

  const bool OnlyErr = Running == "2>" || (Running == ">" && !File && !Out.isOutRedirected());
  if (!OnlyErr)
    Out.redirectOut(File);
  if (OnlyErr || Running == "&>")
    Out.redirectErr(File);
  Core.streamsChanged();
  return Error::success();
}

Error Commands::inspect(StringRef Name) {
  Expected<std::vector<std::string>> Lines = Core.query({Running.str(), Name.str()});
  if (!Lines)
    return Lines.takeError();
  for (const std::string &Line : *Lines)
    Out.print(Line + "\n");
  return Error::success();
}

Error Commands::refuse(StringRef) {
  return failure(Prefix + Running + " works on Cling's internals, and curepl does not have it");
}

} // namespace curepl
