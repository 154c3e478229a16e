// Kernels with one bug each. The program runs the one that its argument names, or all of them.
//
// A comment `bug: NAME TOOL` marks each faulty line, with the compute-sanitizer tool for that kind
// of bug. The CHECK lines are for planted.test.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstring>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

template <class T = int> T *allocate(size_t count) {
  T *memory;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

// Global memory

// CHECK: error: out-of-bounds write of global memory in kernel 'past_end(int*, int)'{{$}}
// CHECK-NEXT: write of 4 bytes at {{.*}}planted.cu:[[#@LINE+5]] by thread (36,0,0) of block (1,0,0)
// CHECK-NEXT: at byte 400 of a device allocation (400 bytes)
__global__ void past_end(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n)
    out[i] = i; // bug: past_end memcheck
}

// CHECK-NEXT: error: out-of-bounds read of global memory in kernel 'before_start(
// CHECK-NEXT: planted.cu:[[#@LINE+4]] by thread (0,0,0)
// CHECK-NEXT: at byte -4 of a device allocation (512 bytes)
__global__ void before_start(int *out, const int *in) {
  int i = threadIdx.x;
  out[i] = in[i] - in[i - 1]; // bug: before_start memcheck
}

// CHECK-NEXT: error: out-of-bounds write of global memory in kernel 'swapped_axes({{.*}} (96 times)
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (8,0,0)
// CHECK-NEXT: at byte 1024 of a device allocation (1024 bytes)
__global__ void swapped_axes(int *out, int width) {
  out[threadIdx.x * width + threadIdx.y] = 1; // bug: swapped_axes memcheck
}

// CHECK-NEXT: error: out-of-bounds read of global memory in kernel 'vector_tail(
// CHECK-NEXT: read of 16 bytes at {{.*}}planted.cu:[[#@LINE+3]] by thread (7,0,0)
// CHECK-NEXT: at byte 112 of a managed allocation (120 bytes)
__global__ void vector_tail(float *out, const float4 *in) {
  float4 four = in[threadIdx.x]; // bug: vector_tail memcheck
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}

// CHECK-NEXT: error: out-of-bounds write of global memory in kernel 'pinned_overrun(
// CHECK-NEXT: write of 1 byte at {{.*}}planted.cu:[[#@LINE+3]] by thread (0,0,0)
// CHECK-NEXT: at byte 10 of a pinned allocation (10 bytes)
__global__ void pinned_overrun(char *text, int length) {
  text[length] = 0; // bug: pinned_overrun memcheck
}

// CHECK-NEXT: error: out-of-bounds atomic update of global memory in kernel 'atomic_overrun(
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (16,0,0)
// CHECK-NEXT: at byte 64 of a device allocation (64 bytes)
__global__ void atomic_overrun(int *bins) {
  atomicAdd(&bins[threadIdx.x % 17], 1); // bug: atomic_overrun memcheck
}

__device__ int totals[8];
// CHECK-NEXT: error: out-of-bounds write of global memory in kernel 'variable_overrun(
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (8,0,0)
// CHECK-NEXT: at byte 32 of variable 'totals' (32 bytes)
__global__ void variable_overrun() {
  totals[threadIdx.x] = 1; // bug: variable_overrun memcheck
}

__constant__ int weights[3] = {1, 2, 1};
// CHECK-NEXT: error: out-of-bounds read of global memory in kernel 'constant_overrun(
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (3,0,0)
// CHECK-NEXT: at byte 12 of variable 'weights' (12 bytes)
__global__ void constant_overrun(int *out) {
  out[threadIdx.x] = weights[threadIdx.x]; // bug: constant_overrun memcheck
}

// CHECK-NEXT: error: out-of-bounds write of global memory in kernel 'heap_overrun(
// CHECK-NEXT: planted.cu:[[#@LINE+4]] by thread (0,0,0)
// CHECK-NEXT: at byte 20 of an allocation from the device heap (20 bytes)
__global__ void heap_overrun(int **out, int n) {
  int *list = *out = (int *)malloc(n * sizeof(int));
  list[n] = 1; // bug: heap_overrun memcheck
}

// CHECK-NEXT: error: out-of-bounds write of global memory in kernel 'null_pointer({{.*}} (32 times)
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (0,0,0)
// CHECK-NEXT: at address 0x0, which is in no allocation
__global__ void null_pointer(int *out) {
  out[threadIdx.x] = 1; // bug: null_pointer memcheck
}

// CHECK-NEXT: error: misaligned write of global memory in kernel 'misaligned(
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (0,0,0)
// CHECK-NEXT: at byte 4 of a device allocation
__global__ void misaligned(int *out) {
  *(double *)(out + 1) = 0.1; // bug: misaligned memcheck
}

