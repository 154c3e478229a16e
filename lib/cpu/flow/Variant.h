#pragma once

#include <compare>

namespace curepl::cpu {

/// What a kernel's machine code takes for granted about a launch.
struct Variant {
  /// How many threads run as one vector: 32 if the kernel can see warps.
  unsigned Width = 32;
  /// A vector's lanes are neighbours in x, and share y and z.
  bool InRows = true;
  /// blockDim.x is a multiple of Width.
  bool WholeRows = true;
  /// An allocation is large enough for a 32-bit index to wrap within it.
  bool HasHugeAllocation = false;
  /// cudaHostRegister has opened the host's own memory to kernels.
  bool HasRegisteredMemory = false;

  auto operator<=>(const Variant &) const = default;
};

} // namespace curepl::cpu
