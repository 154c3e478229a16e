// The data and the checksum that every side of a comparison uses, and the `cpu` suite's timing.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int Elements = 1 << 24;

inline void fill(float *A, float *B) {
  for (unsigned Index = 0; Index < Elements; ++Index) {
    A[Index] = static_cast<float>(Index * 2654435761U >> 8) / Elements;
    B[Index] = static_cast<float>(Index * 2246822519U >> 8) / Elements;
  }
}

inline double checksum(const float *Out) {
  double Sum = 0;
  for (int Index = 0; Index < Elements; ++Index)
    Sum += Out[Index] * (Index % 7 + 1.0);
  return Sum;
}

/// Prints the median time in seconds, then the checksum.
template <class Work> void measure(float *Out, int Repeats, Work Run) {
  std::fill_n(Out, Elements, 0.0F);
  Run();
  std::vector<double> Times(Repeats);
  for (double &Time : Times) {
    const auto Start = std::chrono::steady_clock::now();
    Run();
    Time = std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();
  }
  std::sort(Times.begin(), Times.end());
  std::printf("%g %.9g\n", Times[Repeats / 2], checksum(Out));
}