// CHECK-NEXT: error: use-after-free read of global memory in kernel 'freed(
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (0,0,0)
// CHECK-NEXT: at byte 0 of a device allocation (128 bytes) that was freed
__global__ void freed(int *out, const int *in) {
  out[threadIdx.x] = in[threadIdx.x]; // bug: freed memcheck
}

// CHECK-NEXT: error: use-after-free write of global memory in kernel 'freed_to_pool(
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (0,0,0)
// CHECK-NEXT: that was freed
__global__ void freed_to_pool(int *out) {
  out[threadIdx.x] = 2; // bug: freed_to_pool memcheck
}

__global__ void make_and_free(int **slot) {
  *slot = (int *)malloc(64);
  free(*slot);
}
// CHECK-NEXT: error: use-after-free write of global memory in kernel 'freed_in_kernel(
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (0,0,0)
// CHECK-NEXT: at byte 8 of an allocation from the device heap (64 bytes) that was freed
__global__ void freed_in_kernel(int **slot) {
  (*slot)[2] = 3; // bug: freed_in_kernel memcheck
}

// Bounds of shared memory

// CHECK-NEXT: error: out-of-bounds read of shared memory in kernel 'shared_overrun(
// CHECK-NEXT: planted.cu:[[#@LINE+6]] by thread (63,0,0)
// CHECK-NEXT: at byte 256 of shared variable 'row' (256 bytes)
__global__ void shared_overrun(int *out) {
  __shared__ int row[64];
  row[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = row[threadIdx.x + 1]; // bug: shared_overrun memcheck
}

// CHECK-NEXT: error: out-of-bounds write of shared memory in kernel 'into_neighbour(
// CHECK-NEXT: planted.cu:[[#@LINE+4]] by thread (32,0,0)
// CHECK-NEXT: at byte 128 of shared variable 'keys' (128 bytes)
__global__ void into_neighbour(int *out) {
  __shared__ int keys[32], values[64];
  keys[threadIdx.x] = out[threadIdx.x]; // bug: into_neighbour memcheck
  __syncthreads();
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = keys[threadIdx.x / 2] + values[63 - threadIdx.x];
}

// CHECK-NEXT: error: out-of-bounds write of shared memory in kernel 'dynamic_too_small({{.*}} (48 times)
// CHECK-NEXT: planted.cu:[[#@LINE+4]] by thread (16,0,0)
// CHECK-NEXT: at byte 64 of dynamic shared memory (64 bytes)
__global__ void dynamic_too_small(int *out) {
  extern __shared__ int buffer[];
  buffer[threadIdx.x] = threadIdx.x; // bug: dynamic_too_small memcheck
  __syncthreads();
  out[threadIdx.x] = buffer[0];
}

// CHECK-NEXT: error: out-of-bounds read of shared memory in kernel 'through_pointer(
// CHECK-NEXT: planted.cu:[[#@LINE+3]] by thread (0,0,0)
// CHECK-NEXT: at byte -4 of shared variable 'line' (128 bytes)
__device__ __noinline__ int element_at(const int *list, int index) {
  return list[index]; // bug: through_pointer memcheck
}
__global__ void through_pointer(int *out) {
  __shared__ int line[32];
  line[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = element_at(line, (int)threadIdx.x - 1) + element_at(out, 40);
}

// Unset shared memory, which compute-sanitizer does not cover

// CHECK-NEXT: error: read of unset shared memory in kernel 'unset_halo(
// CHECK-NEXT: planted.cu:[[#@LINE+6]] by thread (31,0,0)
// CHECK-NEXT: at byte 128 of shared variable 'tile' (132 bytes)
__global__ void unset_halo(int *out) {
  __shared__ int tile[33];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x + 1]; // bug: unset_halo none
}

// CHECK-NEXT: error: read of unset shared memory in kernel 'unset_bins(
// CHECK-NEXT: atomic update of 4 bytes at {{.*}}planted.cu:[[#@LINE+4]] by thread (0,0,0)
// CHECK-NEXT: at byte 0 of shared variable 'bins'
__global__ void unset_bins(int *out) {
  __shared__ int bins[8];
  atomicAdd(&bins[threadIdx.x % 8], 1); // bug: unset_bins none
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x % 8];
}

