#include "compiler/frontend/PchChain.h"

#include "compiler/frontend/BulkParsing.h"
#include "compiler/frontend/CacheFiles.h"
#include "compiler/frontend/Pragmas.h"
#include "protocol/Worker.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"
#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

using namespace clang;

namespace curepl {
namespace {

/// A PCH lists the functions whose wrong-side calls are still to be reported, but not the reports.
/// Every session would read all those functions, for 15 to 40 ms, and find nothing.
class Writer : public PCHGenerator {
public:
  using PCHGenerator::PCHGenerator;

private:
  void InitializeSema(Sema &Started) override {
    PCHGenerator::InitializeSema(*(Analysis = &Started));
  }
  void HandleTranslationUnit(ASTContext &AST) override {
    Analysis->emitDeferredDiags();
    Analysis->DeclsToCheckForDeferredDiags.clear();
    PCHGenerator::HandleTranslationUnit(AST);
  }

  Sema *Analysis = nullptr;
};

/// Leaves the PCH in memory, as Clang's temporary file would stay after a kill.
class PrecompileAction : public ASTFrontendAction {
public:
  /// Its parent was loaded.
  bool Began = false;
  std::shared_ptr<PCHBuffer> Output = std::make_shared<PCHBuffer>();
  std::vector<Pragma> Pragmas;

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    return std::make_unique<Writer>(Compiler.getPreprocessor(), Compiler.getModuleCache(),
                                    Compiler.getFrontendOpts().OutputFile, "", Output,
                                    Compiler.getCodeGenOpts(),
                                    Compiler.getFrontendOpts().ModuleFileExtensions);
  }
  void ExecuteAction() override {
    Began = true;
    enlargeTables(getCompilerInstance().getASTContext());
    addClingPragmas(getCompilerInstance().getPreprocessor(), Pragmas);
    ASTFrontendAction::ExecuteAction();
  }
};

llvm::sys::TimePoint<> lastChange(StringRef Path) {
  llvm::sys::fs::file_status Status;
  return llvm::sys::fs::status(Path, Status) ? llvm::sys::TimePoint<>()
                                             : Status.getLastModificationTime();
}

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
    const std::string Path = cachePath(Config.CacheFolder, Key);
    dropIfDamaged(Path);
    Links.push_back({Path, Text, lastChange(Path)});
  };
  AddLink("#include <curepl/prelude/Prelude.h>\n");
  for (const std::string &Header : Config.Headers)
    AddLink((Links.size() == 1 ? Directives : "") + "#include <" + Header + ">\n");
}

PchChain::Outcome PchChain::generate(size_t First, size_t Last) const {
  const Link &Own = Links[Last];
  const std::string Source =
      Last == 0 ? Config.Prelude : Own.Path + "." + std::to_string(First) + ".h";
  const Descriptor Lock = lockCacheEntry(Own.Path);
  if (const auto Changed = lastChange(Own.Path);
      Changed != Own.Changed && Changed != llvm::sys::TimePoint<>())
    return Outcome::Built;
  unlink(Own.Path.c_str());
  std::string Text;
  for (const Link &Each : ArrayRef(Links).slice(First, Last + 1 - First))
    Text += Each.Text;

  auto Settings = std::make_shared<CompilerInvocation>(Invocation);
  FrontendOptions &Frontend = Settings->getFrontendOpts();
  Frontend.Inputs = {
      FrontendInputFile(Source, Frontend.Inputs[0].getKind().getHeader(), /*IsSystem=*/true)};
  // It is on no disk, so the PCH holds a copy.
  if (Last > 0)
    Settings->getPreprocessorOpts().addRemappedFile(
        Source, llvm::MemoryBuffer::getMemBufferCopy(Text).release());
  Frontend.OutputFile = Own.Path;
  Frontend.ProgramAction = frontend::GeneratePCH;
  Settings->getPreprocessorOpts().ImplicitPCHInclude = First == 0 ? "" : Links[First - 1].Path;
  Settings->getLangOpts().PCHInstantiateTemplates = true;
  Settings->getLangOpts().CompilingPCH = true;

  CompilerInstance Compiler(std::move(Settings));
  Compiler.createVirtualFileSystem();
  Compiler.createDiagnostics(new IgnoringDiagConsumer);
  PrecompileAction Action;
  Compiler.ExecuteAction(Action);
  if (!Action.Began && First > 0)
    return Outcome::NeedsParent;
  // A PCH would lose the pragmas, and the warnings.
  const bool IsFit = Action.Output->IsComplete && Action.Pragmas.empty() &&
                     !Compiler.getDiagnostics().hasErrorOccurred() &&
                     Compiler.getDiagnostics().getNumWarnings() == 0;
  return IsFit && storeInCache(Own.Path, Action.Output->Data) ? Outcome::Built : Outcome::Failed;
}

/// So that the memory it takes is not copied into every checkpoint.
pid_t PchChain::generateInChild(size_t First, size_t Last) const {
  // A compiler that has forked a checkpoint ignores its children.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t Child = fork();
  if (Child == 0) {
    llvm::remove_fatal_error_handler();
    // The channel too: whatever goes wrong here is not the answer to the session.
    close(STDERR_FILENO);
    close(ChannelDescriptor);
    useHugePages();
    _exit(static_cast<int>(generate(First, Last)));
  }
  return Child;
}

PchChain::Outcome PchChain::await(pid_t Child) {
  int Status = 0;
  const bool Exited = Child > 0 && waitpid(Child, &Status, 0) == Child && WIFEXITED(Status);
  return Exited ? static_cast<Outcome>(WEXITSTATUS(Status)) : Outcome::Failed;
}

bool PchChain::build() const {
  if (!prepareCache(Config.CacheFolder))
    return false;
  // Each file costs time to write and to load, so one takes all the headers that are not cached.
  const size_t Last = Links.size() - 1;
  for (size_t First = Last; First > 0; --First)
    if (llvm::sys::fs::exists(Links[First - 1].Path))
      if (const Outcome Result = await(generateInChild(First, Last));
          Result != Outcome::NeedsParent)
        return Result == Outcome::Built;
  const pid_t Prelude = generateInChild(0, 0);
  // With a core to spare on each side, reading the prelude again is faster than waiting for it.
  if (Last > 0 && llvm::hardware_concurrency().compute_thread_count() >= 4) {
    const bool Built = await(generateInChild(0, Last)) == Outcome::Built;
    await(Prelude);
    return Built;
  }
  return await(Prelude) == Outcome::Built &&
         (Last == 0 || await(generateInChild(1, Last)) == Outcome::Built);
}

} // namespace curepl
