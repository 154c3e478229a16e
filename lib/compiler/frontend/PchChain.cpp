#include "compiler/frontend/PchChain.h"

#include "compiler/frontend/Pragmas.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/PreprocessorOptions.h"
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

class PrecompileAction : public GeneratePCHAction {
public:
  /// Its parent was loaded.
  bool Began = false;

private:
  void ExecuteAction() override {
    Began = true;
    CompilerInstance &Compiler = getCompilerInstance();
    addClingPragmas(Compiler.getPreprocessor(), Pragmas);
    GeneratePCHAction::ExecuteAction();
  }

  /// A PCH would lose the pragmas, and the warnings.
  bool shouldEraseOutputFiles() override {
    return !Pragmas.empty() || getCompilerInstance().getDiagnostics().getNumWarnings() > 0 ||
           GeneratePCHAction::shouldEraseOutputFiles();
  }

  std::vector<Pragma> Pragmas;
};

} // namespace

PchChain::PchChain(const StartCompiler &Config, const CompilerInvocation &Invocation,
                   const std::string &Directives)
    : Config(Config), Invocation(Invocation) {
  std::string Key =
      getClangFullVersion() + Config.Prelude + llvm::join(Invocation.getCC1CommandLine(), "\n");
  // A relative search folder depends on where we are.
  for (const HeaderSearchOptions::Entry &Entry : Invocation.getHeaderSearchOpts().UserEntries) {
    llvm::SmallString<128> Folder(Entry.Path);
    std::ignore = llvm::sys::fs::make_absolute(Folder);
    Key += Folder;
  }
  const auto AddLink = [&](const std::string &Text) {
    Key += Text;
    // pruneCache only looks at files with this prefix.
    Links.push_back({Config.CacheFolder + "/llvmcache-" +
                         llvm::utohexstr(llvm::xxh3_64bits(Key), true, 16) + ".pch",
                     Text});
  };
  AddLink("");
  for (const std::string &Header : Config.Headers)
    AddLink((Links.size() == 1 ? Directives : "") + "#include <" + Header + ">\n");
}

PchChain::Outcome PchChain::generate(size_t Index) const {
  const Link &Own = Links[Index];
  const std::string Source = Index == 0 ? Config.Prelude : Own.Path + ".h";
  if (Index > 0 && !llvm::sys::fs::exists(Source) &&
      errorToBool(llvm::writeToOutput(
          Source, [&](raw_ostream &Out) { return Out << Own.Text, llvm::Error::success(); })))
    return Outcome::Failed;

  auto Settings = std::make_shared<CompilerInvocation>(Invocation);
  FrontendOptions &Frontend = Settings->getFrontendOpts();
  Frontend.Inputs = {
      FrontendInputFile(Source, Frontend.Inputs[0].getKind().getHeader(), /*IsSystem=*/true)};
  Frontend.OutputFile = Own.Path;
  Frontend.ProgramAction = frontend::GeneratePCH;
  Settings->getPreprocessorOpts().ImplicitPCHInclude = Index == 0 ? "" : Links[Index - 1].Path;
  Settings->getLangOpts().PCHInstantiateTemplates = true;

  CompilerInstance Compiler(std::move(Settings));
  Compiler.createVirtualFileSystem();
  Compiler.createDiagnostics(new IgnoringDiagConsumer);
  PrecompileAction Action;
  Compiler.ExecuteAction(Action);
  if (!Action.Began && Index > 0)
    return Outcome::NeedsParent;
  return Compiler.getDiagnostics().hasErrorOccurred() || !llvm::sys::fs::exists(Own.Path)
             ? Outcome::Failed
             : Outcome::Built;
}

/// So that the memory it takes is not copied into every checkpoint, and so that LLVM's abort on a
/// full disk ends nothing else.
PchChain::Outcome PchChain::generateInChild(size_t Index) const {
  const pid_t Child = fork();
  if (Child == 0) {
    llvm::remove_fatal_error_handler();
    close(STDERR_FILENO);
    _exit(static_cast<int>(generate(Index)));
  }
  int Status = 0;
  const bool Exited = Child > 0 && waitpid(Child, &Status, 0) == Child && WIFEXITED(Status);
  return Exited ? static_cast<Outcome>(WEXITSTATUS(Status)) : Outcome::Failed;
}

bool PchChain::build(size_t Index) const {
  Outcome Result = Index == 0 || llvm::sys::fs::exists(Links[Index - 1].Path)
                       ? generateInChild(Index)
                       : Outcome::NeedsParent;
  if (Result == Outcome::NeedsParent && build(Index - 1))
    Result = generateInChild(Index);
  return Result == Outcome::Built;
}

bool PchChain::build() const {
  if (Config.CacheFolder.empty() ||
      llvm::sys::fs::create_directories(Config.CacheFolder, true, llvm::sys::fs::owner_all))
    return false;
  llvm::pruneCache(Config.CacheFolder,
                   {.Expiration = std::chrono::days(30), .MaxSizeBytes = MaxCacheSize});
  return build(Links.size() - 1);
}

} // namespace curepl