// CHECK-NEXT: error: read of unset shared memory in kernel 'unset_tail(
// CHECK-NEXT: planted.cu:[[#@LINE+10]] by thread (18,0,0)
// CHECK-NEXT: at byte 200 of shared variable 'sums'
// CHECK-NEXT: the value is used at {{.*}}planted.cu:[[#@LINE+11]]
__global__ void unset_tail(int *out, int n) {
  __shared__ int sums[64];
  if (threadIdx.x < n)
    sums[threadIdx.x] = out[threadIdx.x];
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride)
      sums[threadIdx.x] += sums[threadIdx.x + stride]; // bug: unset_tail none
  }
  if (threadIdx.x == 0)
    *out = sums[0];
}

// CHECK-NEXT: error: read of unset shared memory in kernel 'unset_shuffled(
// CHECK-NEXT: planted.cu:[[#@LINE+8]] by thread (4,0,0)
// CHECK-NEXT: at byte 16 of shared variable 'partial'
// CHECK-NEXT: the value is used at
__global__ void unset_shuffled(int *out) {
  __shared__ int partial[32];
  if (threadIdx.x % 32 == 0)
    partial[threadIdx.x / 32] = out[threadIdx.x];
  __syncthreads();
  int sum = partial[threadIdx.x % 32]; // bug: unset_shuffled none
  for (int offset = 16; offset > 0; offset /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x == 0)
    *out = sum;
}

// Races

// CHECK-NEXT: error: race on shared memory in kernel 'no_barrier(
// CHECK-DAG: write at {{.*}}planted.cu:[[#@LINE+5]] by thread (63,0,0) of block (0,0,0)
// CHECK-DAG: read at {{.*}}planted.cu:[[#@LINE+5]] by thread (0,0,0) of block (0,0,0)
// CHECK: at byte 252 of shared variable 'items'
__global__ void no_barrier(int *out) {
  __shared__ int items[64];
  items[threadIdx.x] = out[threadIdx.x];      // bug: no_barrier racecheck
  out[threadIdx.x] = items[63 - threadIdx.x]; // bug: no_barrier racecheck
}

// CHECK-NEXT: error: race on shared memory in kernel 'reused_tile(
// CHECK-DAG: write at {{.*}}planted.cu:[[#@LINE+7]]
// CHECK-DAG: read at {{.*}}planted.cu:[[#@LINE+8]]
// CHECK: of shared variable 'tile'
__global__ void reused_tile(int *out, int rounds) {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.x] = round + threadIdx.x; // bug: reused_tile racecheck
    __syncthreads();
    sum += tile[threadIdx.x ^ 32]; // bug: reused_tile racecheck
  }
  out[threadIdx.x] = sum;
}

// CHECK-NEXT: error: race on shared memory in kernel 'lost_update(
// CHECK-NEXT: planted.cu:[[#@LINE+8]]
// CHECK-NEXT: planted.cu:[[#@LINE+7]]
// CHECK-NEXT: of shared variable 'count'
__global__ void lost_update(int *out) {
  __shared__ int count;
  if (threadIdx.x == 0)
    count = 0;
  __syncthreads();
  count += 1; // bug: lost_update racecheck
  __syncthreads();
  *out = count;
}

// CHECK-NEXT: error: race on shared memory in kernel 'two_writers(
// CHECK-NEXT: write at {{.*}}planted.cu:[[#@LINE+5]] by thread (0,0,0)
// CHECK-NEXT: write at {{.*}}planted.cu:[[#@LINE+4]] by thread (32,0,0)
// CHECK-NEXT: at byte 0 of shared variable 'owners'
__global__ void two_writers(int *out) {
  __shared__ int owners[32];
  owners[threadIdx.x % 32] = threadIdx.x; // bug: two_writers racecheck
  __syncthreads();
  out[threadIdx.x] = owners[threadIdx.x / 2];
}

// CHECK-NEXT: error: race on shared memory in kernel 'lockstep(
// CHECK-NEXT: write at {{.*}}planted.cu:[[#@LINE+5]] by thread (1,0,0)
// CHECK-NEXT: read at {{.*}}planted.cu:[[#@LINE+5]] by thread (0,0,0)
// CHECK-NEXT: of shared variable 'lanes'
__global__ void lockstep(int *out) {
  __shared__ volatile int lanes[32];
  lanes[threadIdx.x] = threadIdx.x;          // bug: lockstep racecheck
  out[threadIdx.x] = lanes[threadIdx.x ^ 1]; // bug: lockstep racecheck
}

