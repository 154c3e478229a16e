__global__ void lanes(int wide) {
  register unsigned lane;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  const char narrowed[] = {wide};
  if (lane == 3)
    printf("%u %d\n", lane, narrowed[0]);
}

int launch() { lanes<<<1, 4>>>(2); }

int main() {
  launch();
  cudaDeviceSynchronize();
}
