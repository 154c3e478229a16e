// Lets HIP source run as CUDA: the kernel language here, the host's calls in hip_runtime_api.h.

#ifndef CUREPL_HIP_RUNTIME_H
#define CUREPL_HIP_RUNTIME_H

#include "detail/Atomics.h"
#include "detail/Warp.h"
#include "hip_runtime_api.h"
#include "hip_vector_types.h"

#ifndef __HIPCC__
#define __HIPCC__ 1
#endif
#if defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#define __HIP_DEVICE_COMPILE__ 1
#endif

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(Type, Name) extern __shared__ Type Name[];
#define hipLaunchKernelGGL(Kernel, Grid, Block, SharedBytes, Stream, ...)                          \
  Kernel<<<(Grid), (Block), (SharedBytes), (Stream)>>>(__VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#endif
