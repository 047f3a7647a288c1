"""The words for the capstone's pipeline/ folder. Each imports what it needs only once that is known to be here."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mediapulse import files
from mediapulse.capstone import parts
from mediapulse.capstone.child import Child
from mediapulse.engine.problems import place
from mediapulse.engine.reader import Reader
from mediapulse.errors import Failure, Skipped

if TYPE_CHECKING:
    from mediapulse.checks.grants import Grants
    from mediapulse.checks.loader import Loader
    from mediapulse.checks.publisher import Publisher

STEP_FILES = ("pipeline/ingest.py", "pipeline/grants.sql", "pipeline/publish.py", "pipeline/dag.py")


def _work(project: Reader, path: str, part: Literal["postgres", "airflow"] | None = None) -> bytes:
    if path.endswith(".py") and not project.trusted:
        raise Skipped(
            "This step runs the project's own Python, which no guard covers. If you trust it, add --run-python."
        )
    if part:
        parts.require(part)
    content = project.file(path)
    if content is None:
        raise Failure(f"{place(path)} is missing. The pipeline looks for it there, and `mediapulse reset` restores it.")
    # Starting a server takes seconds, which the teams that never open the capstone should not have to wait.
    if part and content.splitlines() == files.starter()[path].splitlines():
        name = {"postgres": "PostgreSQL", "airflow": "Airflow"}[part]
        raise Failure(
            f"{place(path)} is still as it was shipped.\n\n"
            f"Save any change to it, even a comment, and it is tried on a real {name}, to show what goes wrong."
        )
    return content


@contextmanager
def _copy(project: Reader, path: str, part: Literal["postgres", "airflow"] | None = None) -> Iterator[Path]:
    """A scratch project with a step's file and the trainee's helpers. Other steps' files come only if imported."""
    copied = {path: _work(project, path, part)}
    copied |= {other: project.file(other) or b"" for other in project.paths("pipeline/") if other not in STEP_FILES}
    imports = b" ".join(re.findall(rb"(?m)^\s*(?:from\s+\w+\s|import\s.*)", b"\n".join(copied.values())))
    copied |= {other: project.file(other) or b"" for other in STEP_FILES if Path(other).stem.encode() in imports}
    with tempfile.TemporaryDirectory(prefix="mediapulse-") as folder:
        files.write(Path(folder), copied)
        yield Path(folder).resolve()


@contextmanager
def loader(project: Reader) -> Iterator["Loader"]:
    """ingest.py, with the boards and an empty warehouse."""
    with _copy(project, "pipeline/ingest.py") as folder, Child() as process:
        from mediapulse.checks.loader import Loader

        yield Loader(folder, project.world.capstone, process)


@contextmanager
def grants(project: Reader) -> Iterator["Grants"]:
    """The app's database, with analytics.jobs published, once grants.sql has run."""
    script = _work(project, "pipeline/grants.sql", "postgres")
    from mediapulse.capstone.backend import new_app
    from mediapulse.checks.grants import Grants

    with new_app() as app:
        app.start_with({"jobs": project.world.capstone.jobs()})
        app.grant(script)
        yield Grants(app)


@contextmanager
def publisher(project: Reader, *published: str) -> Iterator["Publisher"]:
    """publish.py, and an app whose database holds these tables as they were on day 1."""
    with _copy(project, "pipeline/publish.py", "postgres") as folder:
        from mediapulse.capstone.backend import new_app
        from mediapulse.checks.publisher import Publisher

        with new_app() as app, Child() as process:
            yield Publisher(folder, app, {name: project.world.models[name](1) for name in published}, process)


def dag_is_safe(project: Reader) -> None:
    """Airflow runs dag.py daily and in order, and stops at a step that fails."""
    with _copy(project, "pipeline/dag.py", "airflow") as folder:
        from mediapulse.checks.dag import rehearse

        rehearse(folder)
