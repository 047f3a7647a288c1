"""The one record that every report is made from."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Status = Literal["passed", "failed", "blocked", "skipped", "error"]


@dataclass(frozen=True)
class StepResult:
    id: str
    title: str
    status: Status
    points: int
    max_points: int
    message: str = ""

    @property
    def group(self) -> str:
        return self.id.partition("/")[0]

    @property
    def headline(self) -> str:
        return self.message.partition("\n")[0]


@dataclass(frozen=True)
class Result:
    steps: list[StepResult]
    notes: list[str] = field(default_factory=list)  # faulty files that cost none of these steps

    @property
    def points(self) -> int:
        return sum(step.points for step in self.steps)

    @property
    def max_points(self) -> int:
        return sum(step.max_points for step in self.steps)

    @property
    def exit_code(self) -> int:
        return 2 if self.having("error") else 1 if self.having("failed", "blocked") else 0

    def having(self, *statuses: Status) -> list[StepResult]:
        return [step for step in self.steps if step.status in statuses]

    def by_group(self) -> dict[str, "Result"]:
        groups = dict.fromkeys(step.group for step in self.steps)
        return {group: Result([step for step in self.steps if step.group == group]) for group in groups}

    def next_step(self) -> StepResult | None:
        """The first open step of the group that is furthest along, since a team works through one group."""
        groups = [group for group in self.by_group().values() if group.having("failed", "error")]
        current = max(groups, key=lambda group: len(group.having("passed")), default=None)
        return current.having("failed", "error")[0] if current else None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"points": self.points, "max_points": self.max_points}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Result":
        steps: Iterable[dict[str, Any]] = data["steps"]
        return cls([StepResult(**step) for step in steps], data["notes"])
