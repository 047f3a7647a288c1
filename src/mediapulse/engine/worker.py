"""Starts the process that runs dbt, and stops it when a project passes a limit."""

import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

import psutil

from mediapulse.nodes import Runaway

# Processor time, so that a busy machine changes no verdict. It restarts with each call and each file parsed.
CPU_SECONDS = 8
WAIT_SECONDS = 180
MEMORY_MB = 560
# Nothing else reaches the project: no secrets for env_var(), and no DBT_* settings.
INHERITED = (
    "SYSTEMROOT",
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "LD_LIBRARY_PATH",
    "HOME",
    "APPDATA",
    "USERPROFILE",
)
FIXED = {"PYTHONUTF8": "1", "PYTHONHASHSEED": "0", "TZ": "UTC", "DO_NOT_TRACK": "1"}


class WorkerDied(Runaway):
    """The process ended without passing a limit: perhaps the project's doing, perhaps not."""


class Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Returns at once, so that the caller can work while dbt is imported."""
        if self.process and self.process.poll() is None:
            return
        self.stop()
        self.scratch = Path(tempfile.mkdtemp(prefix="mediapulse-")).resolve()
        with (self.scratch / "stderr").open("wb") as stderr:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "mediapulse.dbt_bridge.serve", str(self.scratch)],
                cwd=self.scratch,
                env={name: os.environ[name] for name in INHERITED if name in os.environ} | FIXED,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        self.ready = False
        self.replies: queue.Queue[tuple[str, Any]] = queue.Queue()
        threading.Thread(target=_relay, args=(self.process.stdout, self.replies), daemon=True).start()

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            for member in _family(process.pid):
                with suppress(psutil.Error):
                    member.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()  # type: ignore[union-attr]
            shutil.rmtree(self.scratch, ignore_errors=True)

    def call(self, name: str, *arguments: Any, **options: Any) -> Any:
        """Call a method of `Server` or of its `Bench`. Raises `Fault` for what is wrong with the project."""
        if name in ("parse", "open", "selectors"):
            self.start()
        if not self.process:
            raise WorkerDied("dbt stopped unexpectedly.")
        try:
            with suppress(OSError):  # a dead worker shows in the replies
                self.process.stdin.write(pickle.dumps((name, arguments, options)))  # type: ignore[union-attr]
                self.process.stdin.flush()  # type: ignore[union-attr]
            kind, value = self._wait(self.process.pid)
        except BaseException:
            self.stop()  # its state is unknown, and a late reply would answer the wrong call
            raise
        if kind == "raise":
            raise value
        return value

    def _wait(self, pid: int) -> tuple[str, Any]:
        at, cpu_before, since = "", None, time.monotonic()
        while True:
            try:
                kind, value = self.replies.get(timeout=0.05)
            except queue.Empty:
                cpu, memory = usage(pid)
                cpu_before = cpu if cpu_before is None or not self.ready else cpu_before
                if memory > MEMORY_MB:
                    raise Runaway(f"It used more than {MEMORY_MB} MB of memory and was stopped.", at) from None
                if cpu - cpu_before > CPU_SECONDS or time.monotonic() - since > WAIT_SECONDS:
                    raise Runaway(f"It was still running after {CPU_SECONDS} seconds and was stopped.", at) from None
                continue
            if kind in ("done", "raise"):
                return kind, value
            if kind == "crash":
                raise RuntimeError(f"The dbt worker failed:\n{value}")
            if kind == "ended":
                stderr = self.scratch / "stderr"
                if not self.ready and stderr.exists() and (said := stderr.read_text(errors="replace")):
                    raise RuntimeError(f"dbt could not be started:\n{said[-2000:]}")
                raise WorkerDied("dbt stopped unexpectedly.", at)
            self.ready, at, cpu_before, since = True, value or "", None, time.monotonic()


def usage(pid: int) -> tuple[float, float]:
    """Processor seconds and megabytes of a process with its children."""
    cpu = memory = 0.0
    for member in _family(pid):
        with suppress(psutil.Error):
            cpu += sum(member.cpu_times()[:2])
            memory += member.memory_info().rss / 2**20
    return cpu, memory


def _family(pid: int) -> list[psutil.Process]:
    # In a Windows virtual environment python.exe only launches the real interpreter.
    try:
        process = psutil.Process(pid)
        return [process, *(process.children(recursive=True) if os.name == "nt" else [])]
    except psutil.Error:
        return []


def _relay(stream: IO[bytes], replies: "queue.Queue[tuple[str, Any]]") -> None:
    with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(stream))
    replies.put(("ended", None))
