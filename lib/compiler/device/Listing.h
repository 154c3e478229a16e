// Shows device code with the user's source lines as comments, for `.ir`, `.ptx` and `.sass`.
#pragma once

#include "compiler/ir/DefinitionStore.h"
#include "compiler/ir/SourceLines.h"
#include "llvm/Support/Error.h"

namespace curepl {

/// The newest functions that `Name` names, with or without template arguments or parameters.
SymbolSet findFunctions(DefinitionStore &Store, llvm::StringRef Name);

std::string annotateIr(llvm::Module &Unit, const SourceLines &Lines);
std::string annotatePtx(llvm::StringRef Ptx, const SourceLines &Lines);
llvm::Expected<std::string> disassemble(llvm::StringRef Cubin, const std::string &Disassembler,
                                        const SourceLines &Lines);

} // namespace curepl
