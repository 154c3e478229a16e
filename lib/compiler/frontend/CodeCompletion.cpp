#include "compiler/frontend/CodeCompletion.h"

#include "clang/Basic/FileManager.h"
#include "clang/Sema/CodeCompleteConsumer.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCodeCompletion.h"

using namespace clang;

namespace curepl {
namespace {

class Collector : public CodeCompleteConsumer {
public:
  Collector()
      : CodeCompleteConsumer(options()), Info(std::make_shared<GlobalCodeCompletionAllocator>()) {}

  void ProcessCodeCompleteResults(Sema &Analysis, CodeCompletionContext,
                                  CodeCompletionResult *Results, unsigned Count) override {
    const StringRef Stem = Analysis.getPreprocessor().getCodeCompletionFilter();
    for (const CodeCompletionResult &Result : ArrayRef(Results, Count)) {
      std::string Storage;
      const StringRef Name = Result.getOrderedName(Storage);
      // The implementation's own names are offered only to someone who has begun one.
      if (Name.starts_with(Stem) && (!Name.starts_with("_") || !Stem.empty()) &&
          !Name.starts_with("__curepl") && Result.Availability != CXAvailability_NotAccessible)
        Names.push_back(Name.str());
    }
  }

  CodeCompletionAllocator &getAllocator() override { return Info.getAllocator(); }
  CodeCompletionTUInfo &getCodeCompletionTUInfo() override { return Info; }

  std::vector<std::string> Names;

private:
  static CodeCompleteOptions options() {
    CodeCompleteOptions Options;
    Options.IncludeMacros = true;
    return Options;
  }

  CodeCompletionTUInfo Info;
};

} // namespace

std::vector<std::string> completeAtEnd(Sema &Analysis, InputParser &Parser, StringRef Text) {
  Preprocessor &Source = Analysis.getPreprocessor();
  // A completion point has to be in a file.
  const FileEntryRef File = Source.getFileManager().getVirtualFileRef(
      "/curepl-completion", static_cast<off_t>(Text.size()), 0);
  Source.getSourceManager().overrideFileContents(File, llvm::MemoryBuffer::getMemBufferCopy(Text));
  Source.SetCodeCompletionPoint(File, Text.count('\n') + 1, Text.size() - Text.rfind('\n'));

  Collector Found;
  Analysis.CodeCompletion().CodeCompleter = &Found;
  Parser.parse({.Text = "#include \"/curepl-completion\"", .PrintValue = false});
  return std::move(Found.Names);
}

} // namespace curepl
