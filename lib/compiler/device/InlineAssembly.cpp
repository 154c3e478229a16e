#include "compiler/device/InlineAssembly.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace curepl {
namespace {

bool involvesOtherThreads(StringRef Text) {
  static constexpr StringLiteral Marks[] = {"sync", "bar", "shfl", "vote", "activemask", "call"};
  return any_of(Marks, [&](StringRef Mark) { return Text.contains(Mark); });
}

} // namespace

void mendInlineAssembly(Function &Body) {
  for (Instruction &Each : instructions(Body)) {
    auto *Call = dyn_cast<CallInst>(&Each);
    const auto *Assembly = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
    if (!Assembly)
      continue;
    const StringRef Text = Assembly->getAsmString();
    if (Text.starts_with("atom.")) {
      // Clang's atomicAdd for float2 and float4 lacks `volatile`, so the addition vanishes when its
      // result is unused.
      Call->setCalledOperand(InlineAsm::get(Assembly->getFunctionType(), Text,
                                            Assembly->getConstraintString(),
                                            /*hasSideEffects=*/true));
      Call->removeFnAttr(Attribute::Memory);
    } else if (!Assembly->hasSideEffects() && !involvesOtherThreads(Text)) {
      // Clang takes any assembly for a possible barrier, so no loop with a half in it is unrolled.
      Call->setNotConvergent();
    }
  }
}

} // namespace curepl
