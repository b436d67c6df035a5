"""A program in a pseudo-terminal, timed by what it draws. POSIX only."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

_ESCAPES = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")


class Terminal:
    def __init__(self, home, command, columns=140, rows=40):
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        environment = home.environment | {
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "LANG": "C.UTF-8",
        }
        self._drawn, self._since = b"", time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=home.project, env=environment
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)

    def mark(self):
        """Start the clock, and forget what has been drawn."""
        while self._read(0):
            pass
        self._drawn, self._since = b"", time.perf_counter()

    def press(self, keys):
        self.mark()
        os.write(self._ours, keys.encode())

    def until(self, pattern, seconds=30):
        """Milliseconds from the start, or from the last key or mark, until the pattern is drawn."""
        while not re.search(pattern, self.text):
            assert self._read(max(self._since + seconds - time.perf_counter(), 0)), (
                f"{pattern} was never drawn:\n{self.text[-3000:]}"
            )
        return 1000 * (time.perf_counter() - self._since)

    def settled(self, quiet=0.4):
        """Milliseconds until the last thing that was drawn before a pause."""
        last = time.perf_counter()
        while self._read(quiet):
            last = time.perf_counter()
        return 1000 * (last - self._since)

    @property
    def text(self):
        return _ESCAPES.sub(b"", self._drawn).decode(errors="replace")

    def cpu_seconds(self):
        """Of all its threads. Linux only."""
        with open(f"/proc/{self.process.pid}/stat") as file:
            user, system = file.read().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def _read(self, seconds):
        if ready := select.select([self._ours], [], [], seconds)[0]:
            self._drawn += os.read(self._ours, 1 << 16)
        return bool(ready)