// CHECK-NEXT: error: race on shared memory in kernel 'narrow_sync(
// CHECK-NEXT: write at {{.*}}planted.cu:[[#@LINE+5]] by thread (16,0,0)
// CHECK-NEXT: read at {{.*}}planted.cu:[[#@LINE+6]] by thread (0,0,0)
// CHECK-NEXT: of shared variable 'halves'
__global__ void narrow_sync(int *out) {
  __shared__ int halves[32];
  halves[threadIdx.x] = threadIdx.x; // bug: narrow_sync racecheck
  cg::tiled_partition<16>(cg::this_thread_block()).sync();
  out[threadIdx.x] = halves[threadIdx.x ^ 16]; // bug: narrow_sync racecheck
}

// CHECK-NEXT: error: race on shared memory in kernel 'early_total(
// CHECK-DAG: atomic update at {{.*}}planted.cu:[[#@LINE+8]]
// CHECK-DAG: read at {{.*}}planted.cu:[[#@LINE+9]] by thread (0,0,0)
// CHECK: of shared variable 'total'
__global__ void early_total(int *out) {
  __shared__ int total;
  if (threadIdx.x == 0)
    total = 0;
  __syncthreads();
  atomicAdd(&total, out[threadIdx.x] + 1); // bug: early_total racecheck
  if (threadIdx.x == 0)
    out[64] = total; // bug: early_total racecheck
}

// CHECK-NEXT: error: race on shared memory in kernel 'copy_not_awaited(
// CHECK-NEXT: asynchronous write at {{.*}}planted.cu:[[#@LINE+5]] by thread (0,0,0)
// CHECK-NEXT: read at {{.*}}planted.cu:[[#@LINE+7]] by thread (0,0,0)
// CHECK-NEXT: of shared variable 'staged'
__global__ void copy_not_awaited(int *out, const int *in) {
  __shared__ int staged[32];
  __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_commit();
  __syncthreads();
  out[threadIdx.x] = staged[threadIdx.x]; // bug: copy_not_awaited racecheck
  __pipeline_wait_prior(0);
}

// Barriers and masks

// CHECK-NEXT: error: divergent barrier in kernel 'skipped_barrier(
// CHECK-NEXT: reached at {{.*}}planted.cu:[[#@LINE+4]] by thread (0,0,0)
// CHECK-NEXT: skipped at {{.*}}planted.cu:[[#@LINE+3]] by thread (16,0,0)
__global__ void skipped_barrier(int *out) {
  if (threadIdx.x < 16)
    __syncthreads(); // bug: skipped_barrier synccheck
  out[threadIdx.x] = 1;
}

// CHECK-NEXT: error: divergent barrier in kernel 'two_barriers(
// CHECK-NEXT: reached at {{.*}}planted.cu:[[#@LINE+8]] by thread (0,0,0)
// CHECK-NEXT: another is reached at {{.*}}planted.cu:[[#@LINE+4]] by thread (1,0,0)
__global__ void two_barriers(int *out) {
  if (threadIdx.x % 2) {
    out[threadIdx.x] = 1;
    __syncthreads(); // bug: two_barriers synccheck
    out[64] = 1;
  } else {
    __syncthreads(); // bug: two_barriers synccheck
    atomicAdd(&out[65], 2);
  }
}

// CHECK-NEXT: error: divergent barrier in kernel 'uneven_loop(
// CHECK-NEXT: reached at {{.*}}planted.cu:[[#@LINE+6]] by thread (0,0,0)
// CHECK-NEXT: skipped at {{.*}} by thread (36,0,0)
__global__ void uneven_loop(int *out, int n) {
  int sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    sum += out[i];
    __syncthreads(); // bug: uneven_loop synccheck
  }
  out[threadIdx.x] = sum;
}

// CHECK-NEXT: error: wrong mask for a warp operation in kernel 'not_in_mask(
// CHECK-NEXT: reached at {{.*}}planted.cu:[[#@LINE+3]] by thread (16,0,0)
// CHECK-NEXT: its mask 0x0000ffff leaves out its own lane, 16
__global__ void not_in_mask(int *out) {
  out[threadIdx.x] = __shfl_sync(0xffff, out[threadIdx.x], 0); // bug: not_in_mask synccheck
}

// CHECK-NEXT: error: wrong mask for a warp operation in kernel 'mask_too_wide(
// CHECK-NEXT: reached at {{.*}}planted.cu:[[#@LINE+5]] by thread (0,0,0)
// CHECK-NEXT: its mask 0xffffffff names lanes 0xffffff00, which go on without it
__global__ void mask_too_wide(int *out) {
  int value = 0;
  if (threadIdx.x < 8)
    value = __shfl_xor_sync(0xffffffff, out[threadIdx.x], 1); // bug: mask_too_wide synccheck
  out[threadIdx.x] = value;
}
// CHECK-NOT: error

void run_vector_tail() {
  float *in;
  cudaMallocManaged(&in, 30 * sizeof(float));
  vector_tail<<<1, 8>>>(allocate<float>(8), (float4 *)in);
}

