"""Grades projects: runs each step's check from grader/, and remembers verdicts while their inputs hold."""

import re
import runpy
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mediapulse.checks.lesson import paragraphs
from mediapulse.checks.project import Project
from mediapulse.course import Course, Step
from mediapulse.engine.manifest import Manifest
from mediapulse.engine.problems import place, plain_name
from mediapulse.engine.reader import Question, Trace
from mediapulse.engine.worker import Worker, WorkerDied
from mediapulse.errors import Failure, Refusal, Skipped
from mediapulse.files import Files
from mediapulse.nodes import Runaway
from mediapulse.results import Result, Status, StepResult
from mediapulse.world import World

Check = Callable[[Project, World], None]
REMEMBERED = 24  # verdicts for each step


def load_checks(folder: Path) -> dict[str, Check]:
    if not folder.is_dir():
        raise Refusal(f"{folder} is missing. Copy it from a new workspace (`mediapulse init DIR`).")
    found = [value for path in sorted(folder.glob("test_*.py")) for value in runpy.run_path(str(path)).values()]
    return {check.step_id: check for check in found if callable(check) and hasattr(check, "step_id")}


@dataclass(frozen=True)
class Verdict:
    """What a check concluded, and what that rests on."""

    failure: str | None
    trace: Trace
    prints: dict[Question, str]
    settings: str


class Grader:
    """One course and one world. Use it for any number of projects, one at a time."""

    def __init__(
        self, course: Course, checks: dict[str, Check], world: World, worker: Worker, trusted: bool = False
    ) -> None:
        self.course, self.checks, self.world, self.worker, self.trusted = course, checks, world, worker, trusted
        self.verdicts: dict[str, deque[Verdict]] = defaultdict(lambda: deque(maxlen=REMEMBERED))
        self.runaways: dict[str, Runaway] = {}

    def grade(self, files: Files, steps: Iterable[Step], each: Callable[[StepResult], object] = id) -> Result:
        """`each` hears of every step as soon as it is graded."""
        attempt = Attempt(self, files)
        results = []
        for step in steps:
            results.append(attempt.result(step))
            each(results[-1])
        return Result(results, attempt.notes(results))

    def parse(self, files: Files, target: str = "dev", variables: dict[str, Any] | None = None) -> Manifest:
        return Manifest(self.worker, files, self.world.models, self.runaways, target, variables)


class Attempt:
    """One project, graded a step at a time."""

    def __init__(self, grader: Grader, files: Files) -> None:
        self.grader, self.files = grader, files
        self.results: dict[str, StepResult] = {}

    @cached_property
    def _parsed(self) -> Manifest | Failure:
        try:
            return self.grader.parse(self.files)
        except Failure as failure:
            return failure

    @property
    def manifest(self) -> Manifest | None:
        """None if the project does not parse at all, or has not been parsed."""
        parsed = vars(self).get("_parsed")
        return parsed if isinstance(parsed, Manifest) else None

    def notes(self, results: Iterable[StepResult]) -> list[str]:
        told = "\n".join(result.message for result in results)
        return [p.message for p in self.manifest.problems if p.message not in told] if self.manifest else []

    def result(self, step: Step) -> StepResult:
        if step.id not in self.results:
            status, message = self._status(step)
            points = step.points if status == "passed" else 0
            self.results[step.id] = StepResult(step.id, step.title, status, points, step.points, message)
        return self.results[step.id]

    def _status(self, step: Step, retry: bool = True) -> tuple[Status, str]:
        if step.after:
            earlier = self.result(self.grader.course.steps[step.after])
            if earlier.status in ("skipped", "error"):
                return earlier.status, earlier.message
            if earlier.status != "passed":
                return "blocked", f"Finish {step.after} first: this step builds on it."
        try:
            parsed = self._parsed
            failure = str(parsed) if isinstance(parsed, Failure) else self._failure(step, parsed)
        except Skipped as reason:
            return "skipped", str(reason)
        except WorkerDied:
            # Once may be the machine's doing. Twice on the same step is the project's.
            if retry:
                return self._status(step, retry=False)
            return "failed", "dbt crashed twice while running this step's files. Try to simplify them."
        except Exception:
            return "error", f"The grader failed on this step. That is not your fault.\n\n{traceback.format_exc()}"
        return ("passed", "") if failure is None else ("failed", failure)

    def _failure(self, step: Step, manifest: Manifest) -> str | None:
        own = {plain_name(path) for path in step.files}
        texts = [problem.message for problem in manifest.problems if plain_name(problem.path) in own]
        if not texts:
            verdict = self._verdict(step, manifest)
            subjects = {node.data["name"] for node in verdict.trace.subjects.values()}
            about = [p for p in manifest.problems if p.in_yaml and subjects & set(p.names)]
            # YAML of the trainee's own making belongs to the steps that ask for YAML about its models.
            if any(name.endswith(".yml") for name in own):
                listed = {plain_name(path) for other in self.grader.course.steps.values() for path in other.files}
                texts = [problem.message for problem in about if plain_name(problem.path) not in listed]
            if verdict.failure and not texts:
                # A macro that was set aside shows up as an unknown name.
                unknown = set(re.findall(r"does not know the name (\w+)", verdict.failure))
                about += [
                    p
                    for p in manifest.problems
                    if {*unknown, *(n.removeprefix("test_") for n in unknown)} & set(p.names)
                ]
                texts = [verdict.failure, *(p.message for p in about if p.message not in verdict.failure)]
        if not texts:
            return None
        return paragraphs(texts[0], *(f"Also, {text}" for text in texts[1:4]), self._footer(step))

    def _footer(self, step: Step) -> str:
        moved = {plain_name(path): path for path in self.files}
        for path in self.files:  # a snapshot may be a block in place of YAML
            if path.startswith("snapshots/") and path.endswith(".sql"):
                moved.setdefault(plain_name(path).removesuffix(".sql") + ".yml", path)
        paths = [place(path if path in self.files else moved.get(plain_name(path), path)) for path in step.files]
        lines = [f"{'Work in' if n == 0 else '':7}  {path}" for n, path in enumerate(paths)]
        return "\n".join([*lines, f"Brief    {step.brief}", f"Stuck?   mediapulse hint {step.id}"])

    def _verdict(self, step: Step, manifest: Manifest) -> Verdict:
        remembered = self.grader.verdicts[step.id]
        for verdict in remembered:
            holds = (manifest.fingerprint(question) == answer for question, answer in verdict.prints.items())
            if verdict.settings == manifest.settings and all(holds):
                return verdict
        trace = Trace()
        failure = self._run(step, manifest, trace, own_upstream=False)
        if trace.needs_own_upstream:
            failure = self._run(step, manifest, trace, own_upstream=True)
        prints = {question: manifest.fingerprint(question) for question in trace.questions}
        remembered.appendleft(Verdict(failure, trace, prints, manifest.settings))
        return remembered[0]

    def _run(self, step: Step, manifest: Manifest, trace: Trace, own_upstream: bool) -> str | None:
        grader = self.grader
        project = Project(manifest, grader.world, grader.worker, grader.parse, grader.trusted, own_upstream, trace)
        try:
            grader.checks[step.id](project, grader.world)
        except Failure as failure:
            return str(failure)
        return None
