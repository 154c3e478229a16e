#include <vector>

#include "shared.h"

#define SCALE 10
static int helper() { return SCALE; }
static __constant__ int own = 1;
static __global__ void mine(int *out) { *out = twice(offset) + own; }
const int early = runOther();

int main(int count, char **arguments) {
  const int changed = 20;
  cudaMemcpyToSymbol(offset, &changed, sizeof changed);
  mine<<<1, 1>>>(results);
  fromOther<<<1, 1>>>(results + 1);
  fill<<<1, 1>>>(results + 2, helper());
  cudaDeviceSynchronize();
  const std::vector<int> all(results, results + 4);
  printf("%d %d %d %d, %d %d, %s\n", all[0], all[1], all[2], all[3], early, ++calls(), arguments[1]);
  return count;
}
