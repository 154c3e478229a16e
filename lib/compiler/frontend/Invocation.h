// Clang's settings for a session.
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

/// In the order in which they are searched.
llvm::Expected<std::vector<std::string>> headerFolders(const StartCompiler &Config);

} // namespace curepl
