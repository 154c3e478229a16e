// Times kernels of many kinds with CUDA events. For each it prints a line: its name, the seconds
// that a launch takes, the checksum of its result, and some of the values in it.
//   run_times LAUNCHES
#include <cstdlib>
#include <cuda_fp16.h>
#include <mma.h>

#include "../harness.h"

// Each kernel reads A and B, which hold numbers in [0, 1), and writes Out.
#define KERNEL(Name) __global__ void Name(const float *A, const float *B, float *Out, int N)

constexpr int Threads = 256, Warp = 32, Tile = 16;
constexpr unsigned AllLanes = ~0U;

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

KERNEL(saxpy) {
  if (const int Index = column(); Index < N)
    Out[Index] = 2.5F * A[Index] + B[Index];
}

KERNEL(float4_update) {
  float4 Four = reinterpret_cast<const float4 *>(A)[column()];
  Four.w += 1;
  reinterpret_cast<float4 *>(Out)[column()] = Four;
}

KERNEL(reduction) {
  __shared__ float Sums[Threads];
  float Sum = 0;
  for (int Index = column(); Index < N; Index += gridDim.x * blockDim.x)
    Sum += A[Index] * B[Index];
  Sums[threadIdx.x] = Sum;
  for (int Half = Threads / 2; Half > 0; Half /= 2) {
    __syncthreads();
    if (threadIdx.x < Half)
      Sums[threadIdx.x] += Sums[threadIdx.x + Half];
  }
  if (threadIdx.x == 0)
    Out[blockIdx.x] = Sums[0];
}

KERNEL(matrix_product) {
  __shared__ float Left[Tile][Tile], Right[Tile][Tile];
  float Sum = 0;
  for (int Start = 0; Start < N; Start += Tile) {
    Left[threadIdx.y][threadIdx.x] = A[row() * N + Start + threadIdx.x];
    Right[threadIdx.y][threadIdx.x] = B[(Start + threadIdx.y) * N + column()];
    __syncthreads();
    for (int Step = 0; Step < Tile; ++Step)
      Sum += Left[threadIdx.y][Step] * Right[Step][threadIdx.x];
    __syncthreads();
  }
  Out[row() * N + column()] = Sum;
}

KERNEL(stencil) {
  float Sum = 0;
  for (int Down = -2; Down <= 2; ++Down)
    for (int Across = -2; Across <= 2; ++Across) {
      const int Y = min(max(row() + Down, 0), N - 1), X = min(max(column() + Across, 0), N - 1);
      Sum += A[Y * N + X] * ((3 - abs(Down)) * (3 - abs(Across)));
    }
  Out[row() * N + column()] = Sum / 81;
}

KERNEL(transpose) {
  __shared__ float Square[Warp][Warp + 1];
  for (int Line = threadIdx.y; Line < Warp; Line += blockDim.y)
    Square[Line][threadIdx.x] = A[(blockIdx.y * Warp + Line) * N + column()];
  __syncthreads();
  for (int Line = threadIdx.y; Line < Warp; Line += blockDim.y)
    Out[(blockIdx.x * Warp + Line) * N + blockIdx.y * Warp + threadIdx.x] =
        Square[threadIdx.x][Line];
}

KERNEL(histogram) {
  __shared__ unsigned Bins[Threads];
  Bins[threadIdx.x] = 0;
  __syncthreads();
  for (int Index = column(); Index < N; Index += gridDim.x * blockDim.x)
    atomicAdd(&Bins[static_cast<int>(A[Index] * B[Index] * Threads)], 1U);
  __syncthreads();
  atomicAdd(&Out[threadIdx.x], static_cast<float>(Bins[threadIdx.x]));
}

KERNEL(n_body) {
  __shared__ float4 Others[Threads];
  const float4 *Bodies = reinterpret_cast<const float4 *>(A);
  const float4 Own = Bodies[column()];
  float3 Pull = {};
  for (int Start = 0; Start < N; Start += Threads) {
    Others[threadIdx.x] = Bodies[Start + threadIdx.x];
    __syncthreads();
    for (const float4 &Other : Others) {
      const float X = Other.x - Own.x, Y = Other.y - Own.y, Z = Other.z - Own.z;
      const float Nearness = rsqrtf(X * X + Y * Y + Z * Z + 0.01F);
      const float Strength = Other.w * Nearness * Nearness * Nearness;
      Pull = {Pull.x + X * Strength, Pull.y + Y * Strength, Pull.z + Z * Strength};
    }
    __syncthreads();
  }
  Out[column()] = norm3df(Pull.x, Pull.y, Pull.z);
}

__device__ float scanWarp(float Value) {
  for (int Distance = 1; Distance < Warp; Distance *= 2) {
    const float Before = __shfl_up_sync(AllLanes, Value, Distance);
    if (threadIdx.x % Warp >= Distance)
      Value += Before;
  }
  return Value;
}

KERNEL(prefix_scan) {
  __shared__ float Totals[Warp];
  const int Lane = threadIdx.x % Warp, Group = threadIdx.x / Warp;
  const float Sum = scanWarp(A[column()]);
  if (Lane == Warp - 1)
    Totals[Group] = Sum;
  __syncthreads();
  if (Group == 0)
    Totals[Lane] = scanWarp(Lane < Threads / Warp ? Totals[Lane] : 0);
  __syncthreads();
  Out[column()] = Group == 0 ? Sum : Sum + Totals[Group - 1];
}

KERNEL(transcendentals) {
  const float X = A[column()], Y = B[column()] + 1;
  Out[column()] = expf(-X) * sinf(Y) + logf(Y) * cosf(X) + powf(Y, X) + erff(X / Y) +
                  atan2f(X, Y) * tanhf(Y) + sqrtf(X + Y);
}

