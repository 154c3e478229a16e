"""Runs the `console` blocks of a page as one session, and compares what curepl prints.

Usage: transcripts.py PAGE COMMAND...

`...` at the end of a line stands for any text, and on a line of its own for any lines. Addresses
and input numbers are ignored, and so are figures and the order of lines in a measurement.
"""

import re
import subprocess
import sys

from listing import blocks

PROMPT = "[curepl]$ "
MARK = "--- next input ---\n"
MEASUREMENTS = (".time", ".profile", ".kernels", ".device")


def steps(page):
    """Pairs of an input and the lines that it should print."""
    for block in blocks(page, "console"):
        for step in block.split(PROMPT)[1:]:
            typed, *rest = step.splitlines()
            while typed.count("{") > typed.count("}"):
                typed += "\n" + rest.pop(0)
            yield typed, rest


def plain(typed, lines):
    lines = [re.sub(r"0x[0-9a-f]{6,}|input_line_\d+", "@", line) for line in lines]
    if typed.startswith(MEASUREMENTS):
        masked = (re.sub(r" *[\d.]+( ([num]?s|\w*B)\b)?", "#", line) for line in lines)
        return sorted(" ".join(line.split()) for line in masked)
    return lines


def matches(expected, printed):
    pattern = "".join(
        "(?:.*\n)*" if line == "..." else re.sub(r"(\\\.){3}$", ".*", re.escape(line)) + "\n"
        for line in expected
    )
    return re.fullmatch(pattern, "".join(line + "\n" for line in printed))


def main(page, *command):
    transcript = list(steps(page))
    assert transcript, f"{page} has no transcript"
    script = "".join(f"{typed}\n.! echo '{MARK.strip()}'\n" for typed, _ in transcript)
    run = subprocess.run(
        command, input=script, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    failures = 0
    for (typed, expected), text in zip(transcript, run.stdout.split(MARK)[:-1], strict=True):
        if not matches(plain(typed, expected), plain(typed, text.splitlines())):
            failures += 1
            print(f"{PROMPT}{typed}\nexpected:", *expected, f"printed:\n{text}", sep="\n")
    return failures


if __name__ == "__main__":
    sys.exit(min(main(*sys.argv[1:]), 1))
