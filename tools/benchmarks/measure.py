"""Timing, driving an interpreter over pipes, and tables."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Command = Sequence[str | Path]
Ask = Callable[[str], str]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_of(count: int, sample: Callable[[], float]) -> float:
    """The median of `count` samples, after one that warms up."""
    sample()
    return statistics.median(sample() for _ in range(count))


def expect(answer: str, wanted: object) -> None:
    """A time counts only if the answer was right."""
    if not answer.strip().endswith(str(wanted)):
        raise SystemExit(f"wanted {wanted}, got {answer!r}")


@contextmanager
def conversation(command: Command) -> Iterator[Ask]:
    """Yields a function that writes text to the command and returns its next line of output."""
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def ask(text: str) -> str:
            assert process.stdin and process.stdout
            process.stdin.write(text + "\n")
            process.stdin.flush()
            return str(process.stdout.readline())

        yield ask


def start_to_answer(command: Command, text: str, wanted: object) -> float:
    start = time.perf_counter()
    with conversation(command) as ask:
        expect(ask(text), wanted)
        return time.perf_counter() - start


def milliseconds(duration: float) -> str:
    return f"{duration * 1e3:.3g} ms" if duration < 1 else f"{duration * 1e3:,.0f} ms"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_comparison(work: str, ours: float, peer: str, theirs: float) -> None:
    print_row(work, milliseconds(ours), peer, milliseconds(theirs), f"{theirs / ours:.2f}x")
