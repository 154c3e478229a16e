#include "compiler/frontend/Frontend.h"

#include "compiler/frontend/CodeCompletion.h"
#include "compiler/frontend/CudaSymbols.h"
#include "compiler/frontend/HostAccess.h"
#include "compiler/frontend/InputParser.h"
#include "compiler/frontend/Inspection.h"
#include "compiler/frontend/Invocation.h"
#include "compiler/frontend/LambdaCaptures.h"
#include "compiler/frontend/PchChain.h"
#include "compiler/frontend/Pragmas.h"
#include "compiler/frontend/Redefinitions.h"
#include "compiler/frontend/StableNames.h"
#include "compiler/frontend/StaleOverloads.h"
#include "compiler/frontend/UserFiles.h"
#include "compiler/frontend/ValueCapture.h"
#include "support/Environment.h"
#include "support/Error.h"
#include "support/Temps.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FileSystem.h"

using namespace clang;

namespace curepl {
namespace {

/// Sets Clang up and leaves the parsing to InputParser.
class OpenEndedAction : public ASTFrontendAction {
public:
  explicit OpenEndedAction(llvm::LLVMContext &Context) : Context(Context) {}

  TranslationUnitKind getTranslationUnitKind() override { return TU_Incremental; }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    auto Consumer = std::make_unique<Emitter>(Compiler, Context);
    Code = Consumer.get();
    return Consumer;
  }

  Emitter *Code = nullptr;

private:
  llvm::LLVMContext &Context;
};

} // namespace

class Frontend::Implementation {
public:
  Implementation(const StartCompiler &Config, const CompilerInvocation &Invocation,
                 llvm::LLVMContext &Context)
      : Config(Config), Compiler(std::make_shared<CompilerInvocation>(Invocation)),
        Diagnostics(Compiler.getDiagnosticOpts(), Config.Verify), Action(Context) {}

  /// With an empty path, reads the prelude as text.
  bool start(const std::string &Pch, const std::string &Directives);
  std::optional<ParsedInput> compile(const CompileInput &Input, CompileReply &Reply);
  std::vector<std::string> answer(const Query &Question);

  const Emitter &emitter() const { return *Action.Code; }

  StartCompiler Config;
  CompilerInstance Compiler;
  DiagnosticCollector Diagnostics;

private:
  void findAmendment(const Diagnostic &Info, unsigned PrimaryID, CompileReply &Reply);
  void finishAnalysis();
  void review(const CompileInput &Input, const ParsedText &Text, ArrayRef<NamedDecl *> Declarations,
              CompileReply &Reply);
  std::optional<ParsedInput> generate(const ParsedText &Text, ArrayRef<NamedDecl *> Declarations,
                                      unsigned Number);

  OpenEndedAction Action;
  IntrusiveRefCntPtr<UserFiles> Files = llvm::makeIntrusiveRefCnt<UserFiles>();
  std::unique_ptr<InputParser> Parser;
  std::unique_ptr<Redefinitions> Redefined;
  std::unique_ptr<MangleContext> DeviceMangler;
  UnnamedTypes Unnamed;
  unsigned LambdaCount = 0;
  std::vector<Pragma> Pragmas;
};

bool Frontend::Implementation::start(const std::string &Pch, const std::string &Directives) {
  PreprocessorOptions &Preprocessing = Compiler.getPreprocessorOpts();
  Preprocessing.ImplicitPCHInclude = Pch;
  FrontendInputFile &Main = Compiler.getFrontendOpts().Inputs[0];
  Main = FrontendInputFile(llvm::MemoryBufferRef("", "<session>"), Main.getKind());
  if (Pch.empty())
    Preprocessing.Includes.insert(Preprocessing.Includes.begin(), Config.Prelude);
  Compiler.getDiagnosticOpts().ShowColors = Config.Colour;

  Compiler.createVirtualFileSystem(Files);
  Compiler.createDiagnostics(&Diagnostics, false);
  Compiler.createFileManager();
  // Volatile files are read, not mapped: a mapping would follow the user's edits.
  Compiler.setSourceManager(llvm::makeIntrusiveRefCnt<SourceManager>(
      Compiler.getDiagnostics(), Compiler.getFileManager(), /*UserFilesAreVolatile=*/true));
  if (!Compiler.createTarget() || !Action.BeginSourceFile(Compiler, Main))
    return false;

  Compiler.getPreprocessor().enableIncrementalProcessing();
  addClingPragmas(Compiler.getPreprocessor(), Pragmas);
  if (Config.Verify)
    Compiler.getPreprocessor().addCommentHandler(&Diagnostics);
  // `auto f = [&] { ... };` would be fine in a function, and is what people type.
  Compiler.getDiagnostics().setSeverity(diag::err_capture_default_non_local,
                                        diag::Severity::Ignored, {});
  if (Config.Redefine)
    Compiler.getDiagnostics().setSeverity(diag::err_explicit_instantiation_duplicate,
                                          diag::Severity::Ignored, {});
  Compiler.createSema(TU_Incremental, nullptr);
  Parser = std::make_unique<InputParser>(Compiler.getSema(), Diagnostics);

  if (!Directives.empty())
    Parser->parse({.Text = Directives});

  ASTContext &AST = Compiler.getASTContext();
  Redefined = std::make_unique<Redefinitions>(AST, *Action.Code, Config.Redefine);
  if (AST.getLangOpts().CUDA && !Config.ForDevice)
    DeviceMangler.reset(AST.createMangleContext(AST.getAuxTargetInfo()));
  return !Compiler.getDiagnostics().hasErrorOccurred();
}

