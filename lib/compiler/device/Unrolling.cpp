#include "compiler/device/Unrolling.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace curepl {
namespace {

constexpr StringLiteral PragmaMark = "curepl.unroll.pragma";
constexpr StringLiteral Disable = "llvm.loop.unroll.disable";
/// No loop for the iterations that unrolling leaves over runs more often.
constexpr unsigned MaxRemainder = 8;

} // namespace

void markUnrollPragmas(Function &Body) {
  LLVMContext &Context = Body.getContext();
  for (BasicBlock &Block : Body)
    if (MDNode *Hints = Block.getTerminator()->getMetadata(LLVMContext::MD_loop))
      if (findOptionMDForLoopID(Hints, Disable) ||
          findOptionMDForLoopID(Hints, "llvm.loop.unroll.count"))
        Block.getTerminator()->setMetadata(
            LLVMContext::MD_loop,
            makePostTransformationMetadata(
                Context, Hints, {}, {MDNode::get(Context, MDString::get(Context, PragmaMark))}));
}

void leaveUnrollingToAssembler(Module &Unit) {
  for (Function &Body : Unit) {
    if (none_of(Body, [](const BasicBlock &Block) {
          return Block.getTerminator()->hasMetadata(LLVMContext::MD_loop);
        }))
      continue;
    DominatorTree Dominators(Body);
    LoopInfo Loops(Dominators);
    const TargetLibraryInfoImpl Functions(Unit.getTargetTriple());
    TargetLibraryInfo Library(Functions);
    AssumptionCache Assumptions(Body);
    ScalarEvolution Evolution(Body, Library, Assumptions, Dominators, Loops);
    for (Loop *Each : Loops.getLoopsInPreorder()) {
      const unsigned MaxTrips = Evolution.getSmallConstantMaxTripCount(Each);
      if (findOptionMDForLoop(Each, Disable) && !findOptionMDForLoop(Each, PragmaMark) &&
          (MaxTrips == 0 || MaxTrips > MaxRemainder))
        Each->setLoopID(
            makePostTransformationMetadata(Unit.getContext(), Each->getLoopID(), {Disable}, {}));
    }
  }
}

} // namespace curepl
