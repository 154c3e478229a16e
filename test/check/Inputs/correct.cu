// Correct kernels that look like faulty ones. Each prints a result that depends on all its work.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cuda/barrier>
#include <cuda_pipeline.h>
#include <mma.h>

namespace cg = cooperative_groups;

constexpr int Threads = 128;

// CHECK: early_return 4950
__global__ void early_return(int *data) {
  __shared__ int items[Threads];
  if (threadIdx.x >= 100) {
    data[threadIdx.x] = 0;
    return;
  }
  items[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = items[99 - threadIdx.x];
}

// CHECK-NEXT: return_in_loop 16256
__global__ void return_in_loop(int *data) {
  __shared__ int sums[Threads];
  sums[threadIdx.x] = data[threadIdx.x];
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x >= stride)
      return;
    sums[threadIdx.x] += sums[threadIdx.x + stride];
  }
  data[0] = sums[0];
}

// CHECK-NEXT: same_value 128
__global__ void same_value(int *data) {
  __shared__ bool found;
  found = false;
  __syncthreads();
  if (data[threadIdx.x] % 7 == 0)
    found = true;
  __syncthreads();
  data[threadIdx.x] = found;
}

// CHECK-NEXT: unused_value 8128
__global__ void unused_value(int *data) {
  __shared__ int items[Threads + 1];
  items[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  int next = *(volatile int *)&items[threadIdx.x + 1];
  data[threadIdx.x] = threadIdx.x + 1 < blockDim.x ? next : 0;
}

struct alignas(16) Padded {
  int x, y, z;
};
// CHECK-NEXT: padding 1488
__global__ void padding(int *data) {
  __shared__ Padded points[32];
  if (threadIdx.x < 32)
    points[threadIdx.x].x = points[threadIdx.x].y = points[threadIdx.x].z = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < 32)
    ((Padded *)data)[threadIdx.x] = points[31 - threadIdx.x];
  __syncthreads();
  if (threadIdx.x % 4 == 3)
    data[threadIdx.x] = 0;
}

// CHECK-NEXT: neighbouring_bytes 8128
__global__ void neighbouring_bytes(int *data) {
  __shared__ char bytes[Threads];
  bytes[threadIdx.x] = data[threadIdx.x];
  __syncwarp();
  data[threadIdx.x] = bytes[threadIdx.x ^ 31];
}

// CHECK-NEXT: chained_masks 8128
__global__ void chained_masks(int *data) {
  __shared__ int items[Threads];
  items[threadIdx.x] = data[threadIdx.x];
  __syncwarp(threadIdx.x & 16 ? 0xffff0000 : 0x0000ffff);
  __syncwarp(threadIdx.x & 1 ? 0xaaaaaaaa : 0x55555555);
  data[threadIdx.x] = items[threadIdx.x ^ 17];
}

// CHECK-NEXT: syncwarp_in_both_arms 8192
__global__ void syncwarp_in_both_arms(int *data) {
  __shared__ int items[Threads];
  if (threadIdx.x % 2) {
    items[threadIdx.x] = data[threadIdx.x];
    __syncwarp();
    atomicAdd(&data[threadIdx.x], items[threadIdx.x - 1] - threadIdx.x + 1);
  } else {
    items[threadIdx.x] = threadIdx.x;
    __syncwarp();
    data[threadIdx.x] = items[threadIdx.x + 1];
  }
}

// CHECK-NEXT: lock 16384
__global__ void lock(int *data) {
  __shared__ int held, count;
  if (threadIdx.x == 0)
    held = count = 0;
  __syncthreads();
  while (atomicCAS(&held, 0, 1) != 0) {
  }
  __threadfence_block();
  ++count;
  __threadfence_block();
  atomicExch(&held, 0);
  __syncthreads();
  data[threadIdx.x] = count;
}

// CHECK-NEXT: flag 896
__global__ void flag(int *data) {
  __shared__ int message;
  __shared__ volatile int ready;
  ready = 0;
  __syncthreads();
  if (threadIdx.x == 100) {
    message = data[7];
    __threadfence_block();
    ready = 1;
  }
  while (!ready) {
  }
  __threadfence_block();
  data[threadIdx.x] = message;
}

// CHECK-NEXT: swap_loop 16256
__global__ void swap_loop(int *data) {
  __shared__ int greatest;
  greatest = 0;
  __syncthreads();
  for (int seen = greatest; seen < data[threadIdx.x];)
    seen = atomicCAS(&greatest, seen, data[threadIdx.x]);
  __syncthreads();
  data[threadIdx.x] = greatest;
}

