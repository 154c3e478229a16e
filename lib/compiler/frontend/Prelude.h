// The PCH stage: the prelude is compiled once for each set of flags and kept in the cache.
#pragma once

#include "protocol/CompilerMessages.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/Support/Error.h"

namespace curepl {

/// Runs Clang's driver on the session's flags.
llvm::Expected<std::shared_ptr<clang::CompilerInvocation>>
createInvocation(const StartCompiler &Config);

/// Removes -include, -include-pch, and the -D and -U flags that do not configure a library, and
/// returns them as directives. Read after the prelude, `-DN=8` can break none of its templates, and
/// needs no PCH of its own.
std::string takeUserDirectives(clang::CompilerInvocation &Invocation);

/// Where the PCH for these flags belongs, whether or not it exists.
std::string precompiledPreludePath(const StartCompiler &Config,
                                   const clang::CompilerInvocation &Invocation);

/// Writes the PCH, atomically. Returns false if it cannot, for whatever reason: the prelude is
/// then read as text, which shows the reason if it lies in the headers.
bool precompilePrelude(const StartCompiler &Config, const clang::CompilerInvocation &Invocation,
                       const std::string &Path);

} // namespace curepl
