"""A step's known answers: other right ones and plausible wrong ones, written as edits to its solution."""

import tomllib
from dataclasses import dataclass, field

from mediapulse.course import Course, Step
from mediapulse.files import Files


@dataclass(frozen=True)
class Answer:
    step: Step
    right: bool
    name: str
    says: str = ""  # words that the failure must hold
    file: str = ""  # the file that `edits` and `text` are about; the step's first by default
    edits: list[list[str]] = field(default_factory=list)  # [old, new] pairs
    text: str | None = None  # the whole file
    write: dict[str, str] = field(default_factory=dict)  # more files, by path
    delete: list[str] = field(default_factory=list)
    bug: str = ""  # for a wrong answer that reads like honest work and spoils data: its kind, for hunts

    @property
    def path(self) -> str:
        return self.file or self.step.files[0]

    def applied_to(self, solved: Files) -> Files:
        project = solved | {path: text.encode() for path, text in self.write.items()}
        if self.text is not None:
            project[self.path] = self.text.encode()
        for old, new in self.edits:
            if old.encode() not in project[self.path]:
                raise ValueError(f"{self.step.id}, {self.name!r}: {self.path} does not hold {old!r}")
            project[self.path] = project[self.path].replace(old.encode(), new.encode())
        return {path: content for path, content in project.items() if path not in self.delete}


def known_answers(course: Course, step: Step) -> list[Answer]:
    listed = tomllib.loads((course.solution_folder(step) / "answers.toml").read_text(encoding="utf-8"))
    return [Answer(step, kind == "right", **entry) for kind in ("right", "wrong") for entry in listed.get(kind, [])]
