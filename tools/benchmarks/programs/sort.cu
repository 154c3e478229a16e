// Sorts with CUB's radix sort, and prints whether std::sort agrees. With WHOLE_DEVICE it calls
// cub::DeviceRadixSort, and otherwise a kernel of its own that uses cub::BlockRadixSort.
#include <algorithm>
#include <cub/cub.cuh>
#include <iostream>
#include <vector>

#ifdef WHOLE_DEVICE
constexpr int Count = 1 << 16;

void sortKeys(const double *Keys, double *Sorted) {
  void *Scratch = nullptr;
  size_t Bytes = 0;
  cub::DeviceRadixSort::SortKeys(Scratch, Bytes, Keys, Sorted, Count);
  cudaMalloc(&Scratch, Bytes);
  cub::DeviceRadixSort::SortKeys(Scratch, Bytes, Keys, Sorted, Count);
  cudaFree(Scratch);
}
#else
constexpr int Threads = 512, KeysPerThread = 8, Count = Threads * KeysPerThread;

__global__ void sortTile(const double *Keys, double *Sorted) {
  using Sorter = cub::BlockRadixSort<double, Threads, KeysPerThread>;
  __shared__ Sorter::TempStorage Scratch;
  double Mine[KeysPerThread];
  cub::LoadDirectBlocked(threadIdx.x, Keys, Mine);
  Sorter(Scratch).Sort(Mine);
  cub::StoreDirectBlocked(threadIdx.x, Sorted, Mine);
}

void sortKeys(const double *Keys, double *Sorted) { sortTile<<<1, Threads>>>(Keys, Sorted); }
#endif

int main() {
  std::vector<double> Keys(Count), Sorted(Count);
  for (unsigned Index = 0; Index < Count; ++Index)
    Keys[Index] = static_cast<int>(Index * 2654435761U) / 1e3;

  double *Buffer;
  cudaMalloc(&Buffer, 2 * Count * sizeof(double));
  cudaMemcpy(Buffer, Keys.data(), Count * sizeof(double), cudaMemcpyHostToDevice);
  sortKeys(Buffer, Buffer + Count);
  cudaMemcpy(Sorted.data(), Buffer + Count, Count * sizeof(double), cudaMemcpyDeviceToHost);

  std::sort(Keys.begin(), Keys.end());
  std::cout << (Keys == Sorted ? "sorted" : "wrong") << std::endl;
}
