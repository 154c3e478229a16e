// Kernels of several lengths. Built by nvcc, it prints each one's time in seconds, from events.
#include <cstdio>

constexpr int Threads = 256;
float *Data;

__global__ void update(float *Values) {
  float &Own = Values[blockIdx.x * Threads + threadIdx.x];
  Own = Own / 2 + 1;
}

void prepare() { cudaMalloc(&Data, sizeof(float) << 28); }
void launch(int Bits) { update<<<(1 << Bits) / Threads, Threads>>>(Data); }

#ifndef __CUREPL__
int main(int Count, char **Arguments) {
  constexpr int Launches = 200;
  prepare();
  cudaEvent_t Start, Stop;
  cudaEventCreate(&Start);
  cudaEventCreate(&Stop);
  for (int Index = 1; Index < Count; ++Index) {
    // The first round warms up.
    for (int Round = 0; Round < 2; ++Round) {
      cudaEventRecord(Start);
      for (int Launch = 0; Launch < Launches; ++Launch)
        launch(atoi(Arguments[Index]));
      cudaEventRecord(Stop);
    }
    cudaEventSynchronize(Stop);
    float Milliseconds;
    cudaEventElapsedTime(&Milliseconds, Start, Stop);
    std::printf("%g\n", Milliseconds / 1e3 / Launches);
  }
  return cudaGetLastError();
}
#endif
