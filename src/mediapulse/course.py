"""The groups and steps in exercises/, and their solutions."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from mediapulse import files
from mediapulse.errors import Refusal
from mediapulse.files import Files

_PACKAGE = Path(__file__).parent
# A wheel carries the course inside the package; a checkout has it at the top.
BUNDLE = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]


@dataclass(frozen=True)
class Step:
    id: str
    folder: str  # below exercises/ and solutions/
    title: str
    points: int
    minutes: int
    files: list[str]  # to edit or create, relative to the dbt project
    hints: list[str]
    after: str | None = None  # an earlier step on the same file, which must pass first
    needs: list[str] = field(default_factory=list)  # what it runs beyond dbt, such as a server

    @property
    def group(self) -> str:
        return self.id.partition("/")[0]

    @property
    def brief(self) -> str:
        return f"exercises/{self.folder}/README.md"


@dataclass(frozen=True)
class Course:
    root: Path
    groups: dict[str, str]  # id: title
    steps: dict[str, Step]

    @classmethod
    def load(cls, root: Path) -> "Course":
        found = {path.parent: _toml(path) for path in (root / "exercises").glob("*/group.toml")}
        groups, steps = {}, {}
        for folder in sorted(found, key=lambda folder: found[folder]["order"]):
            groups[folder.name] = found[folder]["title"]
            for path in sorted(folder.glob("*/step.toml")):
                step_id = f"{folder.name}/{path.parent.name.partition('_')[2]}"
                steps[step_id] = Step(step_id, f"{folder.name}/{path.parent.name}", **_toml(path))
        return cls(root, groups, steps)

    def select(self, selectors: Sequence[str] = ()) -> list[Step]:
        """The steps of some groups and step ids, in course order. No selector means every step."""
        wanted = {selector.replace("\\", "/").strip("/") for selector in selectors}
        for unknown in sorted(wanted - self.groups.keys() - self.steps.keys()):
            same_name = [step for step in self.steps if step.partition("/")[2] == unknown]
            nearest = same_name or get_close_matches(unknown, [*self.groups, *self.steps], 1, 0.4)
            advice = f"Did you mean {' or '.join(nearest)}?" if nearest else f"Groups: {', '.join(self.groups)}."
            raise Refusal(f"There is no group or step called {unknown!r}. {advice}")
        return [step for step in self.steps.values() if not wanted or wanted & {step.id, step.group}]

    def solution_folder(self, step: Step) -> Path:
        folder = self.root / "solutions" / step.folder
        if not folder.is_dir():
            raise Refusal(f"This workspace has no solution for {step.id}. Try `mediapulse hint {step.id}`.")
        return folder

    def solution(self, steps: Iterable[Step]) -> Files:
        """The files that solve some steps. Where two edit one file, the later holds the work of both."""
        solved: Files = {}
        for step in steps:
            if step.after:
                solved = self.solution([self.steps[step.after]]) | solved
            solved |= files.read(self.solution_folder(step))
        return {path: content for path, content in solved.items() if path not in ("README.md", "answers.toml")}

    def solved_project(self) -> Files:
        return files.starter() | self.solution(self.steps.values())


def _toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))
