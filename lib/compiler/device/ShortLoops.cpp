#include "compiler/device/ShortLoops.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace curepl {
namespace {

constexpr unsigned GroupSize = 4;
/// LLVM's own size of a group.
constexpr unsigned MaxTurns = 8;
constexpr size_t MaxInstructions = 64;

/// A loop over a local array is better written out, which puts the array in registers.
bool onlyMovesData(const BasicBlock &Body) {
  const auto IsLocal = [](const Instruction &Each) {
    const Value *Address = getLoadStorePointerOperand(&Each);
    return Address && isa<AllocaInst>(getUnderlyingObject(Address));
  };
  return Body.size() <= MaxInstructions && any_of(Body, IsaPred<LoadInst>) &&
         none_of(Body, IsLocal);
}

struct ShortLoopsPass : PassInfoMixin<ShortLoopsPass> {
  PreservedAnalyses run(Function &Body, FunctionAnalysisManager &Analyses) {
    for (Loop *Each : Analyses.getResult<LoopAnalysis>(Body).getLoopsInPreorder()) {
      if (Each->getNumBlocks() != 1 || hasUnrollTransformation(Each) != TM_Unspecified ||
          !onlyMovesData(*Each->getHeader()))
        continue;
      ScalarEvolution &Counts = Analyses.getResult<ScalarEvolutionAnalysis>(Body);
      const unsigned Most = Counts.getSmallConstantMaxTripCount(Each);
      if (Counts.getSmallConstantTripCount(Each) == 0 && Most > GroupSize && Most <= MaxTurns)
        addStringMetadataToLoop(Each, "llvm.loop.unroll.count", GroupSize);
    }
    return PreservedAnalyses::all();
  }
};

} // namespace

void unrollShortLoopsInGroups(PassBuilder &Builder) {
  Builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(ShortLoopsPass()); });
}

} // namespace curepl
