"""The last full result of a workspace, so that `mediapulse` answers at once when nothing has changed."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from mediapulse import files
from mediapulse.capstone.parts import optional_parts
from mediapulse.files import Files
from mediapulse.results import Result
from mediapulse.workspace import Workspace


def grader_print(workspace: Workspace) -> str:
    """Changes with the checks, the steps, the product's code and what is installed beside it."""
    package = Path(__file__).parent
    code = [*package.rglob("*.py"), files.STARTER, *workspace.root.glob("grader/*.py")]
    code += workspace.root.glob("exercises/**/*.toml")
    installed = [entry.name for folder in map(Path, sys.path) for entry in folder.glob("*.dist-info")]
    return files.digest([(path.name, path.read_bytes()) for path in sorted(code)], sorted(installed), optional_parts())


def load(workspace: Workspace, project: Files) -> Result | None:
    with suppress(OSError, ValueError, KeyError, TypeError):  # it is only a cache
        saved = json.loads((workspace.state / "last-result.json").read_bytes())
        if saved["of"] == files.digest(project, grader_print(workspace)):
            return Result.from_json(saved)
    return None


def save(workspace: Workspace, project: Files, result: Result) -> None:
    if not result.having("error"):
        saved = result.to_json() | {"of": files.digest(project, grader_print(workspace))}
        with suppress(OSError):
            files.replace(workspace.state / "last-result.json", json.dumps(saved).encode())
