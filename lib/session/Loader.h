// Loads the files that the user names: source files, scripts and libraries.
#pragma once

#include "session/Engine.h"

namespace curepl {

class Loader {
public:
  Loader(Engine &Core, const Console &Out, const Options &Chosen);

  /// `.L`: includes a source file or loads a library.
  llvm::Error load(llvm::StringRef Name);
  llvm::Error loadLibrary(llvm::StringRef Name);
  /// `.U`: goes back to just before a source file was loaded.
  llvm::Error unload(llvm::StringRef Name);

  /// `.x file(arguments)`: loads the file, and calls the function that has its name.
  llvm::Error execute(llvm::StringRef Call);

  /// Whether `execute` would find a file for this.
  bool namesFile(llvm::StringRef Call) const;

  /// Loads a file from the command line. One with a main is run as a program, which ends the
  /// session; any other is executed.
  llvm::Error runProgram(llvm::StringRef Call, const std::vector<std::string> &Arguments);

  /// Whether these are several source files and libraries, with a main among them.
  bool formProgram(llvm::ArrayRef<std::string> Names) const;
  /// Compiles each source file as a unit of its own, links them and runs the program.
  llvm::Error runFiles(llvm::ArrayRef<std::string> Names,
                       const std::vector<std::string> &Arguments);

  std::vector<std::string> includeFolders() const;

  /// The user's folders, then LD_LIBRARY_PATH's.
  std::vector<std::string> LibraryFolders;

private:
  llvm::Error runFile(llvm::StringRef Call, const std::vector<std::string> *ProgramArguments);
  std::optional<std::string> findSource(llvm::StringRef Name) const;
  std::optional<std::string> findLibrary(llvm::StringRef Name) const;
  Verdict include(const std::string &Path, const Submission *Next = nullptr);
  void callNamesake(const std::string &Path, llvm::StringRef Arguments,
                    llvm::ArrayRef<std::string> Defined);

  Engine &Core;
  const Console &Out;
};

} // namespace curepl
