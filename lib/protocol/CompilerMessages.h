// What the session and a compiler say to each other.
#pragma once

#include "protocol/Code.h"
#include <algorithm>
#include <variant>

namespace curepl {

enum class Severity : uint8_t { Note, Remark, Warning, Error };

struct SourcePlace {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
  auto fields() { return std::tie(File, Line, Column); }
  bool operator==(const SourcePlace &) const = default;
};

struct CompilerDiagnostic {
  Severity Level = Severity::Error;
  SourcePlace Place;
  std::string Message;
  /// As Clang prints it, with the source line and caret.
  std::string Rendered;
  auto fields() { return std::tie(Level, Place, Message, Rendered); }
};

inline const CompilerDiagnostic *firstError(const std::vector<CompilerDiagnostic> &All) {
  const auto Found = std::ranges::find(All, Severity::Error, &CompilerDiagnostic::Level);
  return Found == All.end() ? nullptr : &*Found;
}

/// A comment that may hold directives for -verify.
struct SourceComment {
  SourcePlace Place;
  std::string Text;
  auto fields() { return std::tie(Place, Text); }
};

/// A `#pragma cling Name("Argument")` that is the session's business.
struct Pragma {
  std::string Name;
  std::string Argument;
  SourcePlace Place;
  auto fields() { return std::tie(Name, Argument, Place); }
};

struct FileSnapshot {
  std::string Path;
  std::string Contents;
  auto fields() { return std::tie(Path, Contents); }
};

/// Something to do before or while parsing an input that only an attempt at it can reveal.
/// Both compilers are given the same ones, so that their names agree.
struct Amendment {
  enum class Action : uint8_t {
    /// Take an earlier declaration out of name lookup.
    Hide,
    /// Take the functions or namespace of a global name out of name lookup.
    HideGlobalName,
    /// Turn an earlier definition back into a declaration.
    Reopen,
    /// Add text to a lambda's capture list.
    Capture,
  };
  Action Kind = Action::Hide;
  /// The key of a declaration, a name, or the text to add.
  std::string Subject;
  /// For Capture, the offset in the input of the token that the text follows.
  unsigned Offset = 0;
  auto fields() { return std::tie(Kind, Subject, Offset); }
  bool operator==(const Amendment &) const = default;
};

/// Answered with a CompileReply that has no code.
struct StartCompiler {
  bool ForDevice = false;
  /// For Clang's driver.
  std::vector<std::string> Arguments;
  /// The header to precompile.
  std::string Prelude;
  /// The system headers that open the session, to precompile after it.
  std::vector<std::string> Headers;
  std::vector<std::string> AssemblerFlags;
  std::string CacheFolder;
  std::string Architecture;
  /// As an LLVM feature, such as "+ptx88".
  std::string PtxVersion;
  std::string Libdevice;
  std::vector<std::string> CudaLibraryFolders;
  /// nvdisasm; empty if there is none.
  std::string Disassembler;
  std::string TempsFolder;
  /// The code is for the CPU device, and so may be checked.
  bool MayBeChecked = false;
  bool Colour = false;
  bool Verify = false;
  bool Redefine = true;
  auto fields() {
    return std::tie(ForDevice, Arguments, Prelude, Headers, AssemblerFlags, CacheFolder,
                    Architecture, PtxVersion, Libdevice, CudaLibraryFolders, Disassembler,
                    TempsFolder, MayBeChecked, Colour, Verify, Redefine);
  }
};

/// What an input seems to lack, although only a compiler can tell: a macro hides its head, or its
/// one name is a type's.
enum class Sequel : uint8_t { None, Statement, Body, Declarator };

/// A source file of a program, compiled apart from the session and from the program's other files.
struct SourceUnit {
  /// The #include of the file.
  std::string Text;
  /// The system headers that open it.
  std::vector<std::string> Headers;
  std::vector<std::string> IncludeFolders;

