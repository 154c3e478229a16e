// The CUDA runtime and device library, as nvcc provides them without an #include.
#pragma once

#include "AtomicRepairs.h"

// Before `clock` is set aside.
#include <time.h>

// Otherwise the device gets a static cudaFree of its own, and a kernel with `cudaFree` among its
// template arguments, as for a thrust::universal_vector, has a different name on each side.
#define CUDA_FORCE_CDP1_IF_SUPPORTED
// Clang's are not volatile, so a second load gives the value from before a store. See CacheHints.h.
#define __ldcg __clang_ldcg
#define __ldcs __clang_ldcs
// See Intrinsics.h.
#define clock __clang_clock
// In place of crt/func_macro.h. As templates, the toolkit's host rsqrtf, erfinv and so on give way
// to the user's own, which would otherwise be a "redefinition".
#define __FUNC_MACRO_H__
#define __func__(Declaration) template <class = void> inline Declaration
#include <__clang_cuda_runtime_wrapper.h>
#undef __func__
#undef clock
#undef __ldcs
#undef __ldcg
#undef CUDA_FORCE_CDP1_IF_SUPPORTED

// Clang took the definitions from behind these headers, so including one is a "redefinition".
#define __SM_20_ATOMIC_FUNCTIONS_H__
#define __SM_20_INTRINSICS_H__
#define __SM_32_ATOMIC_FUNCTIONS_H__
#define __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_61_INTRINSICS_H__

// The standard headers that nvcc includes. <new> defines operator new for the device.
#include <assert.h>
#include <ctype.h>
#include <new>
#include <utility>
// libstdc++ makes std::lerp global, against the standard, and the user's own then "conflicts".
#define lerp abs
#include <math.h>
#undef lerp

#include "CacheHints.h"
#include "HostMath.h"
#include "Intrinsics.h"
#include "OrderedAtomics.h"
#include "WideAtomics.h"

// Clang's is empty, so `#if __CUDACC__` is an "expected value in expression".
#undef __CUDACC__
#define __CUDACC__ 1

// Without them, code that tests for a recent CUDA takes its path for the oldest.
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)

// Clang has the intrinsics, but unless it is told, cooperative_groups has no `this_cluster`.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// Clang ignores __managed__ in CUDA mode and leaves a plain host variable.
#undef __managed__
#define __managed__ __attribute__((device, annotate("curepl.managed")))
