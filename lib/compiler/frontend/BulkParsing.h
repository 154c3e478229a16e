// Tunes a process that reads many headers and ends. It would waste memory in any other.
#pragma once

#include "clang/AST/ASTContext.h"

namespace curepl {

void useHugePages();

/// Clang compares a type with each one in its bucket, and rehashes them all whenever a table grows.
void enlargeTables(clang::ASTContext &AST);

} // namespace curepl
