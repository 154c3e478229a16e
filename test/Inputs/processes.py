"""Finds the processes that a session has started."""

import contextlib
import time
from pathlib import Path


def family(leader):
    """The running processes of the POSIX session that `leader` leads."""
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, session = stat.read_text().rsplit(")", 1)[1].split()[:4]
            members += [int(stat.parent.name)] * (int(session) == leader and state != "Z")
    return members


def expect_all_to_end(leader):
    deadline = time.monotonic() + 30
    while family(leader):
        assert time.monotonic() < deadline, f"{family(leader)} outlive the session"
        time.sleep(0.02)
