"""The kernels of the `cpu` suite: one text for CUDA and OpenCL, and a loop for OpenMP.

Each reads `a` and `b`, which hold numbers in [0, 1), and writes `out`.
"""

from collections.abc import Callable
from dataclasses import dataclass

CUDA_DIALECT = """
#define KERNEL(name) __global__ void name(const float *a, const float *b, float *out, int n)
#define SHARED __shared__
#define SYNC __syncthreads()
#define X (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define Y (int)(blockIdx.y * blockDim.y + threadIdx.y)
#define LX (int)threadIdx.x
#define LY (int)threadIdx.y
#define GROUP (int)blockIdx.x
#define COUNT(place) atomicAdd(place, 1)
#define RSQRT rsqrtf
"""

OPENCL_DIALECT = """
#define KERNEL(name) kernel void name(global const float *a, global const float *b, \\
                                      global float *out, int n)
#define SHARED local
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define X (int)get_global_id(0)
#define Y (int)get_global_id(1)
#define LX (int)get_local_id(0)
#define LY (int)get_local_id(1)
#define GROUP (int)get_group_id(0)
#define COUNT(place) atomic_inc(place)
#define RSQRT rsqrt
"""


@dataclass(frozen=True)
class Kernel:
    name: str
    sizes: tuple[int, int]
    block: tuple[int, int]
    # The number of threads in x and y for a size.
    threads: Callable[[int], tuple[int, int]]
    body: str
    loop: str

    def text(self, name: str = "") -> str:
        return f"KERNEL({name or self.name}) {{{self.body}}}"


def line(n: int) -> tuple[int, int]:
    return n, 1


def square(n: int) -> tuple[int, int]:
    return n, n


STENCIL = """if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    int i = y * n + x;
    out[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]); }"""

PULL = """float px = a[i], py = b[i], fx = 0, fy = 0;
  for (int j = 0; j < n; ++j) {
    float dx = a[j] - px, dy = b[j] - py, r = RSQRT(dx * dx + dy * dy + 0.01f);
    fx += dx * r * r * r; fy += dy * r * r * r; }
  out[i] = fx * fx + fy * fy;"""

ESCAPE = """float cr = 3.0f * x / n - 2, ci = 2.0f * y / n - 1, zr = 0, zi = 0;
  int steps = 0;
  for (; steps < 256 && zr * zr + zi * zi < 4; ++steps) {
    float next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci; zr = next; }
  out[y * n + x] = steps;"""

EACH = "for (int i = 0; i < n; ++i)"
EACH_CELL = "for (int y = 0; y < n; ++y) for (int x = 0; x < n; ++x)"
EACH_GROUP = "for (int g = 0; g < n / 256; ++g)"

KERNELS = [
    Kernel(
        "elementwise", (1 << 14, 1 << 24), (256, 1), line,
        "int i = X; if (i < n) out[i] = 2.5f * a[i] + b[i];",
        f"{EACH} out[i] = 2.5f * a[i] + b[i];",
    ),
    Kernel(
        "stencil", (128, 4096), (16, 16), square,
        f"int x = X, y = Y; {STENCIL}",
        f"{EACH_CELL} {STENCIL}",
    ),
    Kernel(
        "reduction", (1 << 14, 1 << 24), (256, 1), line,
        """SHARED float sums[256];
        sums[LX] = a[X]; SYNC;
        for (int reach = 128; reach > 0; reach /= 2) {
          if (LX < reach) sums[LX] += sums[LX + reach];
          SYNC; }
        if (LX == 0) out[GROUP] = sums[0];""",
        f"""{EACH_GROUP} {{ float sum = 0;
        for (int i = 0; i < 256; ++i) sum += a[256 * g + i];
        out[g] = sum; }}""",
    ),
    Kernel(
        "matrix_product", (64, 1024), (16, 16), square,
        """SHARED float left[16][16]; SHARED float right[16][16];
        float sum = 0;
        for (int tile = 0; tile < n; tile += 16) {
          left[LY][LX] = a[Y * n + tile + LX]; right[LY][LX] = b[(tile + LY) * n + X]; SYNC;
          for (int k = 0; k < 16; ++k) sum += left[LY][k] * right[k][LX];
          SYNC; }
        out[Y * n + X] = sum;""",
        """for (int y = 0; y < n; ++y) {
          for (int x = 0; x < n; ++x) out[y * n + x] = 0;
          for (int k = 0; k < n; ++k)
            for (int x = 0; x < n; ++x) out[y * n + x] += a[y * n + k] * b[k * n + x]; }""",
    ),
    Kernel(
        "histogram", (1 << 14, 1 << 24), (256, 1), lambda n: (n // 16, 1),
        """SHARED int bins[256];
        bins[LX] = 0; SYNC;
        for (int k = 0; k < 16; ++k) COUNT(&bins[(int)(256 * a[4096 * GROUP + 256 * k + LX])]);
        SYNC; out[X] = bins[LX];""",
        """for (int g = 0; g < n / 4096; ++g) { int bins[256] = {};
          for (int i = 0; i < 4096; ++i) ++bins[(int)(256 * a[4096 * g + i])];
          for (int i = 0; i < 256; ++i) out[256 * g + i] = bins[i]; }""",
    ),
    Kernel(
        "prefix_scan", (1 << 14, 1 << 24), (256, 1), line,
        """SHARED float sums[256];
        sums[LX] = a[X]; SYNC;
        for (int step = 1; step < 256; step *= 2) {
          float before = LX >= step ? sums[LX - step] : 0; SYNC;
          sums[LX] += before; SYNC; }
        out[X] = sums[LX];""",
        f"""{EACH_GROUP} {{ float sum = 0;
        for (int i = 0; i < 256; ++i) out[256 * g + i] = sum += a[256 * g + i]; }}""",
    ),
    Kernel("n_body", (512, 8192), (128, 1), line, f"int i = X; {PULL}", f"{EACH} {{ {PULL} }}"),
    Kernel(
        "mandelbrot", (64, 1024), (16, 16), square,
        f"int x = X, y = Y; {ESCAPE}",
        f"{EACH_CELL} {{ {ESCAPE} }}",
    ),
]  # fmt: skip
