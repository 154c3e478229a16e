// Makes top-level lambdas capture as they would in a function. Top-level variables are globals,
// which C++ never captures, so a first attempt finds what a lambda uses and a second reads
// `[=]` as `[=, n = n]` and `[n]` as `[n = n]`.
#pragma once

#include "protocol/CompilerMessages.h"
#include "clang/Basic/Diagnostic.h"
#include "clang/Lex/Preprocessor.h"

namespace curepl {

/// The captures that the `[=]` lambdas in a statement's function or a variable still lack.
void findMissingCopies(clang::Decl *Root, clang::FileID Input, std::vector<Amendment> &Found);

/// The mend for an explicit capture of a global, if that is what the diagnostic is about.
std::optional<Amendment> mendExplicitCapture(const clang::Diagnostic &Info);

/// Adds the captures as tokens while the input is read, so diagnostics show the user's own text.
void insertCaptures(clang::Preprocessor &Source, clang::FileID Input,
                    llvm::ArrayRef<Amendment> Amendments);

} // namespace curepl
