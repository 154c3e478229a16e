"""The everyday steps of a CUDA session that no peer has, and how their cost grows with its age."""

import itertools
import os
import pty
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .gpu import SETUP, Kernel
from .measure import (
    Ask,
    Command,
    conversation,
    expect,
    milliseconds,
    print_heading,
    print_row,
    seconds,
    start_to_answer,
)

NUMBERS = itertools.count(1)

# Makes an input from a number that no earlier input has had. The input prints that number.
Script = Callable[[int], str]


def simple_line(number: int) -> str:
    return f"int v{number} = {number}"


def median_time(ask: Ask, script: Script, count: int = 15) -> float:
    def sample(number: int) -> float:
        text = script(number)
        return seconds(lambda: expect(ask(text), number))

    return statistics.median(sample(next(NUMBERS)) for _ in range(count))


def kernel_time(ask: Ask, count: int = 15) -> float:
    def sample(kernel: Kernel) -> float:
        return seconds(lambda: expect(ask(kernel.session()), kernel.answer))

    return statistics.median(sample(Kernel()) for _ in range(count))


def megabytes_in_use() -> int:
    """The proportional set size of all processes under this one."""
    total = 0
    pending = [str(os.getpid())]
    while pending:
        for children in Path("/proc", pending.pop(), "task").glob("*/children"):
            for child in children.read_text().split():
                pending.append(child)
                rollup = Path("/proc", child, "smaps_rollup")
                # One that has ended has no memory to list.
                if "VmRSS" in Path("/proc", child, "status").read_text():
                    total += int(rollup.read_text().split("Pss:")[1].split()[0])
    return total // 1024


def time_steps(command: Command, folder: Path) -> None:
    def long_file(number: int) -> str:
        path = folder / f"file{number}.cpp"
        functions = (
            f"int f{number}_{n}(int x) {{\n  int y = x * {n};\n  return y + 1;\n}}\n\n"
            for n in range(1000)
        )
        path.write_text("".join(functions))
        return f".L {path}\nf{number}_1({number} - 1)"

    steps: dict[str, Script] = {
        "A host-only line": simple_line,
        "A failed input, and the next line": lambda n: f".2> /dev/null\nmissing;\n.2>\n{n}",
        "A new body for a function, and its call": lambda n: (
            f"int edited() {{ return {n}; }} edited()"
        ),
        "An input, `.undo`, and the next line": lambda n: f"int gone{n};\n.undo\n{n}",
        "Printing a vector of a million elements": lambda n: f".> /dev/null\nmillion\n.>\n{n}",
        "`.L` of a 5,000-line file, and a call": long_file,
    }
    with conversation(command) as ask:
        expect(ask(f"#include <vector>\n{SETUP} std::vector<int> million(1000000); 1"), 1)
        for name, script in steps.items():
            print_row(name, milliseconds(median_time(ask, script)))
        expect(ask("__global__ void nothing() {} 1"), 1)
        loop = median_time(
            ask, lambda n: f"for (int i = 0; i < 20000; ++i) nothing<<<1, 1>>>(); {n}", 5
        )
        print_row("A launch in a loop", milliseconds(loop / 20000))


def time_thrust(command: Command) -> None:
    def new_type(number: int) -> str:
        return (
            f"struct T{number} {{ int n; }}; "
            f"int(thrust::device_vector<T{number}>(9, T{number}{{{number}}}).size()) - 9 + {number}"
        )

    with conversation(command) as ask:
        expect(ask("#include <thrust/device_vector.h>\nthrust::device_vector<int> v(9); 1"), 1)
        print_row("A line after Thrust is loaded", milliseconds(median_time(ask, simple_line)))
        print_row("A Thrust vector of a new type", milliseconds(median_time(ask, new_type, 5)))


def time_prompt(command: Command) -> None:
    terminal, other_end = pty.openpty()
    environment = {**os.environ, "CUREPL_HISTORY": "", "TERM": "xterm"}
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)

    def until_prompt() -> str:
        shown = b""
        while not shown.endswith(b"]$ "):
            shown += os.read(terminal, 4096)
        return shown.decode().removesuffix("[curepl]$ ")

    def ask(line: str) -> str:
        os.write(terminal, line.encode() + b"\n")
        return until_prompt()

    with subprocess.Popen(command, env=environment, **streams):
        until_prompt()
        print_row("A host-only line at a terminal", milliseconds(median_time(ask, simple_line, 51)))
        os.write(terminal, b".q\n")


def time_ageing(command: Command) -> None:
    print_heading("Inputs so far", "A line", "A failed input", "Memory", "`.restart`")
    with conversation(command) as ask:
        done = 0
        for age in (100, 1000, 10_000):
            median_time(ask, simple_line, age - done - 50)
            done = age
            line = median_time(ask, simple_line, 50)
            failed = median_time(ask, lambda n: f".2> /dev/null\nmissing;\n.2>\n{n}", 9)
            memory = f"{megabytes_in_use()} MB"
            restart = median_time(ask, lambda n: f".restart\n{n}", 1)
            print_row(
                f"{age:,}", milliseconds(line), milliseconds(failed), memory, milliseconds(restart)
            )
    print_heading("Kernels so far", "Define, launch, read")
    with conversation(command) as ask:
        expect(ask(f"{SETUP} 1"), 1)
        print_row(0, milliseconds(kernel_time(ask)))
        kernel_time(ask, 985)
        print_row("1,000", milliseconds(kernel_time(ask)))


def run(curepl: Path) -> None:
    command: Command = [curepl]
    print_heading("Step", "Time")
    with tempfile.TemporaryDirectory() as folder:
        cold = start_to_answer(["env", f"XDG_CACHE_HOME={folder}", *command], "1", 1)
        print_row("The very first start, with an empty cache", milliseconds(cold))
        time_steps(command, Path(folder))
    time_prompt(command)
    time_thrust(command)
    time_ageing(command)
