// HIP's warp functions take no mask. Clang declares the same names, but as instructions that sm_70
// removed. These overloads act on the active lanes, and enable_if makes them win over Clang's.
// Macros would not do: libcu++ has a class named __any.

#ifndef CUREPL_HIP_DETAIL_WARP_H
#define CUREPL_HIP_DETAIL_WARP_H

#define CUREPL_HIP_PREFERRED __device__ __forceinline__ __attribute__((enable_if(true, "")))

// Not templates, which would lose to Clang's plain functions before enable_if is considered.
#define CUREPL_HIP_SHUFFLE(Name, T, LaneType)                                                      \
  CUREPL_HIP_PREFERRED T Name(T Value, LaneType Lane, int Width = 32) {                            \
    return Name##_sync(__activemask(), Value, Lane, Width);                                        \
  }
#define CUREPL_HIP_SHUFFLES(T)                                                                     \
  CUREPL_HIP_SHUFFLE(__shfl, T, int)                                                               \
  CUREPL_HIP_SHUFFLE(__shfl_up, T, unsigned)                                                       \
  CUREPL_HIP_SHUFFLE(__shfl_down, T, unsigned)                                                     \
  CUREPL_HIP_SHUFFLE(__shfl_xor, T, int)
CUREPL_HIP_SHUFFLES(int)
CUREPL_HIP_SHUFFLES(unsigned)
CUREPL_HIP_SHUFFLES(long)
CUREPL_HIP_SHUFFLES(unsigned long)
CUREPL_HIP_SHUFFLES(long long)
CUREPL_HIP_SHUFFLES(unsigned long long)
CUREPL_HIP_SHUFFLES(float)
CUREPL_HIP_SHUFFLES(double)

CUREPL_HIP_PREFERRED int __all(int Vote) { return __all_sync(__activemask(), Vote); }
CUREPL_HIP_PREFERRED int __any(int Vote) { return __any_sync(__activemask(), Vote); }
CUREPL_HIP_PREFERRED unsigned long long __ballot(int Vote) {
  return __ballot_sync(__activemask(), Vote);
}

__device__ __forceinline__ unsigned __lane_id() { return __nvvm_read_ptx_sreg_laneid(); }

#endif
