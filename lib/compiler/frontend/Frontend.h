// An incremental Clang front end: text in, unoptimised IR out. It never takes anything back; after
// a failure it is spoiled, and the session resumes a fork made before.
#pragma once

#include "compiler/ir/ParsedInput.h"
#include "compiler/ir/SourceLines.h"
#include "protocol/CompilerMessages.h"
#include "llvm/Support/Error.h"

namespace curepl {

class Frontend {
public:
  /// Diagnostics about the prelude go to the reply.
  static llvm::Expected<std::unique_ptr<Frontend>>
  create(const StartCompiler &Config, llvm::LLVMContext &Context, CompileReply &Reply);
  ~Frontend();

  /// Fills in the reply's diagnostics, amendments and files. Returns nothing if the input has an
  /// error or needs another attempt. What is private to the unit gets the suffix, if there is one.
  std::optional<ParsedInput> compile(const CompileInput &Input, CompileReply &Reply,
                                     llvm::StringRef UnitSuffix = {});

  /// Spoils the front end.
  std::vector<std::string> answer(const Query &Question);

  SourceLines userLines() const;

private:
  class Implementation;
  explicit Frontend(std::unique_ptr<Implementation> Self);

  std::unique_ptr<Implementation> Self;
};

} // namespace curepl
