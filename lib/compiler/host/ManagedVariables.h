// A __managed__ variable moves when cudaDeviceReset frees it, so host code cannot be linked against
// its address. Its symbol names the place where the executor keeps the address.
#pragma once

#include "protocol/Code.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace curepl {

/// Makes the unit's code ask for the addresses. Initial values get the present ones, through
/// symbols that are listed in Code.ManagedAddresses. `Managed` maps host to device symbols.
void lowerManagedVariables(llvm::Module &Unit, const llvm::StringMap<std::string> &Managed,
                           unsigned Input, HostCode &Code);

} // namespace curepl
