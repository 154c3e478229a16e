"""The CPU device beside PoCL, with OpenMP loops for reference."""

import math
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy
import pyopencl as cl

from .kernels import CUDA_DIALECT, KERNELS, OPENCL_DIALECT, Kernel
from .measure import Ask, conversation, median_of, milliseconds, print_heading, print_row, seconds

HARNESS = f'#include "{Path(__file__).with_name("harness.h")}"'
ELEMENTS = 1 << 24
CASES = [(kernel, size) for kernel in KERNELS for size in kernel.sizes]

# A time in seconds, and the checksum of the result.
Result = tuple[float, float]


def repeats(kernel: Kernel, size: int) -> int:
    return 201 if size == kernel.sizes[0] else 9


def parse(line: str) -> Result:
    duration, checksum = map(float, line.split())
    return duration, checksum


def unseen(kernel: Kernel) -> tuple[str, str]:
    """A name and a text for the kernel that no cache has."""
    name = f"{kernel.name}{random.randrange(1 << 30)}"
    return name, kernel.text(name)


class Curepl:
    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        allocate = "for (float **p : {&a, &b, &out}) cudaMallocManaged(p, 4 * Elements);"
        kernels = "\n".join(kernel.text() for kernel in KERNELS)
        ask(f"{HARNESS}{CUDA_DIALECT}{kernels}\nfloat *a, *b, *out;\n{allocate}\nfill(a, b);\n0")

    @staticmethod
    def launch(name: str, kernel: Kernel, size: int) -> str:
        (width, height), (x, y) = kernel.threads(size), kernel.block
        return f"{name}<<<dim3({width // x}, {height // y}), dim3({x}, {y})>>>(a, b, out, {size});"

    def run(self, kernel: Kernel, size: int) -> Result:
        work = f"[] {{ {self.launch(kernel.name, kernel, size)} cudaDeviceSynchronize(); }}"
        return parse(self.ask(f"measure(out, {repeats(kernel, size)}, {work});"))

    def first_result(self, kernel: Kernel) -> float:
        name, text = unseen(kernel)
        launch = self.launch(name, kernel, kernel.sizes[0])
        return seconds(lambda: self.ask(f"{text}\n{launch}\nout[0]"))


class Pocl:
    def __init__(self) -> None:
        platform = next(each for each in cl.get_platforms() if "Portable" in each.name)
        self.context = cl.Context(platform.get_devices()[:1])
        self.queue = cl.CommandQueue(self.context)
        index = numpy.arange(ELEMENTS, dtype=numpy.uint32)
        data = [(index * numpy.uint32(f) >> 8) / ELEMENTS for f in (2654435761, 2246822519, 0)]
        flags = cl.mem_flags.COPY_HOST_PTR
        self.buffers = [cl.Buffer(self.context, flags, hostbuf=d.astype("f4")) for d in data]

    def build(self, name: str, text: str, size: int) -> Any:
        built = cl.Kernel(cl.Program(self.context, OPENCL_DIALECT + text).build(), name)
        built.set_args(*self.buffers, numpy.int32(size))
        return built

    def launch(self, built: Any, kernel: Kernel, size: int) -> None:
        cl.enqueue_nd_range_kernel(self.queue, built, kernel.threads(size), kernel.block).wait()

    def run(self, kernel: Kernel, size: int) -> Result:
        built = self.build(kernel.name, kernel.text(), size)
        out = numpy.zeros(ELEMENTS, "f4")
        cl.enqueue_copy(self.queue, self.buffers[2], out)
        count = repeats(kernel, size)
        duration = median_of(count, lambda: seconds(lambda: self.launch(built, kernel, size)))
        cl.enqueue_copy(self.queue, out, self.buffers[2])
        return duration, float((out * (numpy.arange(ELEMENTS) % 7 + 1.0)).sum())

    def first_result(self, kernel: Kernel) -> float:
        size = kernel.sizes[0]
        return seconds(lambda: self.launch(self.build(*unseen(kernel), size), kernel, size))


def run_openmp(folder: Path) -> list[Result]:
    calls = "".join(
        f"measure(out, {repeats(kernel, size)}, [=] {{ volatile int given = {size}; int n = given;"
        f"\n#pragma omp parallel for schedule(guided)\n{kernel.loop} }});\n"
        for kernel, size in CASES
    )
    (folder / "loops.cpp").write_text(
        f"{HARNESS}\n#include <cmath>\n#define RSQRT 1 / sqrtf\nint main() {{"
        "float *a = new float[3 * Elements], *b = a + Elements, *out = b + Elements;"
        f"fill(a, b);\n{calls}}}"
    )
    flags = ["-O3", "-march=native", "-fno-math-errno", "-fopenmp"]
    subprocess.run(["g++", *flags, folder / "loops.cpp", "-o", folder / "loops"], check=True)
    output = subprocess.check_output(folder / "loops", text=True)
    return [parse(line) for line in output.splitlines()]


def compare_run_times(ours: Curepl, pocl: Pocl, loops: list[Result]) -> None:
    print_heading("Kernel", "n", "curepl", "PoCL", "Speed-up", "OpenMP")
    ratios = []
    for (kernel, size), loop in zip(CASES, loops, strict=True):
        own, peer = ours.run(kernel, size), pocl.run(kernel, size)
        if not all(math.isclose(loop[1], other[1], rel_tol=1e-3) for other in (own, peer)):
            raise SystemExit(f"{kernel.name}: the results differ: {own}, {peer}, {loop}")
        ratios.append(peer[0] / own[0])
        times = [milliseconds(each[0]) for each in (own, peer, loop)]
        print_row(kernel.name, f"{size:,}", *times[:2], f"{ratios[-1]:.2f}x", times[2])
    print_row("geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.2f}x", "")


def compare_first_results(ours: Curepl, pocl: Pocl) -> None:
    print_heading("Definition to first result", "curepl", "PoCL", "Speed-up")
    ratios = []
    for kernel in KERNELS:
        own, peer = (
            statistics.median(side.first_result(kernel) for _ in range(5)) for side in (ours, pocl)
        )
        print_row(kernel.name, milliseconds(own), milliseconds(peer), f"{peer / own:.1f}x")
        ratios.append(peer / own)
    print_row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}x")


def run(curepl: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, conversation([curepl, "--device=cpu"]) as ask:
        os.environ.update(POCL_CACHE_DIR=scratch, PYOPENCL_NO_CACHE="1")
        ours, pocl = Curepl(ask), Pocl()
        compare_run_times(ours, pocl, run_openmp(Path(scratch)))
        compare_first_results(ours, pocl)
