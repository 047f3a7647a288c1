"""The record of a class, from which every report and export is made."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from mediapulse.course import Course
from mediapulse.results import Result, StepResult

OUR_FAULT = "The grader failed on this submission. That is not the team's fault."


@dataclass(frozen=True)
class Person:
    """A row of the roster."""

    name: str = ""
    email: str = ""
    team: str = ""
    id: str = ""  # Canvas's
    sis_id: str = ""
    login: str = ""
    section: str = ""


@dataclass(frozen=True)
class Outcome:
    """What came of one project."""

    result: Result = Result([])
    problem: str = ""  # why it could not be graded
    not_started: tuple[str, ...] = ()  # open steps whose files are still as shipped
    hunt: str = ""  # which bug hunt it was graded as

    @property
    def grader_failed(self) -> bool:
        return self.problem.startswith(OUR_FAULT) or bool(self.result.having("error"))

    def to_json(self) -> dict[str, Any]:
        return self.result.to_json() | {"problem": self.problem, "not_started": self.not_started, "hunt": self.hunt}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Outcome":
        result = Result.from_json(data)
        shared = Result([*map(_shared, result.steps)], result.notes)
        return cls(shared, data["problem"], tuple(data["not_started"]), data["hunt"])


@lru_cache(maxsize=10_000)
def _shared(step: StepResult) -> StepResult:
    """Most teams get the same few messages, so a large class needs little more memory than a small one."""
    return step


@dataclass(frozen=True)
class Team:
    name: str
    outcome: Outcome
    source: str = ""  # empty if nothing was submitted
    canvas_id: str = ""
    late: bool = False
    people: tuple[Person, ...] = ()

    @property
    def result(self) -> Result:
        return self.outcome.result

    @property
    def status(self) -> str:
        return "not submitted" if not self.source else "not graded" if self.outcome.problem else "graded"

    @property
    def emails(self) -> list[str]:
        return [person.email for person in self.people if person.email]

    @cached_property
    def share(self) -> float:
        """Teams may have different steps, so they are compared by their share of the points."""
        return self.result.points / (self.result.max_points or 1)

    @cached_property
    def steps(self) -> dict[str, StepResult]:
        return {step.id: step for step in self.result.steps}

    def state(self, step: StepResult) -> str:
        return "unstarted" if step.id in self.outcome.not_started else step.status

    def to_json(self) -> dict[str, Any]:
        about = {"name": self.name, "status": self.status, "source": self.source, "late": self.late}
        return about | {"people": [asdict(person) for person in self.people]} | self.outcome.to_json()


@dataclass(frozen=True)
class Cohort:
    course: Course
    teams: list[Team]
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def steps(self) -> list[StepResult]:
        """One example of each step that any team was graded on, in course order."""
        seen = {step.id: step for team in self.teams for step in team.result.steps}
        order = {step_id: n for n, step_id in enumerate(self.course.steps)}
        return sorted(seen.values(), key=lambda step: order.get(step.id, len(order)))

    def having(self, status: str) -> list[Team]:
        return [team for team in self.teams if team.status == status]

    def ranked(self) -> Iterable[tuple[int, Team]]:
        """The graded teams, best first. Equal scores share a rank."""
        first: dict[float, int] = {}
        for place, team in enumerate(sorted(self.having("graded"), key=lambda team: -team.share), 1):
            yield first.setdefault(team.share, place), team
