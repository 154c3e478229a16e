// The meta commands.
#pragma once

#include "session/Loader.h"

namespace curepl {

class Commands {
public:
  Commands(Engine &Core, Loader &Files, Console &Out, const Interrupts &Keys,
           const Options &Chosen);

  /// Whether the line is a meta command. Other text that starts like one, such as `.5`, is C++.
  bool recognises(llvm::StringRef Line) const;
  /// The one command that is recognised inside an open input.
  bool cancelsInput(llvm::StringRef Line) const { return Line.rtrim() == Prefix + "@"; }
  void run(llvm::StringRef Line, const SourcePlace &Origin);

  llvm::Error runPragma(const Pragma &Given);

  /// With the prefix.
  std::vector<std::string> names() const;

  /// Whether the command that the line starts with is followed by C++.
  bool takesCode(llvm::StringRef Line) const;
  /// The line of `.help` for a command that is recognised.
  std::string helpFor(llvm::StringRef Line) const { return helpLine(*parse(Line).first); }

  bool RawInput = false;
  bool Quit = false;

private:
  struct Command;
  static llvm::ArrayRef<Command> all();
  std::pair<const Command *, llvm::StringRef> parse(llvm::StringRef Line) const;

  std::string helpLine(const Command &Which) const;

  llvm::Error help(llvm::StringRef);
  llvm::Error quit(llvm::StringRef);
  llvm::Error load(llvm::StringRef Name);
  llvm::Error execute(llvm::StringRef Call) { return Files.execute(Call); }
  llvm::Error unload(llvm::StringRef Name) { return Files.unload(Name); }
  llvm::Error undo(llvm::StringRef Count);
  llvm::Error restart(llvm::StringRef);
  llvm::Error reset(llvm::StringRef);
  llvm::Error save(llvm::StringRef Path);
  llvm::Error include(llvm::StringRef Folder);
  llvm::Error package(llvm::StringRef Name);
  llvm::Error optimise(llvm::StringRef Level);
  llvm::Error rawInput(llvm::StringRef Setting);
  llvm::Error toggle(bool &Option, llvm::StringRef Setting);
  llvm::Error sync(llvm::StringRef Setting) { return toggle(Core.WaitForDevice, Setting); }

  llvm::Error shell(llvm::StringRef Line);
  llvm::Error redirect(llvm::StringRef Target);
  llvm::Error inspect(llvm::StringRef Name);
  llvm::Error refuse(llvm::StringRef);
  llvm::Error doNothing(llvm::StringRef) { return llvm::Error::success(); }

  // In WorkbenchCommands.cpp.
  llvm::Error measure(llvm::StringRef Statement);
  llvm::Error describe(llvm::StringRef);
  llvm::Error list(llvm::StringRef Kernel);
  llvm::Error check(llvm::StringRef Setting);
  llvm::Error debug(llvm::StringRef Level);

  Engine &Core;
  Loader &Files;
  Console &Out;
  const Interrupts &Keys;
  std::string Prefix;
  /// The name of the command that is running.
  llvm::StringRef Running;
  /// Where in a cell it stands.
  SourcePlace RunningAt;
};

} // namespace curepl
