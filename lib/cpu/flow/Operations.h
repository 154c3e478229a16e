// What an opcode and its modifiers say, for the analyses, the checks and the emitter alike.
#pragma once

#include "cpu/ptx/Syntax.h"

namespace curepl::cpu {

/// Its results depend on its sources alone, in the same lane, and it does nothing else.
bool isPure(const ptx::Operation &Each);

/// One of the SIMD video instructions, such as vadd4.
bool isVideoOperation(const ptx::Operation &Each);

/// All lanes of a warp do it together, on a matrix that they hold between them.
bool isMatrixOperation(const ptx::Operation &Each);

/// A fetch from a texture, or an access to a surface.
bool isTextureOperation(const ptx::Operation &Each);

/// A load or store by which threads may talk to each other while they run.
bool isSeenByOthers(const ptx::Operation &Each);

/// Generic if the modifier names no state space.
ptx::Space spaceNamed(llvm::StringRef Modifier);
/// The state space of a memory operation's first address; a copy's source is its second.
ptx::Space spaceOf(const ptx::Operation &Each, unsigned Address = 0);

/// The number in a modifier such as `v4`, or one.
unsigned countAfter(char Letter, const ptx::Operation &Each);

struct MatrixShape {
  /// Such as `m16n8k8`.
  llvm::StringRef Modifier;
  unsigned M = 0;
  unsigned N = 0;
  unsigned K = 0;
};
/// All zero if the operation has none.
MatrixShape shapeOf(const ptx::Operation &Each);

} // namespace curepl::cpu