void run_pinned_overrun() {
  char *text;
  cudaMallocHost(&text, 10);
  pinned_overrun<<<1, 1>>>(text, 10);
}

void run_freed() {
  int *in = allocate(32);
  int *out = allocate(32);
  cudaFree(in);
  freed<<<1, 32>>>(out, in);
}

void run_freed_to_pool() {
  int *out;
  cudaMallocAsync(&out, 32 * sizeof(int), 0);
  cudaFreeAsync(out, 0);
  cudaDeviceSynchronize();
  freed_to_pool<<<1, 32>>>(out);
}

void run_freed_in_kernel() {
  int **slot = allocate<int *>(1);
  make_and_free<<<1, 1>>>(slot);
  freed_in_kernel<<<1, 1>>>(slot);
}

struct Bug {
  const char *name;
  void (*run)();
};

const Bug bugs[] = {
    {"past_end", [] { past_end<<<2, 64>>>(allocate(100), 100); }},
    {"before_start", [] { before_start<<<1, 128>>>(allocate(128), allocate(128)); }},
    {"swapped_axes", [] { swapped_axes<<<1, dim3(20, 8)>>>(allocate(256), 32); }},
    {"vector_tail", run_vector_tail},
    {"pinned_overrun", run_pinned_overrun},
    {"atomic_overrun", [] { atomic_overrun<<<1, 32>>>(allocate(16)); }},
    {"variable_overrun", [] { variable_overrun<<<1, 9>>>(); }},
    {"constant_overrun", [] { constant_overrun<<<1, 4>>>(allocate(4)); }},
    {"heap_overrun", [] { heap_overrun<<<1, 1>>>(allocate<int *>(1), 5); }},
    {"null_pointer", [] { null_pointer<<<1, 32>>>(nullptr); }},
    {"misaligned", [] { misaligned<<<1, 1>>>(allocate(4)); }},
    {"freed", run_freed},
    {"freed_to_pool", run_freed_to_pool},
    {"freed_in_kernel", run_freed_in_kernel},
    {"shared_overrun", [] { shared_overrun<<<1, 64>>>(allocate(64)); }},
    {"into_neighbour", [] { into_neighbour<<<1, 64>>>(allocate(64)); }},
    {"dynamic_too_small", [] { dynamic_too_small<<<1, 64, 64>>>(allocate(64)); }},
    {"through_pointer", [] { through_pointer<<<1, 32>>>(allocate(64)); }},
    {"unset_halo", [] { unset_halo<<<1, 32>>>(allocate(32)); }},
    {"unset_bins", [] { unset_bins<<<1, 64>>>(allocate(64)); }},
    {"unset_tail", [] { unset_tail<<<1, 64>>>(allocate(64), 50); }},
    {"unset_shuffled", [] { unset_shuffled<<<1, 128>>>(allocate(128)); }},
    {"no_barrier", [] { no_barrier<<<4, 64>>>(allocate(64)); }},
    {"reused_tile", [] { reused_tile<<<1, 64>>>(allocate(64), 3); }},
    {"lost_update", [] { lost_update<<<1, 64>>>(allocate(1)); }},
    {"two_writers", [] { two_writers<<<1, 64>>>(allocate(64)); }},
    {"lockstep", [] { lockstep<<<1, 32>>>(allocate(32)); }},
    {"narrow_sync", [] { narrow_sync<<<1, 32>>>(allocate(32)); }},
    {"early_total", [] { early_total<<<1, 64>>>(allocate(65)); }},
    {"copy_not_awaited", [] { copy_not_awaited<<<1, 32>>>(allocate(32), allocate(32)); }},
    {"skipped_barrier", [] { skipped_barrier<<<1, 64>>>(allocate(64)); }},
    {"two_barriers", [] { two_barriers<<<1, 64>>>(allocate(66)); }},
    {"uneven_loop", [] { uneven_loop<<<1, 64>>>(allocate(100), 100); }},
    {"not_in_mask", [] { not_in_mask<<<1, 32>>>(allocate(32)); }},
    {"mask_too_wide", [] { mask_too_wide<<<1, 32>>>(allocate(32)); }},
};

int main(int argc, char **argv) {
  int count = 0;
  for (const Bug &bug : bugs)
    if (argc < 2 || !strcmp(argv[1], "all") || !strcmp(argv[1], bug.name)) {
      bug.run();
      printf("%s: %s\n", bug.name, cudaGetErrorName(cudaDeviceSynchronize()));
      ++count;
    }
  return count > 0 ? 0 : 2;
}
