"""CUB beside nvcc and NVRTC, and the run time of kernels beside nvcc's."""

import math
import os
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .measure import (
    Ask,
    Command,
    conversation,
    expect,
    median_of,
    milliseconds,
    print_comparison,
    print_heading,
    print_row,
    seconds,
)

PROGRAMS = Path(__file__).with_name("programs")
SORTS = {
    "cub::BlockRadixSort": [],
    "The same as C++17, nvcc's default": ["-std=c++17"],
    "cub::DeviceRadixSort": ["-DWHOLE_DEVICE"],
}
REDUCE_HEADER = "cub/block/block_reduce.cuh"
THREADS = 256

# For each kernel, the seconds that a launch takes and numbers that describe its result.
RunTimes = dict[str, tuple[float, list[float]]]


def build(source: Path, folder: Path, *flags: str) -> Path:
    program = folder / source.stem
    subprocess.run(["nvcc", "-arch=native", source, *flags, "-o", program], check=True)
    return program


def time_sort(command: Command, cache: str | Path) -> float:
    """From the start to the exit."""
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    return seconds(
        lambda: expect(subprocess.check_output(command, env=environment, text=True), "sorted")
    )


def compare_sort(curepl: Command, folder: Path, name: str, flags: list[str]) -> None:
    source = PROGRAMS / "sort.cu"
    command = [*curepl, *flags, source]
    caches = [tempfile.mkdtemp(dir=folder) for _ in range(2)]

    def with_nvcc() -> float:
        building = seconds(lambda: build(source, folder, *flags))
        return building + time_sort([folder / source.stem], folder)

    # A sample takes seconds, so there is no warming up: the better of two has found its files read.
    theirs = min(with_nvcc() for _ in caches)
    cold = min(time_sort(command, cache) for cache in caches)
    warm = min(time_sort(command, caches[0]) for _ in range(2))
    print_comparison(f"{name}, cold cache", cold, "nvcc, then a run", theirs)
    print_comparison(f"{name}, warm cache", warm, "nvcc, then a run", theirs)


def compare_sorts(curepl: Command, folder: Path) -> None:
    print_heading("Start to exit", "curepl", "Peer", "Peer's time", "Speed-up")
    for name, flags in SORTS.items():
        compare_sort(curepl, folder, name, flags)


class Reduction:
    """A kernel that uses cub::BlockReduce, with a name and a constant that no cache has seen."""

    def __init__(self) -> None:
        offset = random.randrange(1, 1 << 22)
        self.name = f"total{offset}"
        self.answer = sum(thread ^ offset for thread in range(THREADS))
        self.text = (
            f'extern "C" __global__ void {self.name}(int *data) {{'
            f" using Reduce = cub::BlockReduce<int, {THREADS}>;"
            " __shared__ Reduce::TempStorage scratch;"
            f" int total = Reduce(scratch).Sum(int(threadIdx.x ^ {offset}));"
            " if (threadIdx.x == 0) *data = total; }"
        )


def reduce_with_curepl(ask: Ask) -> float:
    kernel = Reduction()
    inputs = (
        f"{kernel.text}\n{kernel.name}<<<1, {THREADS}>>>(data);\n"
        "cudaMemcpy(&result, data, sizeof result, cudaMemcpyDeviceToHost);\nresult"
    )
    return seconds(lambda: expect(ask(inputs), kernel.answer))


def reduce_with_nvrtc(ask: Ask) -> float:
    kernel = Reduction()
    return seconds(lambda: expect(ask(f"{kernel.name} {kernel.text}"), kernel.answer))


def toolkit() -> Path:
    """The folder of nvcc's toolkit. The nvcc on the PATH may be a link or a script."""
    plan = subprocess.check_output(
        ["nvcc", "--dryrun", "-E", "any.cu"], stderr=subprocess.STDOUT, text=True
    )
    return Path(re.findall(r'INCLUDES="-I(.*?)"', plan)[0]).resolve().parent


def nvrtc_session(folder: Path) -> Command:
    root = toolkit()
    search = f"-Xlinker=--disable-new-dtags,-rpath,{root}/lib:{root}/lib64"
    program = build(PROGRAMS / "nvrtc_session.cu", folder, "-lnvrtc", search)
    # Its cache of results could never answer, and would only cost it time.
    options = ["--pch", f"--pch-dir={folder}", "--no-cache"]
    includes = [f"-I{root}/include", f"-I{root}/include/cccl"]
    return [program, REDUCE_HEADER, str(THREADS), *options, *includes]


def compare_block_reduce(curepl: Command, folder: Path) -> None:
    print_heading("Text to result", "curepl", "Peer", "Peer's time", "Speed-up")
    with conversation(curepl) as ask:
        setup = "int *data, result; cudaMalloc(&data, sizeof(int));"
        expect(ask(f"#include <{REDUCE_HEADER}>\n{setup}\n0"), 0)
        ours = median_of(20, lambda: reduce_with_curepl(ask))
    with conversation(nvrtc_session(folder)) as ask:
        theirs = median_of(10, lambda: reduce_with_nvrtc(ask))
    print_comparison("A kernel that uses cub::BlockReduce", ours, "NVRTC with --pch", theirs)


def run_times(command: Command) -> RunTimes:
    lines = map(str.split, subprocess.check_output([*command, "50"], text=True).splitlines())
    return {name: (float(time), list(map(float, values))) for name, time, *values in lines}


def agree(ours: list[float], theirs: list[float]) -> bool:
    pairs = zip(ours, theirs, strict=True)
    return any(theirs) and all(math.isclose(*pair, rel_tol=1e-3) for pair in pairs)


def compare_run_times(curepl: Command, folder: Path) -> None:
    source = PROGRAMS / "run_times.cu"
    program = build(source, folder, "-O3")
    # In turns, so that a drift in the GPU's clock falls on both.
    rounds = [(run_times([*curepl, source, "--"]), run_times([program])) for _ in range(3)]

    print_heading("Kernel", "curepl", "nvcc -O3", "Ratio of times")
    ratios = []
    for name in rounds[0][1]:
        for ours, theirs in rounds:
            if not agree(ours[name][1], theirs[name][1]):
                raise SystemExit(f"{name}: the results differ: {ours[name]}, {theirs[name]}")
        own, peer = (statistics.median(pair[side][name][0] for pair in rounds) for side in (0, 1))
        ratios.append(own / peer)
        print_row(name, milliseconds(own), milliseconds(peer), f"{own / peer:.3f}")
    print_row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.3f}")


def compare_time_command(curepl: Command, folder: Path) -> None:
    source = PROGRAMS / "event_times.cu"
    sizes = ["23", "25", "28"]
    events = subprocess.check_output([build(source, folder), *sizes], text=True).split()
    script = f".L {source}\nprepare();\n" + "".join(f".time launch({bits});\n" for bits in sizes)
    timed = re.findall(
        r"device: ([\d.]+) ([um])s", subprocess.check_output(curepl, input=script, text=True)
    )
    print_heading("Elements", "`.time`", "Events in a compiled program", "Ratio")
    for bits, (figure, unit), reference in zip(sizes, timed, map(float, events), strict=True):
        ours = float(figure) / (1e6 if unit == "u" else 1e3)
        print_row(
            f"2^{bits}", milliseconds(ours), milliseconds(reference), f"{ours / reference:.3f}"
        )


PARTS = {
    "sort": compare_sorts,
    "reduce": compare_block_reduce,
    "kernels": compare_run_times,
    "time": compare_time_command,
}


def run(curepl: Path, parts: Sequence[str] = ()) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts or PARTS:
            PARTS[part]([curepl, "--device=gpu"], Path(scratch))
