// Checks a runtime call's status, and says nothing if it is right.
#include <cstdio>

inline void expect(const char *call, cudaError_t status, bool isRight) {
  if (!isRight)
    printf("unexpected %s from %s\n", cudaGetErrorName(status), call);
  cudaGetLastError();
}

#define EXPECT_THAT(condition, ...)                                                                \
  {                                                                                                \
    const cudaError_t status = __VA_ARGS__;                                                        \
    expect(#__VA_ARGS__, status, condition);                                                       \
  }
#define EXPECT(wanted, ...) EXPECT_THAT(status == cuda##wanted, __VA_ARGS__)
/// For an error whose code is not documented.
#define EXPECT_FAILURE(...) EXPECT_THAT(status != cudaSuccess, __VA_ARGS__)
