"""From a kernel's text to its result, beside CuPy, nvcc and a precompiled program."""

import random
import subprocess
import tempfile
from pathlib import Path

from .measure import (
    Ask,
    conversation,
    expect,
    median_of,
    print_comparison,
    print_heading,
    seconds,
    start_to_answer,
)

SETUP = "int *data, result; cudaMalloc(&data, 256 * sizeof(int));"


class Kernel:
    """A small kernel with a name and a constant that no cache has seen."""

    def __init__(self) -> None:
        scale = random.randrange(1, 1 << 22)
        self.name = f"scale{scale}"
        self.answer = 255 * scale + 1
        self.text = (
            f'extern "C" __global__ void {self.name}(int *data, int n) {{'
            " int i = blockIdx.x * blockDim.x + threadIdx.x;"
            f" if (i < n) data[i] = i * {scale} + 1; }}"
        )
        self.use = (
            f"{self.name}<<<2, 128>>>(data, 256);\n"
            "cudaMemcpy(&result, data + 255, sizeof result, cudaMemcpyDeviceToHost);\n"
        )

    def session(self) -> str:
        return f"{self.text}\n{self.use}result"

    def compile(self, folder: Path) -> Path:
        source = folder / "main.cu"
        source.write_text(
            f"#include <cstdio>\n{self.text}\nint main() {{ {SETUP}\n{self.use}"
            'printf("%d\\n", result); fflush(stdout); }'
        )
        subprocess.run(["nvcc", "-arch=native", source, "-o", folder / "main"], check=True)
        return folder / "main"


def with_curepl(ask: Ask) -> float:
    kernel = Kernel()
    return seconds(lambda: expect(ask(kernel.session()), kernel.answer))


def with_cupy() -> float:
    import cupy

    kernel = Kernel()
    data = cupy.empty(256, dtype=cupy.int32)

    def work() -> None:
        cupy.RawKernel(kernel.text, kernel.name)((2,), (128,), (data, cupy.int32(256)))
        expect(str(int(data[255])), kernel.answer)

    return seconds(work)


def with_nvcc(folder: Path) -> float:
    kernel = Kernel()
    building = seconds(lambda: kernel.compile(folder))
    return building + start_to_answer([folder / "main"], "", kernel.answer)


def run(curepl: Path) -> None:
    command: list[str | Path] = [curepl, "--device=gpu"]
    print_heading("Work", "curepl", "Peer", "Peer's time", "Speed-up")

    def fresh_session() -> float:
        kernel = Kernel()
        return start_to_answer(command, f"{SETUP}\n{kernel.session()}", kernel.answer)

    with tempfile.TemporaryDirectory() as scratch:
        # First, while no process of ours keeps the GPU initialised.
        kernel = Kernel()
        program = kernel.compile(Path(scratch))
        compiled = median_of(7, lambda: start_to_answer([program], "", kernel.answer))
        work = "Start to first kernel result"
        print_comparison(work, median_of(7, fresh_session), "a precompiled program", compiled)

        with conversation(command) as ask:
            expect(ask(f"{SETUP}\n0"), 0)
            ours = median_of(40, lambda: with_curepl(ask))
        work = "Define a kernel, launch it, read the result"
        print_comparison(work, ours, "nvcc", median_of(3, lambda: with_nvcc(Path(scratch))))
        print_comparison(work, ours, "CuPy RawKernel", median_of(40, with_cupy))
