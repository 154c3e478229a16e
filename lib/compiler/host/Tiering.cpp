#include "compiler/host/Tiering.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Instructions.h"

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

void keepEndlessRecursion(Function &Function) {
  df_iterator_default_set<const BasicBlock *> Recursing;
  for (const User *Each : Function.users())
    if (const auto *Call = dyn_cast<CallBase>(Each);
        Call && Call->getCalledFunction() == &Function && Call->getFunction() == &Function)
      Recursing.insert(Call->getParent());
  if (Recursing.empty())
    return;
  const BasicBlock *Entry = &Function.getEntryBlock();
  for (const BasicBlock *Block : depth_first_ext(Entry, Recursing))
    if (succ_empty(Block))
      return;
  Function.removeFnAttr(Attribute::AlwaysInline);
  Function.addFnAttr(Attribute::NoInline);
  Function.addFnAttr(Attribute::OptimizeNone);
  Function.addFnAttr("disable-tail-calls", "true");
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