// CHECK-NEXT: named_barriers 2976
__global__ void named_barriers(int *data) {
  __shared__ int items[32];
  int sum = 0;
  for (int round = 0; round < 6; ++round)
    if (threadIdx.x < 32) {
      items[threadIdx.x] = threadIdx.x;
      asm volatile("bar.arrive 1, 64;\n bar.sync 2, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum += items[63 - threadIdx.x];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  __syncthreads();
  data[threadIdx.x] = sum;
}

// CHECK-NEXT: transaction_barrier 16256
__global__ void transaction_barrier(int *data) {
  alignas(16) __shared__ int items[Threads];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0)
    init(&barrier, Threads);
  block.sync();
  cuda::memcpy_async(block, items, data, cuda::aligned_size_t<16>(sizeof items), barrier);
  barrier.arrive_and_wait();
  int other = items[Threads - 1 - threadIdx.x];
  barrier.arrive_and_wait();
  items[threadIdx.x] = 2 * other;
  barrier.arrive_and_wait();
  data[threadIdx.x] = items[threadIdx.x ^ 64];
}

// CHECK-NEXT: two_stages 16256
__global__ void two_stages(int *data) {
  __shared__ int stages[2][Threads];
  for (int stage = 0; stage < 2; ++stage) {
    __pipeline_memcpy_async(&stages[stage][threadIdx.x], &data[threadIdx.x], sizeof(int));
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  int sum = stages[0][threadIdx.x];
  __pipeline_wait_prior(0);
  __syncthreads();
  data[threadIdx.x] = sum + stages[1][threadIdx.x ^ 64];
}

// CHECK-NEXT: wide_tiles 528320
__global__ void wide_tiles(int *data) {
  __shared__ int items[Threads];
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<64>(block);
  cg::memcpy_async(tile, items + threadIdx.x / 64 * 64, data + threadIdx.x / 64 * 64, 256);
  cg::wait(tile);
  int other = items[threadIdx.x ^ 32];
  data[threadIdx.x] = other + cg::reduce(tile, other, cg::plus<int>());
}

// CHECK-NEXT: matrices 2048
__global__ void matrices(int *data) {
  using namespace nvcuda::wmma;
  alignas(32) __shared__ half ones[256];
  alignas(32) __shared__ float products[4][256];
  ones[threadIdx.x] = ones[Threads + threadIdx.x] = 1;
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  load_matrix_sync(a, ones, 16);
  load_matrix_sync(b, ones, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(products[threadIdx.x / 32], c, 16, mem_row_major);
  data[threadIdx.x] = products[threadIdx.x / 32][threadIdx.x];
}

__device__ __noinline__ int sum_down(const int *own, int depth) {
  int copy[2] = {*own, 0};
  return depth == 0 ? 0 : copy[depth > 9] + sum_down(copy, depth - 1);
}
// CHECK-NEXT: stack_pointers 24384
__global__ void stack_pointers(int *data) {
  __shared__ int items[Threads];
  items[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = sum_down(&items[threadIdx.x], 3);
}

void run(const char *name, void (*kernel)(int *)) {
  alignas(16) static int data[Threads];
  for (int i = 0; i < Threads; ++i)
    data[i] = i;
  int *copy;
  cudaMalloc(&copy, sizeof data);
  cudaMemcpy(copy, data, sizeof data, cudaMemcpyDefault);
  kernel<<<1, Threads>>>(copy);
  cudaMemcpy(data, copy, sizeof data, cudaMemcpyDefault);
  cudaFree(copy);
  int sum = 0;
  for (int each : data)
    sum += each;
  printf("%s %d\n", name, sum);
}

#define RUN(kernel) run(#kernel, kernel)

int main() {
  RUN(early_return);
  RUN(return_in_loop);
  RUN(same_value);
  RUN(unused_value);
  RUN(padding);
  RUN(neighbouring_bytes);
  RUN(chained_masks);
  RUN(syncwarp_in_both_arms);
  RUN(lock);
  RUN(flag);
  RUN(swap_loop);
  RUN(named_barriers);
  RUN(transaction_barrier);
  RUN(two_stages);
  RUN(wide_tiles);
  RUN(matrices);
  RUN(stack_pointers);
}
