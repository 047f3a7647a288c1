"""What the benchmarks share: a solved workspace, and cold runs of a command in it."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from mediapulse import warehouse
from mediapulse import workspace as workspaces
from mediapulse.workspace import Workspace

Figure = tuple[str, float, str]  # what, its value, the goal


@contextmanager
def new_workspace(solved: bool = True) -> Iterator[Workspace]:
    with TemporaryDirectory() as folder:
        workspace = workspaces.create(Path(folder) / "workspace", workspaces.contents(solved))
        warehouse.ensure(workspace.data)
        yield workspace


def seconds(module: str, *arguments: str, cwd: Path, ok: tuple[int, ...] = (0,)) -> float:
    start = time.perf_counter()
    ran = subprocess.run([sys.executable, "-m", module, *arguments], cwd=cwd, capture_output=True, encoding="utf-8")
    if ran.returncode not in ok:
        raise RuntimeError(f"{module} {' '.join(arguments)} failed:\n{ran.stdout[-3000:]}{ran.stderr[-3000:]}")
    return time.perf_counter() - start


def cold_dbt(workspace: Workspace, *arguments: str, runs: int = 3, parse_cache: bool = False) -> float:
    """A new dbt process. With `parse_cache` it finds the target/ of the run before, as it would between saves."""
    times = []
    for _ in range(runs):
        if not parse_cache:
            shutil.rmtree(workspace.project / "target", ignore_errors=True)
        times.append(seconds("dbt.cli.main", *arguments, cwd=workspace.project))
    return median(times)


def megabytes(pid: int) -> float:
    """Resident memory of a process and everything that it started."""
    total = 0
    with suppress(psutil.Error):
        for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
            total += process.memory_info().rss
    return total / 2**20


def peak_megabytes(*arguments: str, cwd: Path) -> float:
    peak = 0.0
    with subprocess.Popen([sys.executable, "-m", "mediapulse", *arguments], cwd=cwd, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            peak = max(peak, megabytes(run.pid))
            time.sleep(0.05)
    return peak
