// The CUDA runtime and device library, as nvcc provides them without an #include.
#pragma once

// Otherwise the device gets a static cudaFree of its own, and a kernel with `cudaFree` among its
// template arguments, as for a thrust::universal_vector, has a different name on each side.
#define CUDA_FORCE_CDP1_IF_SUPPORTED
#include <__clang_cuda_runtime_wrapper.h>
#undef CUDA_FORCE_CDP1_IF_SUPPORTED

// Defines operator new for the device.
#include <new>

// Clang ignores __managed__ in CUDA mode and leaves a plain host variable.
#undef __managed__
#define __managed__ __attribute__((device, annotate("curepl.managed")))
