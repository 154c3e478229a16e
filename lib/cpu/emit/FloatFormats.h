// Rounding, flushing and the narrow formats, for arithmetic, comparisons and conversions alike.
#pragma once

#include "cpu/emit/StepEmitter.h"

namespace curepl::cpu {

/// In the order of x86's rounding control.
enum class Rounding : uint8_t { Nearest, Down, Up, TowardZero };

/// The bits of an f32 that a tf32 has.
inline constexpr uint32_t TensorFloatMask = 0xffffe000;

/// Takes `.rn`, `.rm`, `.rp` or `.rz`, with `Suffix` after it.
std::optional<Rounding> takeRounding(StepEmitter &E, llvm::StringRef Suffix = "");

/// One element of a floating-point source as a float or a double; a 16-bit one is widened.
llvm::Value *readFloat(StepEmitter &E, size_t Index, ptx::Type Type, unsigned Element, bool Flush);

/// Rounds a float or a double to a narrower type. A 16-bit result is an integer, and its NaN is the
/// canonical one unless it keeps the payload.
llvm::Value *narrow(StepEmitter &E, llvm::Value *Wide, ptx::Type To, Rounding Mode,
                    bool KeepsPayload = true);

/// Gives the float for the fp8 in the low byte of an i32.
llvm::Value *widenEightBits(StepEmitter &E, llvm::Value *Word, ptx::Type From);
/// Rounds a float to the nearest finite fp8, which it gives in an i32.
llvm::Value *narrowToEightBits(StepEmitter &E, llvm::Value *Single, ptx::Type To);

/// Adds what makes dropping that many low bits round to the nearest, and a tie to even.
llvm::Value *withBiasToEven(StepEmitter &E, llvm::Value *Bits, unsigned Dropped);

/// Moves a nearest result one step where the mode wants the other neighbour.
llvm::Value *redirect(StepEmitter &E, llvm::Value *Nearest, llvm::Value *IsAbove,
                      llvm::Value *IsBelow, Rounding Mode);

/// Takes a nearest result and, if that is inexact, gives the neighbour whose last bit is odd.
/// Rounding that to a narrower type is the same as rounding the exact value.
llvm::Value *toOdd(StepEmitter &E, llvm::Value *Nearest, llvm::Value *IsAbove,
                   llvm::Value *IsBelow);

/// Turns subnormals into zeros of their sign. It takes a float, a double or the bits of an f16.
llvm::Value *flush(StepEmitter &E, llvm::Value *Number);

/// Clamps to [0, 1], with NaN going to 0.
llvm::Value *saturate(StepEmitter &E, llvm::Value *Number);
/// Clamps to zero from below, and keeps NaN.
llvm::Value *rectify(StepEmitter &E, llvm::Value *Number);

llvm::Value *packHalves(StepEmitter &E, llvm::Value *Low, llvm::Value *High);

} // namespace curepl::cpu