KERNEL(kepler_in_double) {
  const double Mean = 6.0 * A[column()], Eccentricity = 0.9 * B[column()];
  double Angle = 3;
  for (int Step = 0; Step < 8; ++Step)
    Angle -= (Angle - Eccentricity * sin(Angle) - Mean) / (1 - Eccentricity * cos(Angle));
  Out[column()] = sqrt(1 + Angle * Angle);
}

KERNEL(integer_hash) {
  unsigned long long State = __float_as_uint(A[column()]);
  unsigned Bits = 0;
  for (int Round = 0; Round < 16; ++Round) {
    State = (State ^ State >> 29) * 0x9E3779B97F4A7C15ULL + Round;
    Bits += __popcll(State) + static_cast<unsigned>(State >> 32) % (N - 3) % 7;
  }
  Out[column()] = Bits;
}

/// Each warp makes one tile of the product.
KERNEL(half_wmma) {
  namespace wmma = nvcuda::wmma;
  __shared__ __align__(32) __half Left[Tile * Tile], Right[Tile * Tile];
  wmma::fragment<wmma::matrix_a, Tile, Tile, Tile, __half, wmma::row_major> LeftPart;
  wmma::fragment<wmma::matrix_b, Tile, Tile, Tile, __half, wmma::row_major> RightPart;
  wmma::fragment<wmma::accumulator, Tile, Tile, Tile, float> Sum;
  wmma::fill_fragment(Sum, 0.0F);
  const int Top = blockIdx.y * Tile, Edge = blockIdx.x * Tile;
  for (int Start = 0; Start < N; Start += Tile) {
    for (int Index = threadIdx.x; Index < Tile * Tile; Index += Warp) {
      Left[Index] = __float2half(A[(Top + Index / Tile) * N + Start + Index % Tile]);
      Right[Index] = __float2half(B[(Start + Index / Tile) * N + Edge + Index % Tile]);
    }
    __syncwarp();
    wmma::load_matrix_sync(LeftPart, Left, Tile);
    wmma::load_matrix_sync(RightPart, Right, Tile);
    wmma::mma_sync(Sum, LeftPart, RightPart, Sum);
    __syncwarp();
  }
  wmma::store_matrix_sync(Out + Top * N + Edge, Sum, N, wmma::mem_row_major);
}

struct Case {
  const char *Name;
  void (*Kernel)(const float *, const float *, float *, int);
  dim3 Grid, Block;
  int N, Results;
};

#define CASE(Kernel, ...) {#Kernel, Kernel, __VA_ARGS__}
constexpr int Side = 4096, Order = 2048, Bodies = 1 << 16, Blocks = Elements / Threads;
const Case Cases[] = {
    CASE(saxpy, Blocks, Threads, Elements, Elements),
    CASE(float4_update, Blocks / 4, Threads, Elements, Elements),
    CASE(reduction, 1024, Threads, Elements, 1024),
    CASE(matrix_product, {Order / Tile, Order / Tile}, {Tile, Tile}, Order, Order *Order),
    CASE(stencil, {Side / Tile, Side / Tile}, {Tile, Tile}, Side, Elements),
    CASE(transpose, {Side / Warp, Side / Warp}, {Warp, 8}, Side, Elements),
    CASE(histogram, 1024, Threads, Elements, Threads),
    CASE(n_body, Bodies / Threads, Threads, Bodies, Bodies),
    CASE(prefix_scan, Blocks, Threads, Elements, Elements),
    CASE(transcendentals, Blocks, Threads, Elements, Elements),
    CASE(kepler_in_double, Blocks, Threads, Elements, Elements),
    CASE(integer_hash, Blocks, Threads, Elements, Elements),
    CASE(half_wmma, {Order / Tile, Order / Tile}, Warp, Order, Order *Order),
};

void check(cudaError_t Status) {
  if (Status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(Status));
    std::exit(1);
  }
}

/// The seconds that one launch takes, among `Launches` in a row.
double launch(const Case &Work, float *Data, int Launches) {
  cudaEvent_t Start, Stop;
  check(cudaEventCreate(&Start));
  check(cudaEventCreate(&Stop));
  check(cudaEventRecord(Start));
  for (int Count = 0; Count < Launches; ++Count)
    Work.Kernel<<<Work.Grid, Work.Block>>>(Data, Data + Elements, Data + 2 * Elements, Work.N);
  check(cudaGetLastError());
  check(cudaEventRecord(Stop));
  check(cudaEventSynchronize(Stop));
  float Milliseconds;
  check(cudaEventElapsedTime(&Milliseconds, Start, Stop));
  check(cudaEventDestroy(Start));
  check(cudaEventDestroy(Stop));
  return Milliseconds / 1e3 / Launches;
}

int main(int, char **Arguments) {
  constexpr size_t Bytes = Elements * sizeof(float);
  std::vector<float> Host(2 * Elements);
  fill(Host.data(), Host.data() + Elements);
  float *Data;
  check(cudaMalloc(&Data, 3 * Bytes));
  check(cudaMemcpy(Data, Host.data(), 2 * Bytes, cudaMemcpyHostToDevice));

  for (const Case &Work : Cases) {
    check(cudaMemset(Data + 2 * Elements, 0, Bytes));
    launch(Work, Data, 1);
    check(cudaMemcpy(Host.data(), Data + 2 * Elements, Bytes, cudaMemcpyDeviceToHost));
    const double Seconds = launch(Work, Data, std::atoi(Arguments[1]));
    std::printf("%s %g %.9g", Work.Name, Seconds, checksum(Host.data()));
    for (unsigned Sample = 0; Sample < 100; ++Sample)
      std::printf(" %.9g", Host[Sample * 2654435761U % Work.Results]);
    std::puts("");
  }
}
