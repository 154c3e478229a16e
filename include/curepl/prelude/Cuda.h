// The CUDA runtime and device library, as nvcc provides them without an #include.
#pragma once

// Otherwise the device gets a static cudaFree of its own, and a kernel with `cudaFree` among its
// template arguments, as for a thrust::universal_vector, has a different name on each side.
#define CUDA_FORCE_CDP1_IF_SUPPORTED
// Clang's are not volatile, so a second load gives the value from before a store. See CacheHints.h.
#define __ldcg __clang_ldcg
#define __ldcs __clang_ldcs
#include <__clang_cuda_runtime_wrapper.h>
#undef __ldcs
#undef __ldcg
#undef CUDA_FORCE_CDP1_IF_SUPPORTED

// Defines operator new for the device.
#include <new>

#include "CacheHints.h"
#include "HostMath.h"

// "Undeclared" in Clang's headers.
static __device__ __forceinline__ float __tanhf(float __x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(__x));
  return __x;
}

// Clang has the intrinsics, but unless it is told, cooperative_groups has no `this_cluster`.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// Clang ignores __managed__ in CUDA mode and leaves a plain host variable.
#undef __managed__
#define __managed__ __attribute__((device, annotate("curepl.managed")))
