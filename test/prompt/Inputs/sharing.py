"""Eight sessions start with one empty cache and one history. The arguments are the command."""

import json
import os
import signal
import sys
from pathlib import Path

from pseudo_terminal import CTRL_D, Terminal

signal.alarm(240)
os.umask(0)
cache, history = Path("cache").absolute(), Path("state/curepl/history").absolute()
os.environ.update(XDG_CACHE_HOME=str(cache), XDG_STATE_HOME=str(history.parents[1]))
terminals = [Terminal(sys.argv[1:]) for _ in range(8)]
scripts = [
    ["#include <vector>", *(f"std::vector<int>({n}).size() + {who}000" for n in range(20))]
    for who in range(1, 9)
]
for terminal, lines in zip(terminals, scripts, strict=True):
    terminal.type("\n".join(lines) + "\n")
for who, terminal in enumerate(terminals, 1):
    assert "error" not in terminal.expect(rf"\) {who}019\s[^$]*\$ ")
    terminal.type(CTRL_D)
    assert os.waitpid(terminal.process, 0)[1] == 0

entries = [json.loads(line) for line in history.read_text().splitlines()]
assert sorted(entries) == sorted(line for lines in scripts for line in lines)
# The prelude and <vector>, for the host and for the device.
assert len(list(cache.glob("curepl/*.pch"))) == 4
for private in (cache / "curepl", history.parent, history):
    assert private.stat().st_mode & 0o077 == 0, private
