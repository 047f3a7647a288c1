"""hunt.toml: all that grading a hunt needs, so that neither the catalogue nor the solutions are ever asked again."""

import base64
import hashlib
import json
import re
import textwrap
import tomllib
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mediapulse import files
from mediapulse.course import Course, Step
from mediapulse.errors import Refusal
from mediapulse.files import Files

FILE = "hunt.toml"
FORMAT = 1
MAX_BUGS = 10
POINTS = 10  # for each half of a ticket
OPEN = ("seed", "difficulty", "groups", "team")


@dataclass(frozen=True)
class Bug:
    name: str  # the step and the wrong answer that it comes from
    kind: str
    path: str
    text: str  # that file with the bug in it
    causes: list[str]  # the models, seeds or snapshots that the file defines


@dataclass(frozen=True)
class Ticket:
    bug: Bug
    mart: str
    title: str
    reporter: str
    complaint: str
    distance: int  # how many models the cause lies above the mart
    tests: dict[str, str]  # the key's, by path
    fix_hints: list[str]
    test_hints: list[str]


@dataclass(frozen=True)
class Hunt:
    seed: int
    difficulty: str
    groups: list[str]
    team: str
    tickets: list[Ticket] = field(repr=False)
    clean: dict[str, str] = field(repr=False)  # the dbt project before the bugs were planted
    made_up: list[str] = field(repr=False)  # columns such as surrogate keys, whose values are anybody's choice
    tolerance: dict[str, float] = field(repr=False)  # for columns that the handbook allows to be rounded

    def __hash__(self) -> int:
        return hash(self.label)

    @property
    def label(self) -> str:
        owner = f"{self.team}'s hunt" if self.team else "the hunt"
        return f"{owner} (seed {self.seed}, bugs {len(self.tickets)}, {self.difficulty}, {' '.join(self.groups)})"

    @property
    def by_id(self) -> dict[str, Ticket]:
        return {f"ticket{number}": ticket for number, ticket in enumerate(self.tickets, 1)}

    def project(self, fixed: list[Ticket] | None = None, tested: list[Ticket] | None = None) -> Files:
        """The dbt project as it was handed out, or with some of the key's fixes and tests."""
        texts = self.clean | {t.bug.path: t.bug.text for t in self.tickets if t not in (fixed or [])}
        texts |= {path: text for ticket in tested or [] for path, text in ticket.tests.items()}
        return encoded(texts) | {FILE: self.to_toml()}

    def course(self, root: Path) -> Course:
        """Each ticket is a group of two steps. They list no files, since that would name the cause."""
        steps: list[Step] = []
        for name, ticket in self.by_id.items():
            fix = Step(f"{name}/fix", name, ticket.title, POINTS, 30, [], ticket.fix_hints)
            title = "Add a test that would have caught it"
            steps += fix, Step(f"{name}/test", name, title, POINTS, 15, [], ticket.test_hints, after=fix.id)
        return Course(root, {name: t.title for name, t in self.by_id.items()}, {step.id: step for step in steps})

    def to_toml(self) -> bytes:
        sealed = asdict(self)
        shown = {"format": FORMAT, "bugs": len(self.tickets)} | {key: sealed.pop(key) for key in OPEN}
        seal = base64.b64encode(_scrambled(zlib.compress(json.dumps(sealed).encode()), shown)).decode()
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in shown.items()]
        head = "# This project is a bug hunt. The grader needs this file as it is: hand it in with your work."
        return "\n".join([head, *lines, 'seal = """', *textwrap.wrap(seal, 100), '"""', ""]).encode()


def encoded(texts: dict[str, str]) -> Files:
    return {path: text.encode() for path, text in texts.items()}


def _scrambled(content: bytes, shown: dict[str, object]) -> bytes:
    """Its own inverse. It stops a glance or a grep, and ties the seal to the options. It is no secret."""
    stream = hashlib.shake_256(json.dumps(shown, sort_keys=True).encode()).digest(len(content))
    return (int.from_bytes(content) ^ int.from_bytes(stream)).to_bytes(len(content))


def parse(content: bytes) -> Hunt:
    try:
        shown = tomllib.loads(content.decode("utf-8-sig"))
        if shown["format"] > FORMAT:
            raise Refusal(f"{FILE} was written by a newer MediaPulse. Upgrade this one.")
        packed = _scrambled(base64.b64decode(shown.pop("seal")), shown)
        unpacker = zlib.decompressobj()
        sealed = json.loads(unpacker.decompress(packed, files.MAX_FILE_BYTES))
        tickets = [Ticket(**entry | {"bug": Bug(**entry["bug"])}) for entry in sealed.pop("tickets")]
        hunt = Hunt(**{key: shown[key] for key in OPEN}, tickets=tickets, **sealed)
        # These files will be written to a scratch folder, and the hunt may come from anybody.
        inside = all(re.fullmatch(r"\.dbtignore|[\w-]+(/[\w-]+)*\.\w+", path) for path in hunt.project(tested=tickets))
        if unpacker.eof and inside and 0 < len(tickets) <= MAX_BUGS:
            return hunt
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, zlib.error):
        pass
    raise Refusal(f"{FILE} has been changed or damaged. Copy it back from the hunt as it was handed out.")


def in_folder(project: Path) -> Hunt | None:
    return in_files({FILE: (project / FILE).read_bytes()}) if (project / FILE).is_file() else None


def in_files(project: Files) -> Hunt | None:
    return parse(project[FILE]) if FILE in project else None


def under(folder: Path) -> list[Hunt]:
    """The hunt in a project or a workspace, or those in a folder of teams' workspaces."""
    projects = [folder, folder / files.PROJECT, *sorted(folder.glob(f"*/{files.PROJECT}"))]
    if hunts := [hunt for project in projects if (hunt := in_folder(project))]:
        return hunts
    raise Refusal(f"{folder} holds no bug hunt: there is no {files.PROJECT}/{FILE} in it, or in a folder of it.")