  auto fields() { return std::tie(Text, Headers, IncludeFolders); }
};

/// Everything that compiling an input depends on, so that a replay gives the same result.
struct CompileInput {
  unsigned Number = 0;
  std::string Text;
  /// Where diagnostics say that the text starts, if it is part of a cell.
  SourcePlace Origin;
  /// Whether a missing last semicolon asks for the value.
  bool PrintValue = true;
  /// More lines could still join it, so it is turned down if it lacks a Sequel.
  bool MayContinue = false;
  /// The text is all statements, which will be timed. They are optimised, and their values kept.
  bool IsTimed = false;
  /// The session wrote the text, so diagnostics do not show it.
  bool IsGenerated = false;
  unsigned OptLevel = 2;
  /// Folders to add to the header search first.
  std::vector<std::string> IncludeFolders;
  /// The environment, if the text may have a pragma that names a variable of it.
  std::vector<std::string> Environment;
  /// A header to read again even if it is guarded and unchanged.
  std::string Reload;
  /// Linked with the text.
  std::vector<SourceUnit> Units;
  std::vector<Amendment> Amendments;
  /// The user's headers as this input first read them.
  std::vector<FileSnapshot> Files;
  /// A replay only rebuilds the compiler's state, and is not answered.
  bool Replay = false;
  auto fields() {
    return std::tie(Number, Text, Origin, PrintValue, MayContinue, IsTimed, IsGenerated, OptLevel,
                    IncludeFolders, Environment, Reload, Units, Amendments, Files, Replay);
  }
};

/// Forks the compiler. The copy says ForkReply on the attached channel and then serves it.
struct ForkCompiler {
  auto fields() { return std::tie(); }
};

/// Answered with an Answer. It spoils the compiler, so it goes to a fork.
struct Query {
  /// "complete", "describe", or the name of a meta command such as "class". The device compiler
  /// takes "ir", "ptx" and "sass".
  std::string Topic;
  /// The text to complete, or the name to describe.
  std::string Subject;
  std::vector<std::string> IncludeFolders;
  auto fields() { return std::tie(Topic, Subject, IncludeFolders); }
};

/// Answered with the folders that such a compiler would search for headers, in order.
struct ListHeaderFolders {
  StartCompiler Config;
  auto fields() { return std::tie(Config); }
};

struct Answer {
  std::vector<std::string> Lines;
  std::string Failure;

  auto fields() { return std::tie(Lines, Failure); }
};

using CompilerRequest =
    std::variant<StartCompiler, CompileInput, ForkCompiler, Query, ListHeaderFolders>;

struct ForkReply {
  int Process = 0;
  auto fields() { return std::tie(Process); }
};

/// A compiler whose reply is not Succeeded is spoiled, and is not asked again.
struct CompileReply {
  bool Succeeded = false;
  std::vector<CompilerDiagnostic> Diagnostics;
  /// Remarks of curepl's own, which -verify does not see.
  std::vector<std::string> Notes;
  /// The failure of a stage other than Clang's, with the stage's name.
  std::string StageFailure;
  /// What another attempt should add.
  std::vector<Amendment> Amendments;
  std::vector<FileSnapshot> Files;
  std::vector<SourceComment> Comments;
  std::vector<Pragma> Pragmas;
  /// The global functions that the input defines.
  std::vector<std::string> Functions;
  /// Whether Cling would have compiled the input inside a function, one line down.
  bool StartsAsStatement = false;
  Sequel Lacks = Sequel::None;
  uint64_t ReplayMicroseconds = 0;
  HostCode Host;
  DeviceCode Device;
  auto fields() {
    return std::tie(Succeeded, Diagnostics, Notes, StageFailure, Amendments, Files, Comments,
                    Pragmas, Functions, StartsAsStatement, Lacks, ReplayMicroseconds, Host, Device);
  }
};

inline std::string inputName(unsigned Number) { return "input_line_" + std::to_string(Number); }

} // namespace curepl
