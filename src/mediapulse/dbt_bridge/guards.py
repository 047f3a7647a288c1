"""Keeps a project's Jinja away from files, programs and the network.

This is the net below `reach`, for a method that a template may call and that opens a file after all.
DuckDB's own access is locked in `database.locked`.
"""

import os
import sys
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

_active = ContextVar("active", default=False)
NEVER = ("socket.", "subprocess.", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.symlink", "os.link")
CHANGES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate")


def install(scratch: Path, writable: Path) -> None:
    """From now on this thread reads only the scratch folder and Python's own, and writes only in one."""
    readable = [Path(folder).resolve() for folder in (str(scratch), *filter(None, sys.path), *zoneinfo.TZPATH)]
    writable = writable.resolve()

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            paths, allowed = arguments[:1], [writable] if writes else readable
        elif event in CHANGES:
            paths, allowed = arguments[: 2 if event == "os.rename" else 1], [writable]
        elif event.startswith(NEVER) and _active.get():
            raise PermissionError("A graded project may not start programs or use the network.")
        else:
            return
        for path in paths if _active.get() else ():
            if isinstance(path, int) or not any(map(Path(os.fsdecode(path)).resolve().is_relative_to, allowed)):
                raise PermissionError("A graded project may not read or write files of its own choosing.")

    sys.addaudithook(audit)
    _active.set(True)


@contextmanager
def lifted() -> Iterator[None]:
    token = _active.set(False)
    try:
        yield
    finally:
        _active.reset(token)
