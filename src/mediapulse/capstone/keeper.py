"""Runs programs that must not outlive this process, however it ends.

A keeper is a small process in between. It holds one end of a pipe, which the system closes even when we
are killed outright. Then it stops what it started, and tidies up.
"""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import psutil

PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Orders:
    folder: str  # the programs start here, and it is removed at the end
    commands: list[list[str]]  # run in turn until one fails; with none, the keeper only waits
    environment: dict[str, str]
    last: list[str] = field(default_factory=list)  # run at the end, before whatever is left is killed
    user: tuple[int, int] | None = None  # the user and the group to run as


@contextmanager
def kept(orders: Orders, log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """Yields the keeper. Its exit code is that of the last command that ran."""
    with log.open("wb") as output:
        keeper = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            bufsize=0,
            # Out of reach of Ctrl-C, which is ours to handle.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    with keeper:  # leaving closes the pipe, and waits
        assert keeper.stdin
        try:
            keeper.stdin.write(json.dumps(asdict(orders)).encode() + b"\n")
            yield keeper
        finally:
            keeper.stdin.close()
            keeper.wait()  # after Ctrl-C, Popen itself would wait only for a moment


def _start(command: list[str], orders: Orders) -> "subprocess.Popen[bytes]":
    options: dict[str, Any] = {}
    if sys.platform == "linux":  # in case the keeper is killed too
        signal.signal(signal.SIGQUIT, signal.SIG_DFL)  # a shell's background jobs ignore it, and so would ours
        options["preexec_fn"] = partial(ctypes.CDLL(None).prctl, PR_SET_PDEATHSIG, int(signal.SIGQUIT))
    if orders.user:
        options |= {"user": orders.user[0], "group": orders.user[1], "extra_groups": []}
    return subprocess.Popen(
        command, cwd=orders.folder, env=orders.environment, stdin=subprocess.DEVNULL, start_new_session=True, **options
    )


def _kill(process: "subprocess.Popen[bytes]") -> None:
    family = []
    if process.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":  # what a program left behind when it ended by itself
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _keep(orders: Orders) -> int:
    released = threading.Event()

    def listen() -> None:
        os.read(0, 1)
        released.set()

    threading.Thread(target=listen, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: released.set())
    process = None
    try:
        for command in orders.commands:
            process = _start(command, orders)
            while process.poll() is None and not released.wait(0.01):
                pass
            if process.returncode != 0:
                return 1
        if not orders.commands:
            released.wait()
        return 0
    finally:
        if orders.last:
            with suppress(OSError, subprocess.TimeoutExpired):
                _start(orders.last, orders).wait(20)
        if process:
            _kill(process)
        if released.is_set():  # otherwise the results are still to be read
            shutil.rmtree(orders.folder, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(_keep(Orders(**json.loads(sys.stdin.readline()))))
