struct Range {
  int first, last;
};
extern __device__ int offset;
extern __managed__ int results[4];
__device__ int twice(int x);
__global__ void fromOther(int *out);
int runOther();
template <class T> __global__ void fill(T *out, T value) { *out = value; }
inline int &calls() {
  static int count = 0;
  return count;
}
