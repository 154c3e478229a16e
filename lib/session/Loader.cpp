#include "session/Loader.h"

#include "input/CommandSyntax.h"
#include "input/SourceText.h"
#include "support/Environment.h"
#include "support/Error.h"
#include "support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace curepl {
namespace {

bool isLibrary(const Twine &Path) {
  file_magic Kind;
  return !identify_magic(Path, Kind) &&
         is_contained(
             {file_magic::elf_shared_object, file_magic::archive, file_magic::elf_relocatable},
             Kind);
}

/// The first file of that name in the current folder or in one of `Folders` that is `Wanted`.
std::optional<std::string> findFile(const Twine &Name, ArrayRef<std::string> Folders,
                                    function_ref<bool(const Twine &)> Wanted) {
  std::vector<std::string> Candidates{Name.str()};
  if (!sys::path::is_absolute(Name))
    for (const std::string &Folder : Folders)
      Candidates.push_back((Folder + "/" + Name).str());
  for (const std::string &Candidate : Candidates) {
    SmallString<128> Path(Candidate);
    if (!sys::fs::is_regular_file(Path) || !Wanted(Path) || sys::fs::make_absolute(Path))
      continue;
    sys::path::remove_dots(Path);
    return Path.str().str();
  }
  return std::nullopt;
}

/// Every byte is escaped, so that no argument can end the literal.
std::string stringLiteral(StringRef Text) {
  std::string Literal = "\"";
  for (const unsigned char Byte : Text)
    Literal += "\\x" + utohexstr(Byte);
  return Literal + "\"";
}

Submission callOfMain(StringRef Program, std::vector<std::string> Arguments) {
  Arguments.insert(Arguments.begin(), Program.str());
  std::string Text = "{ ";
  std::string Pointers;
  for (const auto &[Index, Argument] : enumerate(Arguments)) {
    const std::string Name = "argument" + std::to_string(Index);
    Text += "static char " + Name + "[] = " + stringLiteral(Argument) + "; ";
    Pointers += Name + ", ";
  }
  Text += "static char *__all[] = {" + Pointers + "nullptr}; ::__curepl::runMain(" +
          std::to_string(Arguments.size()) + ", __all); }";
  return {.Text = Text, .IsProgram = true, .IsGenerated = true};
}

Expected<std::string> includeOf(const std::string &Path) {
  if (StringRef(Path).find_first_of("\"\n") != StringRef::npos)
    return failure("C++ cannot include a file with a quote or a newline in its path: " + Path);
  return "#include \"" + Path + "\"";
}

/// Empty if it cannot be read, which the compiler will report.
std::string contentsOf(const std::string &Path) {
  const auto File = MemoryBuffer::getFile(Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return File && (*File)->getBufferSize() <= MaxSourceFileSize ? (*File)->getBuffer().str() : "";
}

} // namespace

Loader::Loader(Engine &Core, const Console &Out, const Options &Chosen)
    : LibraryFolders(Chosen.LibraryFolders), Core(Core), Out(Out) {
  const std::string Inherited = environmentVariable("LD_LIBRARY_PATH");
  for (const StringRef Folder : split(Inherited, ':'))
    if (!Folder.empty())
      LibraryFolders.push_back(Folder.str());
}

std::vector<std::string> Loader::includeFolders() const {
  std::vector<std::string> Folders = Core.toolchain().userIncludeFolders();
  append_range(Folders, Core.IncludeFolders);
  return Folders;
}

std::optional<std::string> Loader::findSource(StringRef Name) const {
  return findFile(Name, includeFolders(), [](const Twine &Path) { return !isLibrary(Path); });
}

std::optional<std::string> Loader::findLibrary(StringRef Name) const {
  std::vector<std::string> Folders = LibraryFolders;
  append_range(Folders, Core.toolchain().systemLibraryFolders());
  for (const std::string &File : {Name.str(), Name.str() + ".so", "lib" + Name.str() + ".so",
                                  Name.str() + ".a", "lib" + Name.str() + ".a"})
    if (std::optional<std::string> Path = findFile(File, Folders, isLibrary))
      return Path;
  return std::nullopt;
}

Verdict Loader::include(const std::string &Path, const Submission *Next) {
  Expected<std::string> Text = includeOf(Path);
  if (!Text) {
    Core.fail(toString(Text.takeError()));
    return {};
  }
  return Core.submit(
      {.Text = *Text, .PrintValue = false, .Reload = Path, .IsGenerated = true, .Next = Next});
}

Error Loader::loadLibrary(StringRef Name) {
  // These are part of every session, or are loaded when first called, in the form that suits the
  // device.
  if (is_contained({"c", "m", "dl", "rt", "pthread", "stdc++", "cudart", "cudart_static",
                    "cudadevrt", "cuda", "cublas", "cublasLt", "cufft", "curand", "cusolver",
                    "cusparse"},
                   Name))
    return Error::success();
  const std::optional<std::string> Path = findLibrary(Name);
  if (!Path && findSource(Name))
    return failure("expected " + Name +
                   " to be a library, but it is not. If this is a source file, use `#include \"" +
                   Name + "\"`");
  if (!Path)
    return failure("library '" + Name + "' file not found");
  return Core.loadLibrary(*Path);
}

Error Loader::load(StringRef Name) {
  Name = unquoted(Name);
  if (Name.empty())
    return failure("a file name is needed");
  if (const std::optional<std::string> Path = findSource(Name))
    include(*Path);
  else if (findLibrary(Name))
    return loadLibrary(Name);
  else if (Name.find_first_of("<>\n") == StringRef::npos)
    // It may be a system header; if not, Clang says that there is no such file.
    Core.submit({.Text = ("#include <" + Name + ">").str(), .IsGenerated = true});
  else
    return failure("cannot find '" + Name + "'");
  return Error::success();
}

Error Loader::unload(StringRef Name) {
  const std::optional<std::string> Path = findSource(unquoted(Name));
  const auto Entry =
      find_if(Core.journal(), [&](const JournalEntry &Each) { return Each.Input.Reload == Path; });
  if (Entry == Core.journal().end())
    return failure("'" + Name + "' is not a loaded source file");
  Core.truncate(Entry - Core.journal().begin());
  return Error::success();
}

void Loader::callNamesake(const std::string &Path, StringRef Arguments,
                          ArrayRef<std::string> Defined) {
  const std::string Name = functionNameFor(Path);
  const std::string Call = Name + (Arguments.empty() ? "()" : Arguments.str());
  if (!is_contained(Defined, Name))
    Out.warning("Failed to call `" + Call + "` to execute the macro.");
  else
    Core.submit({.Text = Call});
}

bool Loader::namesFile(StringRef Call) const {
  const StringRef Name = splitCall(Call).first;
  return findSource(Call) || findSource(Name) || findLibrary(Name);
}

Error Loader::execute(StringRef Call) { return runFile(Call, nullptr); }

Error Loader::runProgram(StringRef Call, const std::vector<std::string> &Arguments) {
  return runFile(Call, &Arguments);
}

bool Loader::formProgram(ArrayRef<std::string> Names) const {
  if (Names.size() < 2)
    return false;
  const auto *Main = find_if(Names, [this](StringRef Name) {
    return definesMain(contentsOf(findSource(Name).value_or("")));
  });
  // Lines may come before a program, but nothing runs after one.
  return Main != Names.end() && std::all_of(Names.begin(), Main, [this](StringRef Name) {
           return findSource(Name) || findLibrary(Name) ||
                  is_contained({".cu", ".cpp", ".cc", ".cxx", ".c", ".a", ".so", ".o"},
                               sys::path::extension(Name));
         });
}

Error Loader::runFiles(ArrayRef<std::string> Names, const std::vector<std::string> &Arguments) {
  const Submission Main = callOfMain(Names[0], Arguments);
  Submission Program{.Text = ";", .PrintValue = false, .IsGenerated = true, .Next = &Main};
  for (const std::string &Name : Names) {
    const std::optional<std::string> Path = findSource(Name);
    if (!Path && !findLibrary(Name))
      return failure("there is no file '" + Name + "'; arguments for main go after --");
    if (!Path) {
      if (Error Failed = loadLibrary(Name))
        return Failed;
      continue;
    }
    Expected<std::string> Text = includeOf(*Path);
    if (!Text)
      return Text.takeError();
    Program.Units.push_back({*Text, Core.openingHeaders(contentsOf(*Path)), Core.IncludeFolders});
  }
  if (Core.submit(Program).Accepted)
    Core.submit(Main);
  return Error::success();
}

Error Loader::runFile(StringRef Call, const std::vector<std::string> *ProgramArguments) {
  const auto [Name, Arguments] = findSource(Call) ? std::pair(Call, StringRef()) : splitCall(Call);
  const std::optional<std::string> Path = findSource(Name);
  if (!Path)
    return load(Name);
  const std::string Text = contentsOf(*Path);
  if (const std::optional<std::string> Block = contentsOfBlock(Text)) {
    Core.submit({.Text = "#line 1 " + stringLiteral(*Path) + "\n" + *Block});
    return Error::success();
  }

  std::optional<Submission> Main;
  if (ProgramArguments) {
    Main = callOfMain(Name, *ProgramArguments);
    Core.expectHeaders(Core.openingHeaders(Text));
  }
  const Verdict Loaded = include(*Path, Main && definesMain(Text) ? &*Main : nullptr);
  if (!Loaded.Accepted)
    return Error::success();
  if (Main && is_contained(Loaded.Functions, "main"))
    Core.submit(*Main);
  else
    callNamesake(*Path, Arguments, Loaded.Functions);
  return Error::success();
}

} // namespace curepl
