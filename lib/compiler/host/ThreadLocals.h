// What thread_local variables need when their code is linked into a running process.
#pragma once

#include "compiler/ir/DefinitionStore.h"

namespace curepl {

/// The session's own thread_local variables are emulated, and a shared library's are not, so
/// std::call_once would fail to link. Asks dlsym for those, which gives the calling thread's copy.
void lowerLibraryTls(llvm::Module &Unit, DefinitionStore &Store);

/// Tells the executor which input each thread_local's destructor belongs to, for `.undo`: the
/// number takes the place of the library handle that is registered with it.
void markThreadDestructors(llvm::Module &Input, unsigned Number);

} // namespace curepl
