"""What hunts are made from: each group's solved files, its report pages, and the wrong answers tagged `bug`."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from mediapulse import files
from mediapulse.answers import known_answers
from mediapulse.course import BUNDLE, Course
from mediapulse.engine.reader import Reader
from mediapulse.files import Files
from mediapulse.hunt.pipeline import HOLD_ROWS
from mediapulse.hunt_file import Bug

FOLDER = Path(__file__).parent / "groups"
SHARED = (".dbtignore", "dbt_project.yml", "profiles.yml", "macros/story_clock.sql")
COMMENT = re.compile(r"(?m)^[ \t]*(--.*|\{#(?s:.*?)#\})\n")


@dataclass(frozen=True)
class Page:
    """A small mart that people look at. Its first column labels its rows."""

    name: str
    title: str
    reporter: str
    figures: dict[str, str]  # column: a complaint about it, with {row}, {got} and {right}


@dataclass(frozen=True)
class Group:
    id: str
    files: list[str]  # patterns: its part of the solved project
    leave_out: list[str]
    keep_tests: list[str]  # files whose tests no bug can trip
    notes: str  # for the handbook: the choices that the briefs leave open and the project has made
    made_up: list[str]
    tolerance: dict[str, float]
    room: dict[str, int]  # how many bugs it has room for, by difficulty
    pages: list[Page]
    own: Files  # what only hunts have
    tests: dict[str, dict[str, str]]  # the key's, by cause and then by path


@cache
def course() -> Course:
    return Course.load(BUNDLE)


@cache
def groups() -> dict[str, Group]:
    return {name: _group(name) for name in course().groups if (FOLDER / name).is_dir()}


def _group(name: str) -> Group:
    own = files.read(FOLDER / name)
    settings: dict[str, Any] = {"leave_out": [], "keep_tests": [], "notes": "", "made_up": [], "tolerance": {}}
    settings |= tomllib.loads(own.pop("group.toml").decode())
    pages = [Page(page, **entry) for page, entry in settings.pop("pages").items()]
    tests: dict[str, dict[str, str]] = {}
    for path in [path for path in own if path.startswith("tests/")]:
        _, cause, file = path.split("/")
        tests.setdefault(cause, {})[f"tests/{file}"] = own.pop(path).decode()
    return Group(name, pages=pages, own=own, tests=tests, **settings)


@cache
def _solved(group: str) -> Files:
    return files.starter() | course().solution(course().select([group]))


def _matches(path: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in patterns)


def clean_project(chosen: Sequence[Group]) -> dict[str, str]:
    project = {path: files.starter()[path].decode() for path in SHARED}
    for group in chosen:
        for path, content in _solved(group.id).items():
            if _matches(path, group.files) and not _matches(path, group.leave_out):
                project[path] = _tidy(group, path, content)
        project |= {path: content.decode() for path, content in group.own.items()}
    if not any(path.startswith("models/marts/billing/") for path in project):  # dbt warns of unused settings
        project["dbt_project.yml"] = re.sub(r" +billing:\n +\+schema: .*\n", "", project["dbt_project.yml"])
    settings = yaml.safe_load(project["dbt_project.yml"])
    _drop_unused(settings["models"][settings["name"]], "models/", project)
    project["dbt_project.yml"] = "\n".join(yaml.safe_dump({k: v}, sort_keys=False) for k, v in settings.items())
    return {path: text for path, text in sorted(project.items()) if text.strip()}


def _drop_unused(configs: dict[str, Any], folder: str, project: dict[str, str]) -> None:
    """dbt warns on every run about the settings of a folder that is not there."""
    for name in [name for name in configs if not name.startswith("+")]:
        if any(path.startswith(f"{folder}{name}/") for path in project):
            _drop_unused(configs[name], f"{folder}{name}/", project)
        else:
            del configs[name]


def _tidy(group: Group, path: str, content: bytes) -> str:
    """Without the solutions' comments and tests, which would point at a planted bug."""
    text = content.decode()
    if path.endswith(".sql"):
        return COMMENT.sub("", text).lstrip("\n")
    return without_tests(text) if path.endswith(".yml") and not _matches(path, group.keep_tests) else text


def without_tests(text: str) -> str:
    """Cuts lines out of block-style YAML, so that the rest keeps its looks."""

    def last_line(node: yaml.Node) -> int:
        if isinstance(node, yaml.ScalarNode) or getattr(node, "flow_style", False):
            return int(node.end_mark.line - (node.end_mark.column == 0))
        return last_line(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])

    cut: set[int] = set()

    def is_cut(node: yaml.Node, under: str = "") -> bool:
        """Whether nothing that is worth keeping is left of a node."""
        if isinstance(node, yaml.ScalarNode):
            return False
        if isinstance(node, yaml.SequenceNode):
            gone = [item for item in node.value if is_cut(item, under)]
            cut.update(line for item in gone for line in range(item.start_mark.line, last_line(item) + 1))
            return bool(gone) and len(gone) == len(node.value)
        left = []
        for key, value in node.value:
            if key.value in ("tests", "data_tests", "unit_tests") or is_cut(value, key.value):
                cut.update(range(key.start_mark.line, last_line(value) + 1))
            else:
                left.append(key.value)
        return left == ["name"] and under in ("columns", "models") if under else not set(left) - {"version"}

    if not (root := yaml.compose(text, yaml.SafeLoader)) or is_cut(root):
        return ""
    lines = text.splitlines(keepends=True)
    kept = "".join(line for n, line in enumerate(lines) if n not in cut and not line.lstrip().startswith("#"))
    return re.sub(r"\n{3,}", "\n\n", kept).strip("\n") + "\n"


def bugs(group: Group, project: Reader) -> Iterator[Bug]:
    """A group's bugs. `project` is the clean one, which says what each file defines."""
    solved, nodes = _solved(group.id), [node for kind in HOLD_ROWS for node in project.nodes(kind)]
    made_from = {
        node.name: {node.path, node.yaml_path, *(macro.path for macro in project.manifest.macros_used(node))}
        for node in nodes
    }
    for step in course().select([group.id]):
        for answer in known_answers(course(), step):
            if answer.bug:
                text = _tidy(group, answer.path, answer.applied_to(solved)[answer.path])
                causes = [name for name, paths in made_from.items() if answer.path in paths]
                yield Bug(f"{step.id}: {answer.name}", answer.bug, answer.path, text, causes)
