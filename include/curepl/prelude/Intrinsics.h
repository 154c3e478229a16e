// Single device functions that Clang's headers lack, or give another meaning than nvcc's.
#pragma once

// "Undeclared".
static __device__ __forceinline__ float __tanhf(float __x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(__x));
  return __x;
}

// "The device has no definition": these are only declared, and nvcc has them built in.
static __device__ __forceinline__ double nan(const char *) { return __builtin_nan(""); }
static __device__ __forceinline__ float nanf(const char *) { return __builtin_nanf(""); }
extern "C" {
__device__ __forceinline__ unsigned __nv_isGridConstant_impl(const void *__pointer) {
  unsigned __is;
  asm("{ .reg .pred is; isspacep.param is, %1; selp.u32 %0, 1, 0, is; }"
      : "=r"(__is)
      : "l"(__pointer));
  return __is;
}
__device__ __forceinline__ unsigned short __nv_bswap16_impl(unsigned short __x) {
  return __builtin_bswap16(__x);
}
__device__ __forceinline__ unsigned __nv_bswap32_impl(unsigned __x) {
  return __builtin_bswap32(__x);
}
__device__ __forceinline__ unsigned long long __nv_bswap64_impl(unsigned long long __x) {
  return __builtin_bswap64(__x);
}
}

// Clang's, which Cuda.h sets aside, is an `int` that turns negative within two seconds.
static __device__ __forceinline__ clock_t clock() { return clock64(); }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
// Clang has only the unsigned one, so a negative sum turns into a large positive one.
__device__ __forceinline__ int __reduce_add_sync(unsigned __mask, int __value) {
  return __reduce_add_sync(__mask, static_cast<unsigned>(__value));
}
#endif
