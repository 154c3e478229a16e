// Finds where lanes may be waiting while a block runs, and from that which registers are scalars.
//
// A register that waiting lanes still need is written under the mask, so it is a vector. That one
// rule covers both arms of a branch meeting and lanes leaving a loop at different times.
#pragma once

#include "cpu/flow/Liveness.h"
#include "cpu/flow/Pattern.h"
#include "llvm/ADT/BitVector.h"
#include <set>

namespace curepl::cpu {

/// For a program whose blocks are in order.
class Analysis {
public:
  Analysis(const Program &Code, const Variant &Launch);

  Pattern patternOf(const Step &Each) const {
    return cpu::patternOf(Each, Registers, Code, Launch);
  }
  bool isUniform(const Source &Value) const {
    return Value.isConstant() || Registers[Value.Register].isUniform();
  }
  bool hasBase(unsigned Register) const { return Registers[Register].Kind != Pattern::Varying; }
  bool hasVector(unsigned Register) const {
    return !hasBase(Register) || NeedsExact.test(Register);
  }

  const Program &Code;
  const Variant Launch;
  std::vector<RegisterSet> LiveIn;
  std::vector<Pattern> Registers;
  /// For each block, the later blocks in which other lanes may be waiting, and what those lanes
  /// need.
  std::vector<std::set<unsigned>> Waiting;
  std::vector<RegisterSet> NeededByWaiting;
  /// The blocks that end in a park which can happen.
  llvm::BitVector Parks;
  /// Registers that only ever hold results of f32 arithmetic. The GPU has one NaN for those, and
  /// the CPU's is only turned into it when something looks at the bits.
  llvm::BitVector HoldsRawNaN;

private:
  bool updatePatterns();
  bool updateWaiting();
  void findParks();
  void findExactUses();
  void findRawNaNs();

  /// Registers with an inexact base that are used for more than addresses.
  llvm::BitVector NeedsExact;
};

/// Whether the step computes an f32 that is the canonical NaN if it is a NaN.
bool isSingleArithmetic(const Step &Each);

} // namespace curepl::cpu
