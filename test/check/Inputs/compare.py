"""Runs each bug of planted.cu under compute-sanitizer and under `curepl --check`.

Usage: compare.py CUREPL

Prints who found what on which line. Fails if the checker misses a bug, or if compute-sanitizer
finds one and names none of the checker's lines. Does nothing without compute-sanitizer and nvcc.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("planted.cu")
# A divergent barrier may hang a GPU.
SANITIZER_SECONDS = 20
JOBS = 12


@dataclass
class Bug:
    name: str
    tool: str
    lines: set[int] = field(default_factory=set)


@dataclass
class Verdict:
    state: str
    lines: set[int] = field(default_factory=set)

    def __str__(self) -> str:
        return f"{self.state} {listed(self.lines)}".strip()


def listed(lines: set[int]) -> str:
    return ",".join(map(str, sorted(lines)))


def read_bugs() -> list[Bug]:
    bugs: dict[str, Bug] = {}
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1):
        if marker := re.search(r"// bug: (\w+) (\w+)$", line):
            bugs.setdefault(marker[1], Bug(marker[1], marker[2])).lines.add(number)
    return list(bugs.values())


def find_program(name: str) -> str | None:
    roots = [os.environ.get("CUDA_HOME"), "/usr/local/cuda", *Path("/usr/local").glob("cuda-13*")]
    folders = [f"{root}/bin" for root in roots if root]
    return shutil.which(name, path=os.pathsep.join([*folders, os.environ.get("PATH", "")]))


def output_of(command: list[str], seconds: int) -> str | None:
    """None if it takes too long, and then it is ended together with its children."""
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            return process.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return None


def lines_in(report: str) -> set[int]:
    return {int(number) for number in re.findall(r"planted\.cu:(\d+)", report)}


def run_checker(curepl: str) -> list[str]:
    """One run serves for all bugs, as each report names its kernel and none loses the device."""
    output = output_of([curepl, "--check", str(SOURCE)], 120) or ""
    return re.findall(r"^error: .*\n(?:  .*\n)*", output, re.MULTILINE)


def checker_verdict(bug: Bug, reports: list[str]) -> Verdict:
    own = "".join(report for report in reports if f"in kernel '{bug.name}(" in report)
    return Verdict("found" if own else "missed", lines_in(own))


def sanitizer_verdict(bug: Bug, sanitizer: str, program: str) -> Verdict:
    if bug.tool == "none":
        return Verdict("not covered")
    command = [sanitizer, "--tool", bug.tool, "--show-backtrace", "device"]
    if bug.tool == "memcheck":
        # Without padding, an overrun into the next allocation goes unseen.
        command += ["--padding", "4096", "--report-api-errors", "no"]
    output = output_of([*command, program, bug.name], SANITIZER_SECONDS)
    if output is None:
        return Verdict("timed out")
    summary = re.search(r"(?:ERROR|RACECHECK) SUMMARY: (\d+)", output)
    if summary and summary[1] != "0" and bug.name + "(" in output:
        return Verdict("found", lines_in(output))
    if summary and summary[1] == "0" and f"{bug.name}: cuda" in output:
        return Verdict("missed")
    print(f"{bug.name}: compute-sanitizer gave no verdict:\n{output}", file=sys.stderr)
    return Verdict("no verdict")


def agrees(bug: Bug, ours: Verdict, theirs: Verdict) -> bool:
    """The sanitizer names only a header's line for some intrinsics, and then any line agrees."""
    return bool(ours.lines & bug.lines) and (not theirs.lines or bool(ours.lines & theirs.lines))


def main() -> int:
    sanitizer, nvcc = find_program("compute-sanitizer"), find_program("nvcc")
    if not sanitizer or not nvcc:
        print("skipped: needs compute-sanitizer and nvcc")
        return 0
    bugs = read_bugs()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(JOBS) as pool:
        checking = pool.submit(run_checker, sys.argv[1])
        program = f"{folder}/planted"
        subprocess.run([nvcc, "-lineinfo", "-arch=native", "-o", program, SOURCE], check=True)
        # Those that may hang start first.
        verdicts = list(
            pool.map(lambda bug: sanitizer_verdict(bug, sanitizer, program), bugs[::-1])
        )
        reports = checking.result()

    row = "{:20}{:10}{:11}{:22}{:22}{}"
    print(row.format("bug", "lines", "tool", "compute-sanitizer", "curepl --check", ""))
    differences = 0
    for bug, theirs in zip(bugs, reversed(verdicts), strict=True):
        ours = checker_verdict(bug, reports)
        note = "" if agrees(bug, ours, theirs) else "DIFFERS"
        differences += bool(note)
        print(row.format(bug.name, listed(bug.lines), bug.tool, str(theirs), str(ours), note))
    found = sum(verdict.state == "found" for verdict in verdicts)
    print(f"{len(bugs)} bugs; compute-sanitizer found {found}; {differences} differ")
    return 1 if differences or not found else 0


if __name__ == "__main__":
    sys.exit(main())
