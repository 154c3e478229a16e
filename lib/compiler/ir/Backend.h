// What the compiler process asks of the host and the device back end alike.
#pragma once

#include "compiler/ir/ParsedInput.h"
#include "compiler/ir/SourceLines.h"
#include "protocol/CompilerMessages.h"
#include "support/Error.h"
#include "llvm/Support/Error.h"

namespace curepl {

/// Turns each input's IR into code for one side.
class Backend {
public:
  virtual ~Backend() = default;

  /// Puts the code in the reply. A back end that has failed is not used again.
  virtual llvm::Error build(ParsedInput Parsed, const CompileInput &Input, CompileReply &Reply) = 0;

  /// Answers `.ir`, `.ptx` or `.sass`. `Resolved` is the symbol that the name stands for, if known.
  virtual llvm::Expected<std::string> list(const Query &Question, llvm::StringRef Resolved,
                                           const SourceLines &Lines) {
    return failure("there is no device code with -x c++");
  }

  /// Gets ready for the next input while the session runs this one.
  virtual void prepare() {}
};

} // namespace curepl
