"""Plain C++ beside Cling, clang-repl and clang++."""

import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .measure import (
    Command,
    expect,
    milliseconds,
    print_comparison,
    print_heading,
    print_row,
    seconds,
)

PEERS: dict[str, Command] = {"Cling": ["cling", "--nologo"], "clang-repl": ["clang-repl"]}
ROUNDS = 9
LINES = 600

# A script, and what its output ends with.
STARTS = {
    "Start, print a value": ("6 * 7", 42),
    "Start, include `<vector>`, use it": (
        "#include <vector>\nstd::vector<int> v{1, 2, 3};\nv.push_back(4);\nv[3] + v[0] * 4",
        8,
    ),
    "Start, include `<iostream>`, use it": (
        '#include <iostream>\nstd::cout << "six times seven is " << 42 << std::endl;',
        42,
    ),
}

HEADERS = "".join(
    f"#include <{name}>\n" for name in ("algorithm", "chrono", "cstdio", "unordered_map", "vector")
)
# Statements that prepare, statements that are timed, and a result.
HOT_CODE = {
    "Sorting 10 million ints": (
        "std::vector<unsigned> v(10000000);\n"
        "for (unsigned i = 0; i < v.size(); ++i) v[i] = i * 2654435761u ^ i >> 7;",
        "std::sort(v.begin(), v.end());",
        "v[1234567]",
    ),
    "A loop over global variables": (
        "std::vector<unsigned> v(4096, 3);\nunsigned sum = 0;",
        "for (int r = 0; r < 200000; ++r) for (int i = 0; i < 4096; ++i) sum += v[i] ^ r;",
        "sum",
    ),
    "Filling a hash map": (
        "std::unordered_map<unsigned, unsigned> m;",
        "for (unsigned i = 0; i < 20000000; ++i) m[i * 2654435761u % 50021] += i;",
        "m[7]",
    ),
}


def output_of(command: Command, script: str) -> str:
    run = subprocess.run(command, input=script + "\n", capture_output=True, text=True, check=True)
    return run.stdout


def time_script(command: Command, script: str, wanted: object) -> float:
    def run_it() -> None:
        # clang-repl's prompts come before and after its values.
        if not re.search(rf"\b{wanted}\n", output := output_of(command, script)):
            raise SystemExit(f"wanted {wanted} from {command[0]}, got {output[-200:]!r}")

    return seconds(run_it)


def time_line(command: Command) -> float:
    """A declaration, a statement and a value in turn, without the time to start and to end."""
    script = "\n".join(f"int v{n} = {n};\nv{n} += 2;\nv{n}" for n in range(LINES // 3))
    return (time_script(command, script, LINES // 3 + 1) - time_script(command, "1", 1)) / LINES


def compare(work: str, ours: Command, sample: Callable[[Command], float]) -> None:
    commands = [ours, *PEERS.values()]
    # In turns, so that a change in the machine's load falls on all. The first round warms up.
    rounds = [[sample(command) for command in commands] for _ in range(ROUNDS + 1)][1:]
    own, *others = map(statistics.median, zip(*rounds, strict=True))
    for peer, theirs in zip(PEERS, others, strict=True):
        print_comparison(work, own, peer, theirs)


def compare_hot_code(name: str, ours: Command, folder: Path) -> None:
    prepare, work, result = HOT_CODE[name]
    body = (
        f"{prepare}\n{{ auto start = std::chrono::steady_clock::now(); {work}\n"
        "std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;\n"
        f'printf("%g %u", taken.count(), {result}); }}'
    )
    (folder / "main.cpp").write_text(f"{HEADERS}int main() {{ {body} }}")
    subprocess.run(["clang++", "-O2", "-std=c++20", "main.cpp"], cwd=folder, check=True)
    rounds = []
    for _ in range(5):
        own, own_result = output_of(ours, HEADERS + body).split()
        theirs, their_result = output_of([folder / "a.out"], "").split()
        expect(own_result, their_result)
        rounds.append((float(own), float(theirs)))
    times = list(map(statistics.median, zip(*rounds, strict=True)))
    print_row(name, *map(milliseconds, times), f"{times[0] / times[1]:.2f}")


def run(curepl: Path) -> None:
    ours: Command = [curepl, "-x", "c++"]
    print_heading("Work", "curepl", "Peer", "Peer's time", "Speed-up")
    compare("One more simple line", ours, time_line)
    for work, (script, wanted) in STARTS.items():
        compare(work, ours, partial(time_script, script=script, wanted=wanted))
    print_heading("Hot code", "curepl", "clang++ -O2", "Ratio of times")
    with tempfile.TemporaryDirectory() as folder:
        for name in HOT_CODE:
            compare_hot_code(name, ours, Path(folder))
