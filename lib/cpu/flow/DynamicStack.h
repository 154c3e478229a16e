// alloca, stacksave and stackrestore. They work on an area after each thread's other local memory.
#pragma once

#include "cpu/flow/Program.h"

namespace curepl::cpu {

class DynamicStack {
public:
  /// Its registers belong to no function, so it must be made before any is flattened.
  DynamicStack(Program &Code, uint64_t Size);

  static bool handles(const ptx::Operation &Each) {
    return Each.is("alloca", "stacksave", "stackrestore");
  }
  /// The plain steps that do the same.
  std::vector<Step> lower(const Step &Each);

  Step save(unsigned Into) const { return makeStep("mov", ptx::U64, Into, {{Top}}); }
  Step restore(Source From) const { return makeStep("mov", ptx::U64, Top, From); }

  /// Adds the area to the local memory that starts at `Frame`, if anything needs it.
  void place(unsigned Frame);

private:
  Program &Code;
  const uint64_t Size;
  const unsigned Bottom;
  const unsigned Top;
  bool IsUsed = false;
};

} // namespace curepl::cpu
