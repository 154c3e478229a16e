#include "compiler/frontend/PchChain.h"

#include "compiler/frontend/Pragmas.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace clang;

namespace curepl {
namespace {

constexpr uint64_t MaxCacheSize = uint64_t{2} << 30;

/// The process builds one large tree and ends, so it gains from huge pages and wastes nothing.
void useHugePages() {
  constexpr int HeapSize = 1 << 30;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  char *Start = static_cast<char *>(sbrk(0));
  void *volatile Heap = std::malloc(HeapSize);
  std::free(Heap);
  madvise(reinterpret_cast<void *>(llvm::alignAddr(Start, llvm::Align(4096))), HeapSize / 2,
          MADV_HUGEPAGE);
}

/// A PCH lists the functions whose wrong-side calls are still to be reported, but not the reports.
/// Every session would read all those functions, for 15 to 40 ms, and find nothing.
class DeferredChecks : public SemaConsumer {
  void InitializeSema(Sema &Started) override { Analysis = &Started; }
  void HandleTranslationUnit(ASTContext &) override {
    Analysis->emitDeferredDiags();
    Analysis->DeclsToCheckForDeferredDiags.clear();
  }

  Sema *Analysis = nullptr;
};

class PrecompileAction : public GeneratePCHAction {
public:
  /// Its parent was loaded.
  bool Began = false;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Steps;
    Steps.push_back(std::make_unique<DeferredChecks>());
    Steps.push_back(GeneratePCHAction::CreateASTConsumer(Compiler, File));
    return Steps.back() ? std::make_unique<MultiplexConsumer>(std::move(Steps)) : nullptr;
  }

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

PchChain::Outcome PchChain::generate(size_t First, size_t Last) const {
  const Link &Own = Links[Last];
  const std::string Source =
      Last == 0 ? Config.Prelude : Own.Path + "." + std::to_string(First) + ".h";
  const auto Write = [&](raw_ostream &Out) {
    for (const Link &Each : ArrayRef(Links).slice(First, Last + 1 - First))
      Out << Each.Text;
    return llvm::Error::success();
  };
  if (Last > 0 && !llvm::sys::fs::exists(Source) && errorToBool(llvm::writeToOutput(Source, Write)))
    return Outcome::Failed;

  auto Settings = std::make_shared<CompilerInvocation>(Invocation);
  FrontendOptions &Frontend = Settings->getFrontendOpts();
  Frontend.Inputs = {
      FrontendInputFile(Source, Frontend.Inputs[0].getKind().getHeader(), /*IsSystem=*/true)};
  Frontend.OutputFile = Own.Path;
  Frontend.ProgramAction = frontend::GeneratePCH;
  Settings->getPreprocessorOpts().ImplicitPCHInclude = First == 0 ? "" : Links[First - 1].Path;
  Settings->getLangOpts().PCHInstantiateTemplates = true;

  CompilerInstance Compiler(std::move(Settings));
  Compiler.createVirtualFileSystem();
  Compiler.createDiagnostics(new IgnoringDiagConsumer);
  PrecompileAction Action;
  Compiler.ExecuteAction(Action);
  if (!Action.Began && First > 0)
    return Outcome::NeedsParent;
  return Compiler.getDiagnostics().hasErrorOccurred() || !llvm::sys::fs::exists(Own.Path)
             ? Outcome::Failed
             : Outcome::Built;
}

/// So that the memory it takes is not copied into every checkpoint, and so that LLVM's abort on a
/// full disk ends nothing else.
PchChain::Outcome PchChain::generateInChild(size_t First, size_t Last) const {
  const pid_t Child = fork();
  if (Child == 0) {
    llvm::remove_fatal_error_handler();
    close(STDERR_FILENO);
    useHugePages();
    _exit(static_cast<int>(generate(First, Last)));
  }
  int Status = 0;
  const bool Exited = Child > 0 && waitpid(Child, &Status, 0) == Child && WIFEXITED(Status);
  return Exited ? static_cast<Outcome>(WEXITSTATUS(Status)) : Outcome::Failed;
}

bool PchChain::build() const {
  if (Config.CacheFolder.empty() ||
      llvm::sys::fs::create_directories(Config.CacheFolder, true, llvm::sys::fs::owner_all))
    return false;
  llvm::pruneCache(Config.CacheFolder,
                   {.Expiration = std::chrono::days(30), .MaxSizeBytes = MaxCacheSize});
  // Each file costs time to write and to load, so one takes all the headers that are not cached.
  const size_t Last = Links.size() - 1;
  for (size_t First = Last; First > 0; --First)
    if (llvm::sys::fs::exists(Links[First - 1].Path))
      if (const Outcome Result = generateInChild(First, Last); Result != Outcome::NeedsParent)
        return Result == Outcome::Built;
  return generateInChild(0, 0) == Outcome::Built &&
         (Last == 0 || generateInChild(1, Last) == Outcome::Built);
}

} // namespace curepl
