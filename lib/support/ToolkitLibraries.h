// The files of CUDA 13's optional libraries, which are loaded when they are first needed.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace curepl::toolkit {

inline constexpr llvm::StringLiteral Cublas = "libcublas.so.13";
inline constexpr llvm::StringLiteral CublasLt = "libcublasLt.so.13";
inline constexpr llvm::StringLiteral Cufft = "libcufft.so.12";
inline constexpr llvm::StringLiteral Cupti = "libcupti.so.13";
inline constexpr llvm::StringLiteral Curand = "libcurand.so.10";
inline constexpr llvm::StringLiteral Cusolver = "libcusolver.so.12";
inline constexpr llvm::StringLiteral Cusparse = "libcusparse.so.12";
inline constexpr llvm::StringLiteral NvJitLink = "libnvJitLink.so.13";

} // namespace curepl::toolkit
