#include "shared.h"

#ifdef SCALE
#error the other file's macros are visible
#endif

__device__ int offset = 3;
__managed__ int results[4];
static int helper() { return 500; }
static __constant__ int own = 7;
static __global__ void mine(int *out) { *out += own; }

__device__ int twice(int x) { return 2 * x; }
__global__ void fromOther(int *out) { *out = offset; }

int runOther() {
  ++calls();
  fill<<<1, 1>>>(results + 3, 100);
  mine<<<1, 1>>>(results + 3);
  return helper();
}
