#include "compiler/frontend/Prelude.h"

#include "support/Error.h"
#include "clang/Basic/Version.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/ASTReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"
#include <sys/wait.h>
#include <unistd.h>

using namespace clang;

namespace curepl {
namespace {

constexpr uint64_t MaxCacheSize = uint64_t{2} << 30;

/// The PCH's own path if it cannot be read, for the error to name.
std::string headerOf(const std::string &Pch, CompilerInvocation &Invocation) {
  FileManager Files({});
  DiagnosticsEngine Quiet(DiagnosticIDs::create(), Invocation.getDiagnosticOpts(),
                          new IgnoringDiagConsumer);
  std::vector<std::string> Paths{Pch};
  for (const HeaderSearchOptions::Entry &Entry : Invocation.getHeaderSearchOpts().UserEntries)
    Paths.push_back(Entry.Path + "/" + Pch);
  for (const std::string &Path : Paths)
    if (std::string Header =
            ASTReader::getOriginalSourceFile(Path, Files, RawPCHContainerReader(), Quiet);
        !Header.empty())
      return Header;
  return Pch;
}

bool generatePch(const StartCompiler &Config, const CompilerInvocation &Base,
                 const std::string &Path) {
  auto Invocation = std::make_shared<CompilerInvocation>(Base);
  FrontendOptions &Frontend = Invocation->getFrontendOpts();
  Frontend.Inputs = {FrontendInputFile(Config.Prelude, Frontend.Inputs[0].getKind().getHeader(),
                                       /*IsSystem=*/true)};
  Frontend.OutputFile = Path;
  Frontend.ProgramAction = frontend::GeneratePCH;
  Invocation->getLangOpts().PCHInstantiateTemplates = true;

  CompilerInstance Compiler(std::move(Invocation));
  Compiler.createVirtualFileSystem();
  Compiler.createDiagnostics(new IgnoringDiagConsumer);
  GeneratePCHAction Action;
  return Compiler.ExecuteAction(Action) && !Compiler.getDiagnostics().hasErrorOccurred();
}

} // namespace

llvm::Expected<std::shared_ptr<CompilerInvocation>> createInvocation(const StartCompiler &Config) {
  std::vector<const char *> Arguments;
  Arguments.reserve(Config.Arguments.size());
  for (const std::string &Argument : Config.Arguments)
    Arguments.push_back(Argument.c_str());

  DiagnosticOptions DiagnosticOpts;
  TextDiagnosticBuffer Messages;
  CreateInvocationOptions Options;
  Options.Diags = CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(),
                                                      DiagnosticOpts, &Messages, false);
  std::shared_ptr<CompilerInvocation> Invocation = clang::createInvocation(Arguments, Options);
  if (Messages.err_begin() != Messages.err_end())
    return failure(Messages.err_begin()->second);
  if (!Invocation)
    return failure("the flags do not describe one compilation");
  return Invocation;
}

std::string takeUserDirectives(CompilerInvocation &Invocation) {
  std::string Directives;
  llvm::erase_if(Invocation.getPreprocessorOpts().Macros, [&](const auto &Macro) {
    const auto [Name, Value] = StringRef(Macro.first).split('=');
    if (Name.starts_with("_") || Name.starts_with("CUDA") || Name == "NDEBUG")
      return false;
    const StringRef Body = Name.size() == Macro.first.size() ? "1" : Value;
    Directives +=
        (Macro.second ? "#undef " + Name + "\n" : "#define " + Name + " " + Body + "\n").str();
    return true;
  });
  PreprocessorOptions &Options = Invocation.getPreprocessorOpts();
  // Another compiler's PCH cannot be chained to ours, so its header is read in its place.
  if (const std::string Pch = std::exchange(Options.ImplicitPCHInclude, {}); !Pch.empty())
    Options.Includes.insert(Options.Includes.begin(), headerOf(Pch, Invocation));
  for (const std::string &Header : std::exchange(Options.Includes, {}))
    Directives += "#include \"" + Header + "\"\n";
  return Directives;
}

std::string precompiledPreludePath(const StartCompiler &Config,
                                   const CompilerInvocation &Invocation) {
  std::string Key =
      getClangFullVersion() + Config.Prelude + llvm::join(Invocation.getCC1CommandLine(), "\n");
  // A relative search folder depends on where we are.
  for (const HeaderSearchOptions::Entry &Entry : Invocation.getHeaderSearchOpts().UserEntries) {
    llvm::SmallString<128> Folder(Entry.Path);
    std::ignore = llvm::sys::fs::make_absolute(Folder);
    Key += Folder;
  }
  // pruneCache only looks at files with this prefix.
  return Config.CacheFolder + "/llvmcache-" + llvm::utohexstr(llvm::xxh3_64bits(Key), true, 16) +
         ".pch";
}

bool precompilePrelude(const StartCompiler &Config, const CompilerInvocation &Invocation,
                       const std::string &Path) {
  if (Config.CacheFolder.empty() ||
      llvm::sys::fs::create_directories(Config.CacheFolder, true, llvm::sys::fs::owner_all))
    return false;
  llvm::pruneCache(Config.CacheFolder,
                   {.Expiration = std::chrono::days(30), .MaxSizeBytes = MaxCacheSize});
  // In a child, so that the memory it takes is not copied into every checkpoint, and so that
  // LLVM's abort on a full disk ends nothing else.
  const pid_t Child = fork();
  if (Child == 0) {
    close(STDERR_FILENO);
    _exit(generatePch(Config, Invocation, Path) ? 0 : 1);
  }
  int Status = 1;
  return Child > 0 && waitpid(Child, &Status, 0) == Child && Status == 0;
}

} // namespace curepl
