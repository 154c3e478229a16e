// Tells gdb, whenever it attaches, of the code that has been linked.
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h"

namespace curepl {

/// Known to a debugger for as long as it lives.
class DebugObject {
public:
  /// `Sections` has the address of each section that was loaded.
  DebugObject(std::string Object, const llvm::StringMap<uint64_t> &Sections);
  DebugObject(const DebugObject &) = delete;
  ~DebugObject();

private:
  std::string Image;
  jit_code_entry Entry{};
};

/// Lets the user's debugger attach, and says how.
std::string inviteDebugger();

} // namespace curepl
