"""Chooses the files that dbt gets to see, so that one bad file cannot stop the whole project."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import yaml
from pathspec import GitIgnoreSpec

from mediapulse import files as project_files
from mediapulse.engine import lint_yaml
from mediapulse.engine.problems import YAML, Problem, did_you_mean, place
from mediapulse.errors import Failure
from mediapulse.files import Files

FOLDERS = {
    "model-paths": "models",
    "seed-paths": "seeds",
    "snapshot-paths": "snapshots",
    "analysis-paths": "analyses",
    "test-paths": "tests",
    "macro-paths": "macros",
    "function-paths": "functions",
    "docs-paths": "models",
}
STAND_IN = b"select null as stand_in"
CLOCK = "macros/story_clock.sql"
REF = re.compile(rb"""\bref\(\s*['"]([\w-]+)['"]\s*\)""")
SOURCE = re.compile(rb"""\bsource\(\s*['"](\w+)['"]\s*,\s*['"](\w+)['"]\s*\)""")
NOT_FOUND = re.compile(r"depends on a (?:node|source) named '(\w+(?:\.\w+)?)' which was not found")
SNAPSHOT = re.compile(rb"{%-?\s*snapshot\s+(\w+)")


class Intake:
    """Sets aside what dbt would stop on, and adds a stand-in for whatever is then referred to but missing."""

    def __init__(self, given: Files, course_models: Collection[str]) -> None:
        self.given = given
        self.problems: list[Problem] = []
        self.kept: Files = {}
        self.emptied: set[str] = set()
        self.computed: set[bytes] = set()  # calls of ref() and source() whose names only Jinja spells out
        self.settings, self.folders = self._read_settings()
        # Stand-ins are written into these folders, before dbt has looked at them.
        for folder in (folder for folders in self.folders.values() for folder in folders):
            if PureWindowsPath(folder).anchor or ".." in PureWindowsPath(folder).parts:
                raise Failure(f"{place('dbt_project.yml')}: {folder} leads out of the project. Use folders inside it.")
        ignored = GitIgnoreSpec.from_lines(given.get(".dbtignore", b"").decode("utf-8-sig", "replace").splitlines())
        inside = tuple(folder for folders in self.folders.values() for folder in folders)
        for path, content in given.items():
            if path in ("dbt_project.yml", "selectors.yml") or (
                path.startswith(inside) and not ignored.match_file(path)
            ):
                self._admit(path, content)
        self._find_twins()
        self._find_orphans(course_models)
        for path in given.keys() & {"packages.yml", "dependencies.yml"}:
            if re.search(rb"(?m)^\s*-\s*(package|git|tarball|private):", given[path]):
                self._note(
                    path, "packages from the network are not installed for grading, so their macros are missing."
                )

    def set_aside(self, path: str, text: str, line: int | None = None) -> None:
        self._note(path, text, line)
        self.kept.pop(path, None)
        if self._is_model(path):
            self.emptied.add(path)

    def learn_name(self, message: str) -> bool:
        """Whether dbt's message names something missing that can get a stand-in, and has none yet."""
        known = len(self.computed)
        for name in NOT_FOUND.findall(message):
            call = "source('{}', '{}')".format(*name.split(".")) if "." in name else f"ref('{name}')"
            self.computed.add(call.encode())
        return len(self.computed) > known

    def for_dbt(self) -> tuple[Files, set[str]]:
        """The files to parse, and which of them are stand-ins."""
        stand_ins = dict.fromkeys(self.emptied, STAND_IN)
        defined = {*self._definitions(), *(PurePosixPath(path).stem for path in self.emptied)}
        folder = f"{self.folders['model-paths'][0]}_stand_ins"
        text = b"\n".join(content for path, content in self.kept.items() if not path.endswith(".csv"))
        text = b"\n".join([text, *self.computed])
        for name in {name.decode() for name in REF.findall(text)} - defined:
            stand_ins[f"{folder}/{name}.sql"] = STAND_IN
        for source, table in {(a.decode(), b.decode()) for a, b in SOURCE.findall(text)}:
            if f"{source}.{table}" not in defined:
                declaration = f"sources: [{{name: '{source}', tables: [{{name: '{table}'}}]}}]"
                stand_ins[f"{folder}/{source}.{table}.yml"] = declaration.encode()
        shipped = project_files.starter()
        ours = {path: content for path, content in shipped.items() if path.startswith("dbt_packages/")}
        if b"duckdb__current_timestamp" not in text:
            ours[f"{self.folders['macro-paths'][0]}_story_clock.sql"] = shipped[CLOCK]
        return dict(sorted((self.kept | stand_ins | ours).items())), set(stand_ins)

    def _read_settings(self) -> tuple[dict[str, Any], dict[str, list[str]]]:
        path = "dbt_project.yml"
        if path not in self.given:
            raise Failure(f"{place(path)} is missing, so dbt cannot read the project.")
        self._admit(path, self.given[path])
        if path not in self.kept:
            raise Failure(self.problems[0].message)
        try:
            settings = dict(yaml.safe_load(self.given[path].decode("utf-8-sig")))
            return settings, {
                key: [f"{PurePosixPath(folder)}/" for folder in settings.get(key) or [usual]]
                for key, usual in FOLDERS.items()
            }
        except (yaml.YAMLError, TypeError, ValueError):
            raise Failure(f"{place(path)}: dbt expects settings such as `name:` here, and lists of folders.") from None

    def _is_model(self, path: str) -> bool:
        return path.lower().endswith(".sql") and path.startswith(tuple(self.folders["model-paths"]))

    def _note(self, path: str, text: str, line: int | None = None) -> None:
        problem = Problem.of(path, self.given.get(path, b""), text, line)
        if problem not in self.problems:
            self.problems.append(problem)

    def _admit(self, path: str, content: bytes) -> None:
        name = PurePosixPath(path)
        suffix = name.suffix.lower()
        is_settings = path == "dbt_project.yml"
        refuse = self._note if is_settings else self.set_aside
        if suffix == ".txt" and PurePosixPath(name.stem).suffix.lower() in (".sql", ".csv", ".md", *YAML):
            self._note(path, f"dbt ignores this file because its name ends in .txt. Rename it to {name.stem}.")
        elif suffix == ".xlsx":
            self._note(path, f"dbt does not read workbooks. Save it as CSV UTF-8, named {name.stem}.csv.")
        elif suffix == ".py":
            self._note(path, "Python models are not run for grading. Write it in SQL.")
        elif suffix in (".sql", ".csv", ".md", *YAML):
            try:
                text = content.decode("utf-8-sig")
            except UnicodeDecodeError as error:
                refuse(
                    path,
                    "dbt cannot read this file's encoding. Save it as UTF-8.",
                    content.count(b"\n", 0, error.start) + 1,
                )
                return
            if "\0" in text:
                refuse(path, "this looks like UTF-16, which dbt cannot read. Save it as UTF-8.")
                return
            if suffix in YAML:
                properties = lint_yaml.read(text)
                if not properties.readable:
                    refuse(path, properties.mistakes[0][1], properties.mistakes[0][0])
                    return
                for line, mistake in properties.mistakes if "/" in path else []:
                    self._note(path, mistake, line)
            elif not text.strip() and self._is_model(path):
                refuse(path, "this file is empty, so dbt ignores it. Has it been saved?")
                return
            self.kept[path] = content

    def _properties(self) -> dict[str, lint_yaml.Properties]:
        described = {path: text for path, text in self.kept.items() if "/" in path and path.lower().endswith(YAML)}
        return {path: lint_yaml.read(text.decode("utf-8-sig")) for path, text in described.items()}

    def _definitions(self) -> dict[str, list[str]]:
        """The files that define each name that ref() or source() can reach."""
        paths = defaultdict(list)
        for path, content in self.kept.items():
            if self._is_model(path) or (
                path.lower().endswith(".csv") and path.startswith(tuple(self.folders["seed-paths"]))
            ):
                paths[PurePosixPath(path).stem].append(path)
            elif path.startswith(tuple(self.folders["snapshot-paths"])):
                for name in SNAPSHOT.findall(content):
                    paths[name.decode()].append(path)
        for path, properties in self._properties().items():
            for name in properties.defines:
                paths.setdefault(name, [path])
        return paths

    def _find_twins(self) -> None:
        for name, paths in self._definitions().items():
            # dbt allows twins when all but one are disabled, and says so itself if they are not.
            if len(set(paths)) > 1 and not any(b"enabled" in self.kept.get(path, b"") for path in paths):
                others = " and ".join(map(place, paths[1:]))
                self._note(paths[0], f"{others} is also called {name}, and names must be unique. Keep only one.")
                for path in paths:
                    self.kept.pop(path, None)

    def _find_orphans(self, course_models: Collection[str]) -> None:
        names = {*self._definitions(), *course_models}
        names |= {PurePosixPath(path).stem for path in self.given if path.lower().endswith((".sql", ".csv", ".py"))}
        for path, properties in self._properties().items():
            for line, section, name in properties.describes:
                if name not in names:
                    text = f"this describes {name}, but none of the project's {section} has that name, so dbt drops"
                    hint = did_you_mean(name, names)
                    problem = Problem.of(path, self.given[path], f"{text} its tests and descriptions.{hint}", line)
                    meant = re.findall(r"mean (\S+)\?", hint)
                    self.problems.append(Problem(path, problem.message, (*problem.names, *meant)))
