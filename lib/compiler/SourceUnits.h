// A program of several source files. Each is a translation unit with a front end of its own, and
// their modules are linked into one input, so that device code is optimised across files.
#pragma once

#include "compiler/ir/ParsedInput.h"
#include "protocol/CompilerMessages.h"
#include "llvm/Support/Error.h"

namespace curepl {

/// Compiles the input's units and links them into `Whole`. Returns false after a diagnostic.
llvm::Expected<bool> addSourceUnits(ParsedInput &Whole, const StartCompiler &Session,
                                    const CompileInput &Input, CompileReply &Reply);

} // namespace curepl
