"""The process that grades submissions, one at a time, with one warm dbt."""

import os
import queue
import shutil
import signal
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import psutil

from mediapulse import files
from mediapulse.cohort import hunts
from mediapulse.cohort.teams import Outcome
from mediapulse.course import Course
from mediapulse.engine import worker
from mediapulse.engine.problems import plain_name
from mediapulse.errors import Refusal
from mediapulse.files import Files
from mediapulse.hunt_file import Hunt
from mediapulse.results import Result
from mediapulse.session import DEFAULT_SEED, grader_for
from mediapulse.workspace import Workspace

if TYPE_CHECKING:
    from mediapulse.grading import Grader

# Past this share of its memory limit dbt is started anew, so that no team pays for what another left behind.
CROWDED = 0.65


@dataclass(frozen=True)
class Terms:
    """What a verdict depends on, apart from the project."""

    workspace: Workspace
    selectors: tuple[str, ...] = ()
    seed: int = DEFAULT_SEED
    trusted: bool = False
    hunts: tuple[Hunt, ...] = ()  # those that were handed out

    @property
    def course(self) -> Course:
        return self.hunts[0].course(self.workspace.root) if self.hunts else self.workspace.course


def mark(grader: "Grader", project: Files, terms: Terms) -> Outcome:
    if hunt := hunts.hunt_of(project, terms.hunts):
        grader = _for_hunt(grader, hunt)
        result = grader.grade(project, grader.course.select(terms.selectors))
        untouched = project.items() <= hunt.project().items()
        return Outcome(result, not_started=tuple(grader.course.steps if untouched else ()), hunt=hunt.label)
    result = grader.grade(project, grader.course.select(terms.selectors))
    return Outcome(result, not_started=tuple(_not_started(grader.course, project, result)))


@lru_cache(maxsize=2)
def _for_hunt(grader: "Grader", hunt: Hunt) -> "Grader":
    """Kept, so that a class on one hunt has its right rows built once."""
    from mediapulse.hunt.checks import grader_of

    return grader_of(hunt, grader)


def _not_started(course: Course, project: Files, result: Result) -> Iterator[str]:
    """Tells a team that is stuck on a step from one that has not come to it. No points depend on this."""
    shipped = {(plain_name(path), tuple(text.split())) for path, text in files.starter().items()}
    edited = {plain_name(p): text for p, text in project.items() if (plain_name(p), tuple(text.split())) not in shipped}
    listed = {plain_name(path) for step in course.steps.values() for path in step.files}
    own_yaml = b" ".join(text for name, text in edited.items() if name.endswith(".yml") and name not in listed)
    idle: set[str | None] = set()
    for graded in result.having("failed", "blocked"):
        if step := course.steps.get(graded.id):
            names = [plain_name(path) for path in step.files]
            described = any(n.endswith(".yml") and PurePosixPath(n).stem.encode() in own_yaml for n in names)
            if step.after in idle or not (described or edited.keys() & names):
                idle.add(step.id)
                yield step.id


def kill_below(pid: int) -> None:
    """End every process that one has started."""
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def serve(pipe: Any, terms: Terms, scratch: Path) -> None:
    """Answers each project with ("done", outcome), ("refusal", text) or ("crash", traceback)."""
    # Ctrl-C reaches every process of a terminal. If it ended dbt first, a team would be blamed for that.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = str(scratch)
    projects: queue.Queue[Files] = queue.Queue()
    threading.Thread(target=_listen, args=(pipe, projects, scratch), daemon=True).start()
    try:
        with grader_for(terms.workspace, terms.seed, terms.trusted) as grader:
            while True:
                project = projects.get()
                try:
                    outcome = mark(grader, project, terms)
                except Refusal as refusal:
                    outcome = Outcome(problem=str(refusal))
                if (dbt := grader.worker.process) and worker.usage(dbt.pid)[1] > CROWDED * worker.MEMORY_MB:
                    grader.worker.stop()
                pipe.send(("done", outcome.to_json()))
    except Refusal as refusal:
        pipe.send(("refusal", str(refusal)))
    except Exception:
        with suppress(OSError):
            pipe.send(("crash", traceback.format_exc()))
    threading.Event().wait()  # for the parent to stop this process and clear up


def _listen(pipe: Any, projects: "queue.Queue[Files]", scratch: Path) -> None:
    """The pipe closes when the parent ends, however it ends. Then so does everything here."""
    try:
        while True:
            projects.put(pipe.recv())
    finally:
        tempfile.tempdir = os.devnull  # or the grader would replace the dbt that is killed next, in a new folder
        kill_below(os.getpid())
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)
