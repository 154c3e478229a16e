// How the session starts curepl-worker as a compiler or as the executor.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace curepl {

/// The only argument of a worker.
inline constexpr llvm::StringLiteral CompilerFlag = "--as-compiler";
inline constexpr llvm::StringLiteral ExecutorFlag = "--as-executor";

/// High, to be out of the way of user code.
inline constexpr int ChannelDescriptor = 200;
/// A pipe that the session never writes. When it closes, the kernel kills the worker.
inline constexpr int LifelineDescriptor = 201;

} // namespace curepl
