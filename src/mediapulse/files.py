"""A dbt project as a value: its files by relative path. Grading works on these, never on the folder."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from mediapulse.errors import Refusal

Files = dict[str, bytes]

PROJECT = "mediapulse_dbt"
STARTER = Path(__file__).parent / "starter.json"
MAX_FILES = 2000
MAX_FILE_BYTES = 10_000_000
MAX_BYTES = 50_000_000
# What dbt, Python and editors leave behind.
OUTPUT = {"target", "logs", "dbt_packages", "venv"}
LITTER = {"__pycache__", "__MACOSX", "node_modules"}
SUFFIXES = {".sql", ".yml", ".yaml", ".csv", ".md", ".py", ".toml", ".txt", ".xlsx"}


def is_work(path: str) -> bool:
    """Whether a file of a project is something that a person wrote."""
    *folders, name = path.split("/")
    if (folders and folders[0] in OUTPUT) or any(f.startswith(".") or f in LITTER for f in folders):
        return False
    return path == ".dbtignore" or (
        not name.startswith((".", "~$", "#")) and PurePosixPath(name).suffix.lower() in SUFFIXES
    )


def walk(project: Path) -> Iterator[tuple[str, os.stat_result]]:
    """The files that `read` reads, within the limits."""
    count = size = 0
    folders = [""]
    while folders:
        folder = folders.pop()
        with os.scandir(project / folder) as entries:
            for entry in entries:
                path = folder + entry.name
                if not is_work(f"{path}/_.sql" if entry.is_dir() else path):
                    continue
                # The second test finds Windows junctions.
                if entry.is_symlink() or getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == 0xA0000003:
                    raise Refusal(f"{path} is a link, and links are not followed. Put the file itself there.")
                stat = entry.stat()
                own = stat.st_size if entry.is_file() else 0
                count, size = count + 1, size + own
                check_limits(path, own, count, size)
                if entry.is_dir():
                    folders.append(path + "/")
                elif entry.is_file():
                    yield path, stat


def check_limits(path: str, size: int, files_so_far: int, bytes_so_far: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB a file.")
    if files_so_far > MAX_FILES or bytes_so_far > MAX_BYTES:
        raise Refusal(f"The project is past the limit of {MAX_FILES} files or {MAX_BYTES // 10**6} MB.")


def read(project: Path) -> Files:
    return {path: (project / path).read_bytes() for path in sorted(path for path, _ in walk(project))}


def read_all(folder: Path) -> Files:
    """Every file of one of the course's own folders."""
    paths = sorted(p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write(folder: Path, files: Files) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def replace(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Write a file so that a reader, or a crash, sees the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()


@cache
def _starter() -> dict[str, str]:
    return dict(json.loads(STARTER.read_bytes()))


def starter() -> Files:
    """The project as shipped. It is packed apart, since in a checkout trainees edit the original."""
    return {path: text.encode() for path, text in _starter().items()}
