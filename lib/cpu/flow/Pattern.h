// How a value varies over the lanes of a vector. One that is `base + stride * lane` is kept as a
// scalar, and as an address it makes a plain vector load or store in place of a gather.
#pragma once

#include "cpu/flow/Program.h"
#include "cpu/flow/Variant.h"

namespace curepl::cpu {

struct Pattern {
  enum Form : uint8_t { Unseen, Linear, Varying };
  Form Kind = Unseen;
  int64_t Stride = 0;
  /// False after a 32-bit index was widened and may have wrapped between two lanes. The base is
  /// then good for addresses, as no allocation holds both sides of the wrap, and for nothing else.
  bool Exact = true;
  /// The bits that are zero in the base.
  uint64_t Zeros = 0;

  bool isUniform() const { return Kind != Varying && Stride == 0 && Exact; }
  bool operator==(const Pattern &) const = default;

  /// What holds of a value that may have either pattern.
  Pattern join(const Pattern &Other) const;
};

/// The pattern of a step's results, given those of the registers.
Pattern patternOf(const Step &Each, llvm::ArrayRef<Pattern> Registers, const Program &Code,
                  const Variant &Launch);

/// For a step that widens inexactly: whether the last lane, not the first, is sure not to have
/// wrapped.
bool isAnchoredAtLastLane(const Step &Each, llvm::ArrayRef<Pattern> Registers,
                          const Pattern &Result);

} // namespace curepl::cpu
