"""Kills a session's processes at random moments, and checks what is left.

kills.py SEED FOLDER COMMAND...
"""

import contextlib
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from processes import expect_all_to_end, family
from pseudo_terminal import Terminal

KILLS = 25
TOLD = r"compiler (crashed|cannot replay|does not start)|user code ended: Killed|executor crashed"
choose, folder, command = random.Random(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]


def is_worker(process):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{process}/exe").readlink().name == "curepl-worker"


def kill_workers(session):
    for _ in range(KILLS):
        time.sleep(choose.uniform(0, 0.25))
        if workers := [each for each in family(session) if is_worker(each)]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(choose.choice(workers), signal.SIGKILL)


def test_workers_die():
    """Every loss is reported, and .restart brings back all that was accepted."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    session = subprocess.Popen(command, text=True, start_new_session=True, **pipes)
    losses = 0

    def ask(text):
        print(text, ".!echo END", sep="\n", file=session.stdin, flush=True)
        said = ""
        while (line := session.stdout.readline()) != "END\n":
            assert line, f"the session ended after {said!r}"
            said += line
        return said

    def insist(text):
        nonlocal losses
        while "error" in (said := ask(text)):
            while "error" in said:
                assert re.search(TOLD, said), said
                losses += 1
                said = ask(".restart")
        return said

    insist("__managed__ int total = 0;")
    killer = threading.Thread(target=kill_workers, args=[session.pid])
    killer.start()
    step = 0
    while killer.is_alive() or step < 10:
        step += 1
        insist(f"int v{step} = {step};")
        insist(f"__global__ void add(int n) {{ total += n + {step}; }}")
        insist(f"add<<<1, 1>>>(v{step});")
    assert f"(int) {step * (step + 1)}\n" in insist("total + 0")
    assert losses > 0
    session.stdin.close()
    assert session.wait() == 1
    assert not family(session.pid)


def test_session_dies(attempt):
    """Some attempts end while headers are being precompiled."""
    terminal = Terminal(command)
    lines = [f"int a{attempt} = 1;", ".save saved.repl", ".undo"]
    for line in lines:
        terminal.enter(line)
    more = [f"int b{n} = {n};\n.save saved.repl" for n in range(60)]
    lines += [f"#include <{choose.choice(['regex', 'map', 'random'])}>"] * (attempt % 2)
    lines += "\n".join(more).split("\n")
    terminal.type("\n".join(lines[3:]) + "\n")
    time.sleep(choose.uniform(0, 0.2))
    os.kill(terminal.process, signal.SIGKILL)
    expect_all_to_end(terminal.process)

    history = [json.loads(line) for line in Path("state/curepl/history").read_text().splitlines()]
    typed = history[history.index(lines[0]) :]
    assert len(typed) >= 3 and typed == lines[: len(typed)], typed
    assert re.fullmatch(r"(#include <\w+>\n)?(int \w+ = \d+;\n)+", Path("saved.repl").read_text())


signal.alarm(240)
(folder / "temporary").mkdir(parents=True)
os.chdir(folder)
os.environ.update(
    XDG_CACHE_HOME=f"{folder}/cache", XDG_STATE_HOME=f"{folder}/state", TMPDIR=f"{folder}/temporary"
)
test_workers_die()
for each in range(6):
    test_session_dies(each)
# The last .save may be in its final step, which a child of the session finishes.
time.sleep(1)
KEPT = r"saved\.repl|history|lock|llvmcache\.timestamp|llvmcache-\w+\.pch"
left = [path for path in folder.rglob("*") if path.is_file() and not re.fullmatch(KEPT, path.name)]
assert not left, left
