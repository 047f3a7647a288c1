"""Calls functions in a child process with a time limit. The trainee's Python runs only in there."""

import gc
import importlib
import os
import pickle
import runpy
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from copy import copy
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


class Child(ExitStack):
    """A process that answers one call after another, since starting it costs more than most calls do.

    `log` gets what it prints. It ends with the `with` block, and is replaced if a call does not return.
    """

    def __init__(self, environment: dict[str, str] | None = None, log: Path | None = None) -> None:
        super().__init__()
        self.environment, self.log = environment or {}, log
        self.folder = Path()
        self.keeper: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self.keeper is not None and self.keeper.poll() is None

    def started(self) -> Path:
        """Starts it if need be. Returns its own folder, which is removed when it ends."""
        if self.is_running:
            return self.folder
        self.close()
        name = self.enter_context(tempfile.TemporaryDirectory(prefix="mediapulse-"))
        self.folder = Path(name).resolve()
        # No secrets, no proxy between it and loopback, and none of the user's DBT_* or AIRFLOW_* settings.
        allowed = {key: os.environ[key] for key in (*INHERITED, "PATH") if key in os.environ} | FIXED
        allowed |= {"TMPDIR": name, "TEMP": name} | self.environment
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        self.keeper = self.enter_context(kept(Orders(name, [command], allowed), self.log or self.folder / "log"))
        return self.folder

    def call(
        self,
        function: Callable[..., Value],
        *arguments: Any,
        seconds: float | None = None,
        meanwhile: Callable[[], object] = tuple,
    ) -> Value:
        """`meanwhile` is called again and again; if it raises, the child is killed."""
        seconds, result = seconds or SECONDS, self.started() / "result"
        deadline = time.monotonic() + seconds
        try:
            _send(self.folder / "call", (function, arguments))
            while not result.exists():
                if not self.is_running:
                    raise Failure("Python stopped in the middle of your code, with no exception to say why.")
                meanwhile()
                if time.monotonic() > deadline:
                    raise Failure(f"Python was still running your code after {seconds:g} seconds, and was stopped.")
                time.sleep(0.01)
        except BaseException:
            self.close()
            raise
        value, error = _receive(result)
        if error:
            raise error
        return value  # type: ignore[no-any-return]


def call(function: Callable[..., Value], *arguments: Any, **options: Any) -> Value:
    """One call, in a child of its own."""
    with Child() as child:
        return child.call(function, *arguments, **options)


def _send(path: Path, message: object) -> None:
    path.with_suffix(".part").write_bytes(pickle.dumps(message))
    path.with_suffix(".part").replace(path)


def _receive(path: Path) -> Any:
    content = path.read_bytes()
    path.unlink()
    return pickle.loads(content)


def serve() -> None:
    folder, variables = Path.cwd(), dict(os.environ)
    while True:  # until the keeper ends it
        while not (folder / "call").exists():
            time.sleep(0.02)
        outcome = _outcome(*_receive(folder / "call"))
        # Each call finds what a new process would: none of the trainee's modules, or connections left open.
        for name in list(filter(_is_the_trainees, sys.modules.copy())):
            del sys.modules[name]
        importlib.invalidate_caches()
        gc.collect()
        gc.freeze()  # what is left are libraries, which the next collection need not scan
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        sys.stdout.flush()
        _send(folder / "result", outcome)


def _is_the_trainees(module: str) -> bool:
    path = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return isinstance(path, str) and path.startswith(tuple(map(str, _loaded)))


def _outcome(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments), None
    except (Failure, Refusal) as error:
        return None, copy(error)  # without the traceback, which holds on to the trainee's objects
    except BaseException as error:
        traceback.print_exc()
        # With none of the trainee's lines on the way to it, the fault is ours.
        return None, Raised(describe(error)) if _own_lines(error) else RuntimeError(traceback.format_exc())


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
