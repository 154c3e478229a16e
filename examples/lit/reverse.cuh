#pragma once

// Reverses one block's worth of values in place.
__global__ void reverse(int *values) {
  __shared__ int copy[256];
  copy[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = copy[blockDim.x - 1 - threadIdx.x];
}