void Frontend::Implementation::findAmendment(const Diagnostic &Info, unsigned PrimaryID,
                                             CompileReply &Reply) {
  std::optional<Amendment> Mend = mendExplicitCapture(Info);
  // An `extern` declaration in a function may clash with a global, but must not displace it.
  if (!Mend && !Compiler.getSema().CurContext->isFunctionOrMethod())
    Mend = Redefined->mend(Info, PrimaryID);
  if (Mend)
    Reply.Amendments.push_back(std::move(*Mend));
}

/// The part of the end of a translation unit that code needs. The rest only looks for unused
/// declarations, and takes longer with every header.
void Frontend::Implementation::finishAnalysis() {
  Sema &Analysis = Compiler.getSema();
  Action.Code->instantiateAwaited(Analysis);
  do
    Analysis.ActOnEndOfTranslationUnitFragment(TUFragmentKind::Normal);
  while (defineDescribers(Analysis));
  Analysis.DeclsToCheckForDeferredDiags.clear();
}

/// Looks for what is right to Clang, but is not what someone at a prompt means.
void Frontend::Implementation::review(const CompileInput &Input, const ParsedText &Text,
                                      ArrayRef<NamedDecl *> Declarations, CompileReply &Reply) {
  if (Config.Redefine)
    findStaleOverloads(Declarations, Redefined->earlier(), Reply);
  if (Config.ForDevice)
    return;
  if (StringRef(Input.Text).contains('[')) {
    for (Decl *Statement : Text.Statements)
      findMissingCopies(Statement, Text.File, Reply.Amendments);
    for (Decl *Declaration : Text.Declarations)
      if (isa<VarDecl>(Declaration))
        findMissingCopies(Declaration, Text.File, Reply.Amendments);
  }
  // nvcc only warns, so a file may have it.
  const auto Level = Input.IsGenerated ? DiagnosticsEngine::Warning : DiagnosticsEngine::Error;
  if (Compiler.getLangOpts().CUDA) {
    for (Decl *Statement : Text.Statements)
      diagnoseHostAccess(Statement, Level);
    for (Decl *Declaration : Declarations)
      diagnoseHostAccess(Declaration, Level);
  }
}

std::optional<ParsedInput> Frontend::Implementation::generate(const ParsedText &Text,
                                                              ArrayRef<NamedDecl *> Declarations,
                                                              unsigned Number) {
  emitVariablesAtOnce(Declarations);
  if (Compiler.getLangOpts().CUDA)
    releaseSharedNames(Declarations);
  numberLambdasInNamespaces(Text.Declarations, LambdaCount);
  Unnamed.add(Declarations, Number);
  Unnamed.setNamed(true);

  ParsedInput Result{.Number = Number};
  Result.Rebindings = Redefined->settle(Declarations, Number);
  Redefined->setTagged(true);
  for (const FunctionDecl *Statement : Text.LastStatements) {
    Action.Code->require(Statement);
    Result.LastStatements.push_back(Statement->getAttr<AsmLabelAttr>()->getLabel().str());
  }
  Result.Module = Action.Code->emit();
  if (!Result.Module || Compiler.getDiagnostics().hasErrorOccurred())
    return std::nullopt;
  numberMadeUpSymbols(*Result.Module, *Action.Code, Number);
  if (Config.ForDevice) {
    classifyDeviceVariables(*Action.Code, Result);
    describeKernels(*Action.Code, *Result.Module);
  } else if (DeviceMangler) {
    findDeviceHandles(*Action.Code, *DeviceMangler, Result);
  }
  Redefined->setTagged(false);
  Unnamed.setNamed(false);
  return Result;
}

