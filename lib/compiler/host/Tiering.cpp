#include "compiler/host/Tiering.h"

#include "llvm/Analysis/CFG.h"

using namespace llvm;

namespace curepl {
namespace {

/// Taking these addresses leads to a few calls at most.
bool isRarelyCalled(StringRef Name) {
  const bool IsDestructor = Name.ends_with("D1Ev") || Name.ends_with("D2Ev") ||
                            Name.ends_with("D0Ev") || Name.contains("__cxx_global_array_dtor");
  return IsDestructor || Name.starts_with("_ZN8__curepl") || Name.starts_with("_ZN5cling") ||
         Name.contains("__device_stub__");
}

} // namespace

bool hasLoop(const Function &Function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(Function, BackEdges);
  return !BackEdges.empty();
}

bool mayRunLong(ArrayRef<Symbol *> Roots, function_ref<bool(const Symbol &)> IsOptimised) {
  // A depth-first search; true marks the symbols on the current path.
  DenseMap<const Symbol *, bool> OnPath;
  SmallVector<std::pair<const Symbol *, size_t>> Path;
  for (const Symbol *Root : Roots) {
    if (OnPath.try_emplace(Root, true).second)
      Path.emplace_back(Root, 0);
    while (!Path.empty()) {
      const Symbol *User = Path.back().first;
      const size_t Next = Path.back().second++;
      if (Next == 0 && User->function() && hasLoop(*User->function()))
        return true;
      if (Next == User->Uses.size()) {
        OnPath[Path.pop_back_val().first] = false;
        continue;
      }
      const auto [Target, OnlyCalled] = User->Uses[Next];
      if (!Target->Definition || IsOptimised(*Target) ||
          (!OnlyCalled && Target->IsFunction && isRarelyCalled(Target->Name)))
        continue;
      const auto [Entry, IsNew] = OnPath.try_emplace(Target, true);
      if (Target->IsFunction && (!OnlyCalled || (!IsNew && Entry->second)))
        return true;
      if (IsNew)
        Path.emplace_back(Target, 0);
    }
  }
  return false;
}

} // namespace curepl
