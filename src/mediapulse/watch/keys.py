"""Single key presses, without Enter and without blocking."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Wait = Callable[[float], str]


def _nothing(seconds: float) -> str:
    time.sleep(seconds)
    return ""


@contextmanager
def keyboard(wanted: bool) -> Iterator[Wait]:
    """Yields a function that waits up to some seconds, and returns the key pressed or ""."""
    if not (wanted and sys.stdin and sys.stdin.isatty()):
        yield _nothing
    elif sys.platform == "win32":
        import msvcrt

        yield lambda seconds: msvcrt.getwch() if msvcrt.kbhit() else _nothing(seconds)
    else:
        import select
        import termios
        import tty

        def wait(seconds: float) -> str:
            if not select.select([0], [], [], seconds)[0]:
                return ""
            return os.read(0, 1).decode(errors="ignore") or "q"  # the terminal has closed

        before = termios.tcgetattr(0)
        tty.setcbreak(0)
        try:
            yield wait
        finally:
            termios.tcsetattr(0, termios.TCSADRAIN, before)
