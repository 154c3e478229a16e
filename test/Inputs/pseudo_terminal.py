"""A session at a pseudo-terminal."""

import os
import pty
import re
import select
import time
from pathlib import Path

PROMPT = r"\[curepl\]\$ "
CTRL_C, CTRL_D, CTRL_R, UP = "\x03", "\x04", "\x12", "\x1b[A"


class Terminal:
    def __init__(self, command, **environment):
        self.unread = ""
        self.process, self.screen = pty.fork()
        if self.process == 0:
            os.execve(command[0], command, {**os.environ, "TERM": "xterm", **environment})
        self.expect(r"curepl \d.*device: .*sm_\d+")
        self.expect(PROMPT)

    def expect(self, pattern):
        """Returns the text up to the end of the match."""
        while not (found := re.search(pattern, self.unread)):
            ready = select.select([self.screen], [], [], 60)[0]
            assert ready, f"no {pattern!r} in {self.unread[-2000:]!r}"
            self.unread += os.read(self.screen, 65536).decode(errors="replace")
        seen, self.unread = self.unread[: found.end()], self.unread[found.end() :]
        return seen

    def type(self, keys, *patterns):
        os.write(self.screen, keys.encode())
        return "".join(map(self.expect, patterns))

    def enter(self, line, *patterns):
        return self.type(line + "\n", "\n", *patterns, PROMPT)

    def cancel(self):
        """Ctrl-C, once the editor has drawn its line and sleeps on the keyboard."""
        while Path(f"/proc/{self.process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "S":
            time.sleep(0.01)
        self.type(CTRL_C, PROMPT + "$")
