"""A file that dbt refuses or misreads, and which steps it belongs to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import PurePosixPath

from mediapulse.files import PROJECT

YAML = (".yml", ".yaml")
NAMED = re.compile(r"""(?:\bname:\s*["']?|{%-?\s*(?:macro|snapshot|test|docs)\s+)([\w-]+)""")


@dataclass(frozen=True)
class Problem:
    path: str
    message: str
    names: tuple[str, ...]  # the nodes and macros that the file defines or describes

    @classmethod
    def of(cls, path: str, content: bytes, text: str, line: int | None = None) -> "Problem":
        readable = content.replace(b"\0", b"").decode(errors="replace")
        names = {*NAMED.findall(readable), PurePosixPath(path).name.partition(".")[0]}
        return cls(path, f"{place(path, line)}: {text}", tuple(sorted(names)))

    @property
    def in_yaml(self) -> bool:
        return plain_name(self.path).endswith(".yml")


def place(path: str, line: int | None = None) -> str:
    """A file as editors and terminals link to it, from the top of a workspace."""
    return f"{PROJECT}/{path}" + (f":{line}" if line else "")


@lru_cache(maxsize=5000)
def plain_name(path: str) -> str:
    """What makes two paths the same file to a step: moving it or spelling its suffix otherwise does not."""
    return PurePosixPath(path).name.lower().removesuffix(".txt").replace(".yaml", ".yml")


def nearest(name: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower = {other.lower(): other for other in sorted(names)}
    return next((by_lower[match] for match in get_close_matches(name.lower(), by_lower, 1, cutoff)), None)


def did_you_mean(name: str, names: Iterable[str]) -> str:
    match = nearest(name, names)
    return f" Did you mean {match}?" if match else ""
