// After `struct S` or `using real` is entered again, `void f(S)` entered again is to C++ another
// overload. The earlier one would make `&f` ambiguous, or even be the one that is called.
#pragma once

#include "compiler/frontend/UserDeclarations.h"
#include "protocol/CompilerMessages.h"

namespace curepl {

/// Hides the earlier functions whose parameters are written as those of a new one, but now mean
/// other types. Notes the earlier kernels that a new one overloads, as it may be meant as an edit.
void findStaleOverloads(llvm::ArrayRef<clang::NamedDecl *> Declarations,
                        const UserDeclarations &Earlier, CompileReply &Reply);

} // namespace curepl
