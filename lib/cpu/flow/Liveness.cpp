#include "cpu/flow/Liveness.h"

using namespace llvm;

namespace curepl::cpu {

std::vector<RegisterSet> findLiveIn(const Program &Code) {
  std::vector<RegisterSet> LiveIn(Code.Blocks.size());
  std::vector<RegisterSet> Written(Code.Blocks.size());
  for (size_t Index = 0; Index < Code.Blocks.size(); ++Index) {
    const auto Visit = [&](const Step &Each) {
      forEachUse(Each, [&](unsigned Register) {
        if (!Written[Index].test(Register))
          LiveIn[Index].set(Register);
      });
      for (const unsigned Register : Each.Results)
        Written[Index].set(Register);
    };
    for_each(Code.Blocks[Index].Steps, Visit);
    Visit(Code.Blocks[Index].Last);
  }

  for (bool Changed = true; std::exchange(Changed, false);)
    for (size_t Index = Code.Blocks.size(); Index-- > 0;)
      for (const unsigned Next : Code.Blocks[Index].Successors)
        if (Next != ExitBlock)
          Changed |= LiveIn[Index] |= LiveIn[Next] - Written[Index];
  return LiveIn;
}

} // namespace curepl::cpu
