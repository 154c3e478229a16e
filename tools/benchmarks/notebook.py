"""A cell's round trip through Jupyter's protocol, beside the same input through a pipe."""

import os
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from jupyter_client import BlockingKernelClient, manager

from .gpu import SETUP, Kernel
from .measure import (
    Ask,
    conversation,
    expect,
    median_of,
    milliseconds,
    print_heading,
    print_row,
    seconds,
)

SAMPLES = 101
PATIENCE = 60

# Each makes an input that no cache has seen, and the end of its one line of output.
Input = Callable[[], tuple[str, object]]


def expression() -> tuple[str, object]:
    number = random.randrange(1 << 20)
    return f"{number} * 3", number * 3


def printing() -> tuple[str, object]:
    number = random.randrange(1 << 20)
    return f'printf("%d\\n", {number});', number


def function() -> tuple[str, object]:
    number = random.randrange(1 << 20)
    return f"int add{number}(int x) {{ return x + {number}; }} add{number}(1)", number + 1


def launch() -> tuple[str, object]:
    kernel = Kernel()
    # On one line, which the pipe also compiles as one input.
    return kernel.session().replace("\n", " "), kernel.answer


INPUTS: dict[str, Input] = {
    "An expression": expression,
    "A `printf`": printing,
    "A function and its call": function,
    "A kernel and its launch": launch,
}


@contextmanager
def started_kernel(curepl: Path) -> Iterator[BlockingKernelClient]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["JUPYTER_DATA_DIR"] = folder
        subprocess.run([curepl, "--install-kernel"], check=True, capture_output=True)
        kernel, client = manager.start_new_kernel(kernel_name="curepl")
        try:
            yield client
        finally:
            client.stop_channels()
            kernel.shutdown_kernel()


def run_cell(client: BlockingKernelClient, code: str) -> str:
    """Returns the cell's output, once the kernel has replied and said that it is idle."""
    request = client.execute(code)
    output = ""
    while True:
        message = client.iopub_channel.get_msg(PATIENCE)
        if message["parent_header"].get("msg_id") != request:
            continue
        content = message["content"]
        if content.get("execution_state") == "idle":
            expect(client.shell_channel.get_msg(PATIENCE)["content"]["status"], "ok")
            return output
        output += content.get("text", "") + content.get("data", {}).get("text/plain", "")


def round_trip(ask: Ask, make: Input) -> float:
    text, wanted = make()
    return seconds(lambda: expect(ask(text), wanted))


def compare_cells(cell: Ask, pipe: Ask) -> None:
    print_heading("Input", "Cell", "Pipe", "More")
    for name, make in INPUTS.items():
        # In turns, so that a change in the machine's load falls on both.
        pairs = [(round_trip(cell, make), round_trip(pipe, make)) for _ in range(SAMPLES)]
        ours, piped = map(statistics.median, zip(*pairs, strict=True))
        print_row(name, *map(milliseconds, (ours, piped, ours - piped)))


def time_question(
    client: BlockingKernelClient, send: Callable[[str], Any], code: str, wanted: str
) -> float:
    def ask() -> None:
        send(code)
        reply = client.shell_channel.get_msg(PATIENCE)["content"]
        if wanted not in str(reply):
            raise SystemExit(f"wanted {wanted}, got {reply}")

    return median_of(21, partial(seconds, ask))


def time_questions(client: BlockingKernelClient) -> None:
    run_cell(client, "/// Its size.\nstruct Box { int length; } box;")
    print_heading("Request", "Time")
    for name, send, code, wanted in [
        ("Completing a global name", client.complete, "cudaDeviceSy", "cudaDeviceSynchronize"),
        ("Completing a member", client.complete, "box.le", "length"),
        ("Inspecting a runtime function", client.inspect, "cudaMalloc", "Allocate memory"),
        ("Inspecting a variable", client.inspect, "box", "Box box"),
    ]:
        print_row(name, milliseconds(time_question(client, send, code, wanted)))


def run(curepl: Path) -> None:
    with started_kernel(curepl) as client, conversation([curepl]) as pipe:
        cell = partial(run_cell, client)
        for ask in (cell, pipe):
            expect(ask(f"{SETUP} 1"), 1)
        compare_cells(cell, pipe)
        time_questions(client)
