#include "compiler/frontend/CodeCompletion.h"

#include "compiler/frontend/Documentation.h"
#include "clang/Basic/FileManager.h"
#include "clang/Sema/CodeCompleteConsumer.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCodeCompletion.h"

using namespace clang;

namespace curepl {
namespace {

/// Sees a result's name, and what has been typed of it.
using Visitor =
    llvm::function_ref<void(const CodeCompletionResult &, StringRef Name, StringRef Stem)>;

class Collector : public CodeCompleteConsumer {
public:
  explicit Collector(Visitor Visit)
      : CodeCompleteConsumer(options()), Visit(Visit),
        Info(std::make_shared<GlobalCodeCompletionAllocator>()) {}

  void ProcessCodeCompleteResults(Sema &Analysis, CodeCompletionContext,
                                  CodeCompletionResult *Results, unsigned Count) override {
    const StringRef Stem = Analysis.getPreprocessor().getCodeCompletionFilter();
    for (const CodeCompletionResult &Result : ArrayRef(Results, Count)) {
      std::string Storage;
      const StringRef Name = Result.getOrderedName(Storage);
      if (Name.starts_with(Stem))
        Visit(Result, Name, Stem);
    }
  }

  CodeCompletionAllocator &getAllocator() override { return Info.getAllocator(); }
  CodeCompletionTUInfo &getCodeCompletionTUInfo() override { return Info; }

private:
  static CodeCompleteOptions options() {
    CodeCompleteOptions Options;
    Options.IncludeMacros = true;
    return Options;
  }

  Visitor Visit;
  CodeCompletionTUInfo Info;
};

void revealIntrinsics(Sema &Analysis) {
  // Only a debugger is offered the reserved names of system headers, such as __shfl_sync.
  const_cast<LangOptions &>(Analysis.getLangOpts()).DebuggerSupport = true;
  // No header declares this one, and Clang does so only at its first use.
  LookupResult Barrier(Analysis, &Analysis.getASTContext().Idents.get("__syncthreads"), {},
                       Sema::LookupOrdinaryName);
  Analysis.LookupName(Barrier, Analysis.TUScope, /*AllowBuiltinCreation=*/true);
}

void visitCandidates(Sema &Analysis, InputParser &Parser, StringRef Text, Visitor Visit) {
  Preprocessor &Source = Analysis.getPreprocessor();
  // A completion point has to be in a file.
  const FileEntryRef File =
      Source.getFileManager().getVirtualFileRef(CompletionFile, static_cast<off_t>(Text.size()), 0);
  Source.getSourceManager().overrideFileContents(File, llvm::MemoryBuffer::getMemBufferCopy(Text));
  Source.SetCodeCompletionPoint(File, Text.count('\n') + 1, Text.size() - Text.rfind('\n'));

  revealIntrinsics(Analysis);
  Collector Found(Visit);
  Analysis.CodeCompletion().CodeCompleter = &Found;
  Parser.parse({.Text = ("#include \"" + CompletionFile + "\"").str(), .PrintValue = false});
}

/// The implementation's own names are offered only to someone who has typed their underscores.
bool isWorthOffering(StringRef Name, StringRef Stem) {
  const size_t Underscores = Name.starts_with("__") ? 2 : Name.starts_with("_");
  return Stem.size() >= Underscores && !Name.starts_with("__curepl");
}

} // namespace

std::vector<std::string> completeAtEnd(Sema &Analysis, InputParser &Parser, StringRef Text) {
  std::vector<std::string> Names;
  visitCandidates(Analysis, Parser, Text,
                  [&](const CodeCompletionResult &Result, StringRef Name, StringRef Stem) {
                    if (isWorthOffering(Name, Stem) &&
                        Result.Availability != CXAvailability_NotAccessible)
                      Names.push_back(Name.str());
                  });
  return Names;
}

std::vector<std::string> describeAtEnd(Sema &Analysis, InputParser &Parser, StringRef Text) {
  std::vector<std::string> Paragraphs;
  visitCandidates(
      Analysis, Parser, Text,
      [&](const CodeCompletionResult &Result, StringRef Name, StringRef Stem) {
        if (Name != Stem || Result.Hidden)
          return;
        if (Result.Kind == CodeCompletionResult::RK_Declaration)
          Paragraphs.push_back(documentationOf(Result.Declaration->getUnderlyingDecl()));
        else if (Result.Kind == CodeCompletionResult::RK_Macro && Result.MacroDefInfo)
          Paragraphs.push_back(documentationOf(*Result.MacroDefInfo, Analysis.getASTContext()));
      });
  return Paragraphs;
}

} // namespace curepl
