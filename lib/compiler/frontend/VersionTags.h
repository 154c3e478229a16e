// Gives what takes an earlier name symbols of its own, by an ABI tag that only the mangler reads.
#pragma once

#include "clang/AST/Decl.h"

namespace curepl {

/// Replaces any version that the declaration has; its other tags stay.
void addVersionTag(clang::NamedDecl *Declaration, const llvm::Twine &Version);

/// Tags the declaration, and with it the instances that this input has already made of it. What has
/// C linkage is not mangled, and gets a label.
void giveOwnSymbols(clang::NamedDecl *Declaration, unsigned Input);

bool hasCLinkage(const clang::NamedDecl *Declaration);

} // namespace curepl
