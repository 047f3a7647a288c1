"""Calls a function in a child process with a time limit. The trainee's Python runs only in there."""

import gc
import os
import pickle
import runpy
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from mediapulse.capstone.keeper import Orders, kept
from mediapulse.engine.problems import place
from mediapulse.engine.worker import FIXED, INHERITED
from mediapulse.errors import Failure, Refusal
from mediapulse.files import PROJECT

FOLDER = "pipeline"
SECONDS = 60
Value = TypeVar("Value")


class Raised(Failure):
    """The function ended in an exception."""


def call(
    function: Callable[..., Value],
    *arguments: Any,
    seconds: float | None = None,
    environment: dict[str, str] | None = None,
    meanwhile: Callable[[], object] = tuple,
    log: Path | None = None,
) -> Value:
    """`meanwhile` is called again and again; if it raises, the child is killed. `log` gets what it prints."""
    seconds = seconds or SECONDS
    with tempfile.TemporaryDirectory(prefix="mediapulse-") as name:
        folder = Path(name)
        (folder / "call").write_bytes(pickle.dumps((function, arguments)))
        # No secrets, no proxy between it and loopback, and none of the user's DBT_* or AIRFLOW_* settings.
        allowed = {key: os.environ[key] for key in (*INHERITED, "PATH") if key in os.environ} | FIXED
        allowed |= {"TMPDIR": name, "TEMP": name} | (environment or {})
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        deadline = time.monotonic() + seconds
        with kept(Orders(name, [command], allowed), log or folder / "log") as keeper:
            while keeper.poll() is None:
                meanwhile()
                if time.monotonic() > deadline:
                    raise Failure(f"Python was still running your code after {seconds:g} seconds, and was stopped.")
                time.sleep(0.01)
        if not (folder / "result").exists():
            raise Failure("Python stopped in the middle of your code, with no exception to say why.")
        value, error = pickle.loads((folder / "result").read_bytes())
    if error:
        raise error
    return value  # type: ignore[no-any-return]


def serve() -> None:
    folder = Path.cwd()
    function, arguments = pickle.loads((folder / "call").read_bytes())
    outcome: tuple[Any, Exception | None]
    try:
        outcome = function(*arguments), None
    except (Failure, Refusal) as error:
        outcome = None, error
    except BaseException as error:
        traceback.print_exc()
        # With none of the trainee's lines on the way to it, the fault is ours.
        outcome = None, Raised(describe(error)) if _own_lines(error) else RuntimeError(traceback.format_exc())
    (folder / "result").write_bytes(pickle.dumps(outcome))
    sys.stdout.flush()
    os._exit(0)  # a thread that was left running must not keep us


def start_quickly() -> None:
    """For a process of our own that is about to import Airflow or dbt."""
    # Jupyter installs this. jsonschema then imports it, for two seconds, to check a format that neither uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(200_000)  # modules never become garbage


_loaded: list[Path] = []


def use_folder(project: Path) -> Path:
    """Lets the trainee's files import each other."""
    folder = (project / FOLDER).resolve()
    if folder not in _loaded:
        _loaded.append(folder)
        sys.path.append(str(folder))
        sys.dont_write_bytecode = True
    return folder


def load(project: Path, name: str) -> Callable[..., Any]:
    """The function `name` in the trainee's `name`.py."""
    path = use_folder(project) / f"{name}.py"
    if not path.is_file():
        raise Failure(f"{place(f'{FOLDER}/{name}.py')} is missing. `mediapulse reset capstone/{name}` brings it back.")
    function = run_file(path).get(name)
    if not callable(function):
        raise Failure(f"{PROJECT}/{FOLDER}/{name}.py has no function called {name}, which the pipeline calls.")
    return function  # type: ignore[no-any-return]


def run_file(path: Path) -> dict[str, Any]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Failure(f"{place(f'{FOLDER}/{path.name}')}: Python cannot read this file's encoding. Save it as UTF-8.")
    return runpy.run_path(str(path))


def _own_lines(error: BaseException) -> list[str]:
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
    return [
        place(Path(path).relative_to(folder.parent).as_posix(), line)
        for path, line in frames
        for folder in _loaded
        if Path(path).is_relative_to(folder)
    ]


def describe(error: BaseException) -> str:
    """An exception as one short paragraph, with the last line of the trainee's own on the way to it."""
    if isinstance(error, Failure | Refusal):
        return str(error)
    text = error.msg if isinstance(error, SyntaxError) else "\n".join(str(error).strip().splitlines()[:4])
    return ": ".join(filter(None, [*_own_lines(error)[-1:], type(error).__name__, text[:600]]))
