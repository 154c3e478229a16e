"""The arguments are the command."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

from processes import family

signal.alarm(120)
session = subprocess.Popen(
    sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
)


def enter_kernel(value):
    print(
        f"__global__ void set() {{ n = {value}; }}\nset<<<1, 1>>>();\nn + 0",
        file=session.stdin,
        flush=True,
    )


def is_ready(process):
    with contextlib.suppress(OSError):
        files = [str(each.readlink()) for each in Path(f"/proc/{process}/fd").iterdir()]
        return (
            any("memfd:ptx" in name for name in files)
            and "(sleeping)" in Path(f"/proc/{process}/status").read_text()
        )


print("__managed__ int n;", file=session.stdin)
enter_kernel(1)
assert session.stdout.readline() == "(int) 1\n"
time.sleep(0.5)
while not (standby := list(filter(is_ready, family(session.pid)))):
    time.sleep(0.05)

os.kill(standby[0], signal.SIGSTOP)
enter_kernel(2)
assert not select.select([session.stdout], [], [], 1)[0], "the standby process was not asked"
os.kill(standby[0], signal.SIGKILL)
assert session.stdout.readline() == "(int) 2\n"
enter_kernel(3)
assert session.communicate()[0] == "(int) 3\n" and session.returncode == 0