std::optional<ParsedInput> Frontend::Implementation::compile(const CompileInput &Input,
                                                             CompileReply &Reply) {
  Diagnostics.Observer = [&](const Diagnostic &Info, unsigned PrimaryID) {
    findAmendment(Info, PrimaryID, Reply);
  };
  for (const std::string &Folder : Input.IncludeFolders)
    addIncludeFolder(Compiler.getPreprocessor(), Folder);
  adoptEnvironment(Input.Environment);
  // A missing `return` is an error in what is typed. A file is likely to build elsewhere.
  if (!llvm::is_contained(Config.Arguments, "-Werror"))
    Compiler.getDiagnostics().setDiagnosticGroupWarningAsError("return-type", !Input.IsGenerated);
  Files->beginInput(Compiler.getPreprocessor(), Input);
  Redefined->displace(Input.Amendments, Input.Number);

  Diagnostics.GeneratedFile = Input.IsGenerated ? inputName(Input.Number) : "";
  const ParsedText Text = Parser->parse(Input);
  if (Input.MayContinue && Text.Lacks != Sequel::None) {
    Reply = {.Lacks = Text.Lacks};
    return std::nullopt;
  }
  finishAnalysis();
  const std::vector<NamedDecl *> Declarations = userDeclarationsIn(Text.Declarations);
  review(Input, Text, Declarations, Reply);
  llvm::erase_if(Reply.Amendments,
                 [&](const Amendment &Each) { return llvm::is_contained(Input.Amendments, Each); });

  std::optional<ParsedInput> Result;
  if (!Compiler.getDiagnostics().hasErrorOccurred() && Reply.Amendments.empty())
    Result = generate(Text, Declarations, Input.Number);
  llvm::append_range(Reply.Notes, Redefined->takeShadowingNotes());

  Diagnostics.Observer = nullptr;
  Reply.Diagnostics = Diagnostics.takeDiagnostics();
  Reply.Comments = Diagnostics.takeComments();
  Reply.Files = Files->endInput(Compiler.getSourceManager());
  Reply.Pragmas = std::exchange(Pragmas, {});
  for (const NamedDecl *Declaration : Declarations)
    if (Declaration->getAsFunction() &&
        Declaration->getDeclContext()->getRedeclContext()->isTranslationUnit())
      Reply.Functions.push_back(Declaration->getNameAsString());
  Reply.StartsAsStatement = Text.StartsAsStatement;
  Reply.Host.EndsWithValue = Text.EndsWithValue;
  return Result;
}

std::vector<std::string> Frontend::Implementation::answer(const Query &Question) {
  if (Question.Topic != "complete" && Question.Topic != "describe")
    return inspect(Compiler.getASTContext(), Question.Topic, Question.Subject);
  for (const std::string &Folder : Question.IncludeFolders)
    addIncludeFolder(Compiler.getPreprocessor(), Folder);
  return (Question.Topic == "complete" ? completeAtEnd : describeAtEnd)(Compiler.getSema(), *Parser,
                                                                        Question.Subject);
}

std::vector<std::string> Frontend::answer(const Query &Question) { return Self->answer(Question); }

SourceLines Frontend::userLines() const { return userLinesIn(Self->Compiler.getSourceManager()); }

Frontend::Frontend(std::unique_ptr<Implementation> Self) : Self(std::move(Self)) {}
Frontend::~Frontend() = default;

llvm::Expected<std::unique_ptr<Frontend>>
Frontend::create(const StartCompiler &Config, llvm::LLVMContext &Context, CompileReply &Reply) {
  auto Invocation = createInvocation(Config);
  if (!Invocation)
    return inStage("compiler flags", Invocation.takeError());

  const std::string Directives = takeUserDirectives(**Invocation);
  const auto Start = [&](const std::string &Pch) -> std::unique_ptr<Frontend> {
    auto Self = std::make_unique<Implementation>(Config, **Invocation, Context);
    const bool Started = Self->start(Pch, Config.Headers.empty() ? Directives : "");
    Reply.Diagnostics = Self->Diagnostics.takeDiagnostics();
    if (Started)
      return std::unique_ptr<Frontend>(new Frontend(std::move(Self)));
    // A half-started Clang cannot be taken apart safely.
    llvm::BuryPointer(std::move(Self));
    return nullptr;
  };

  const PchChain Chain(Config, **Invocation, Directives);
  const std::string &Pch = Chain.path();
  std::unique_ptr<Frontend> Started = llvm::sys::fs::exists(Pch) ? Start(Pch) : nullptr;
  if (!Started && Chain.build())
    Started = Start(Pch);
  if (Started)
    if (llvm::Error Failed =
            Temps(Config.TempsFolder).copy(Pch, Config.ForDevice ? "device.pch" : "host.pch"))
      return Failed;
  if (!Started && Config.Headers.empty())
    Started = Start("");
  if (!Started)
    return failure(
        "PCH: the prelude does not compile; curepl needs the C++ standard headers (g++)");
  return Started;
}

std::optional<ParsedInput> Frontend::compile(const CompileInput &Input, CompileReply &Reply,
                                             StringRef UnitSuffix) {
  std::optional<ParsedInput> Parsed = Self->compile(Input, Reply);
  if (Parsed && !UnitSuffix.empty())
    prepareForLinking(*Parsed, Self->emitter(), UnitSuffix);
  return Parsed;
}

} // namespace curepl
