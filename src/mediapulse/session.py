"""Sets up grading for a command: a worker that starts at once, and a grader for the workspace's course."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mediapulse import files, hunt_file
from mediapulse.engine.worker import Worker
from mediapulse.errors import Refusal
from mediapulse.files import Files
from mediapulse.workspace import Workspace, find_project

if TYPE_CHECKING:
    from mediapulse.grading import Grader

DEFAULT_SEED = 1


@contextmanager
def grader_for(workspace: Workspace, seed: int = DEFAULT_SEED, trusted: bool = False) -> Iterator["Grader"]:
    """`trusted` allows the steps that run the project's own Python."""
    with Worker() as worker:
        worker.start()
        # Imported while the worker imports dbt, on the other core.
        from mediapulse.grading import Grader, load_checks
        from mediapulse.hunt.checks import checks_of
        from mediapulse.world import World

        checks = checks_of(workspace.hunt) if workspace.hunt else load_checks(workspace.root / "grader")
        yield Grader(workspace.course, checks, World(seed), worker, trusted)


def files_to_grade(workspace: Workspace, project: Path | None, solution: bool) -> Files:
    if project and solution:
        raise Refusal("--solution grades the course's own answers, so it cannot be combined with --project.")
    if solution:
        return workspace.course.solved_project()
    work = files.read(find_project(project) if project else workspace.project)
    if (hunt := hunt_file.in_files(work)) and hunt != workspace.hunt:
        raise Refusal(f"{project} is {hunt.label}, which has other steps. Use `mediapulse check --project`.")
    return work
