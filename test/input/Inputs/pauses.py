"""The arguments are the command."""

import os
import signal
import subprocess
import sys
import time

for blocking in (True, False):
    reading, writing = os.pipe()
    os.set_blocking(reading, blocking)
    session = subprocess.Popen(
        sys.argv[1:],
        stdin=reading,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
    )
    os.write(writing, b"1\nint n = 12")
    assert session.stdout.readline() == b"(int) 1\n"
    time.sleep(0.3)
    session.send_signal(signal.SIGINT)
    time.sleep(0.1)
    os.write(writing, b'34\nextern "C" void exit(int) noexcept; exit(7);\n')
    os.close(writing)
    assert session.stdout.read() == b"(int) 1234\n"
    assert session.wait() == 7
