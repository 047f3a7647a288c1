"""A parsed project: its nodes, and the problems of the files that had to be set aside to parse it."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any

from mediapulse.engine import lint_yaml
from mediapulse.engine.explain import describe, explain
from mediapulse.engine.intake import Intake
from mediapulse.engine.problems import Problem
from mediapulse.engine.worker import Worker, WorkerDied
from mediapulse.errors import Failure
from mediapulse.files import Files, digest
from mediapulse.nodes import Fault, Node, Runaway

BUILDABLE = ("model", "seed", "snapshot", "analysis", "source", "function")
MAX_SET_ASIDE = 25
# Macros with such names are called by dbt itself, so that any node may depend on them.
HOOKED = re.compile(
    r"__|^(generate|materialization|get|create|snapshot|should|is|make|run|load|drop|rename|build|collect)_"
    r"|^(ref|source|config|var|statement)$"
)
# These run only in a parse, so that all they do shows in the nodes.
NAMING = ("generate_schema_name", "generate_alias_name", "generate_database_name")
NODE_SECTIONS = ("models", "seeds", "snapshots", "sources", "data_tests", "tests", "unit_tests")  # of dbt_project.yml


class Manifest:
    def __init__(
        self,
        worker: Worker,
        files: Files,
        course_models: Collection[str],
        runaways: dict[str, Runaway],
        target: str = "dev",
        variables: dict[str, Any] | None = None,
    ) -> None:
        """Raises `Failure` if nothing can be parsed. `runaways` spares a second wait for the same file."""
        self.files, self.target, self.variables = files, target, variables or {}
        intake = Intake(files, course_models)
        self.models_folder = intake.folders["model-paths"][0]
        self._project_wide = {key: value for key, value in intake.settings.items() if key not in NODE_SECTIONS}
        macros = [content for content in intake.kept.values() if b"macro" in content]
        for _ in range(MAX_SET_ASIDE):
            parsed, self.stand_ins = intake.for_dbt()
            self.request = digest(parsed, target, variables), parsed, target, self.variables
            try:
                for fault in runaways.values():
                    if fault.path in intake.kept and runaways.get(digest(files[fault.path], macros)) is fault:
                        raise fault
                self.all: list[Node] = worker.call("parse", *self.request)
                break
            except WorkerDied:
                raise
            except Fault as fault:
                if intake.learn_name(fault.message):
                    continue
                if fault.path not in intake.kept or fault.path == "dbt_project.yml":
                    raise Failure(f"dbt cannot parse the project. {describe(fault, files)}") from None
                if isinstance(fault, Runaway):
                    runaways[digest(files[fault.path], macros)] = fault
                intake.set_aside(fault.path, *explain(fault, files))
        else:
            first = intake.problems[0].message if intake.problems else "one that refers to many missing models."
            raise Failure(f"dbt cannot parse {MAX_SET_ASIDE} or more of the project's files. The first is {first}")
        self.by_id = {node.id: node for node in sorted(self.all, key=lambda node: node.enabled)}
        self.problems = intake.problems + self._misspelt_configs()
        self._prints: dict[str, str] = {}
        self.builds: dict[Any, Any] = {}  # what `checks.model` has built of it, for the other steps on that model

    def _misspelt_configs(self) -> list[Problem]:
        problems = []
        for node in self.all:
            for key in node.data.get("config_call_dict", ()) if node.path.endswith(".sql") else ():
                if mistake := lint_yaml.misspelt(key, lint_yaml.CONFIG_KEYS):
                    content = self.files.get(node.path, b"")
                    line = content.partition(key.encode())[0].count(b"\n") + 1
                    problems.append(Problem.of(node.path, content, mistake, line))
        return problems

    # The questions that checks ask. Each answer is a list of nodes, so that `fingerprint` can cover them all.

    def named(self, name: str) -> list[Node]:
        return self._by_name.get(name.lower(), [])

    def with_id(self, node_id: str) -> list[Node]:
        return [self.by_id[node_id]] if node_id in self.by_id else []

    def of_kind(self, kind: str) -> list[Node]:
        return self._by_kind.get(kind, [])

    def children(self, node_id: str, kind: str) -> list[Node]:
        return [node for node in self.of_kind(kind) if node.enabled and node_id in node.parents]

    def outlines(self, question: str, *arguments: str) -> list[Node]:
        """The answer to another question, for a check that will not run those nodes or read their text."""
        return [node.outline for node in getattr(self, question)(*arguments)]

    @cached_property
    def _by_kind(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in self.all:
            if node.path not in self.stand_ins:
                found[node.kind].append(node)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for node in sorted(self.all, key=lambda node: (not node.enabled, node.kind == "analysis")):
            found[node.name.lower()].append(node)
            if node.name != node.data["name"] and node.data.get("version", "") == node.data.get("latest_version"):
                found[node.data["name"].lower()].append(node)
        return found

    def fingerprint(self, question: tuple[str, ...]) -> str:
        """Changes whenever the answer to a question does, or what its nodes would do when run."""
        name, *arguments = question
        if name == "file":
            return digest(self.files.get(arguments[0]))
        if name == "paths" and arguments:
            return digest(sorted(path for path in self.files if path.startswith(arguments[0])))
        if name == "paths":
            return digest(sorted(self.files), sorted(self._by_name))
        if name == "problems":
            return digest([p for p in self.problems if arguments[0] in p.names])
        if name == "outlines":
            return digest([(node.data, node.path in self.stand_ins) for node in self.outlines(*arguments)])
        if name == "code":
            return digest([self._code_print(node) for node in self.with_id(*arguments)])
        return digest([self._print(node) for node in getattr(self, name)(*arguments)])

    @cached_property
    def settings(self) -> str:
        """A fingerprint of what can change any node."""
        macros = [macro for macro in self.of_kind("macro") if macro.name not in NAMING]
        hooked = [self._print(macro) for macro in macros if macro.data["known_to_dbt"] or HOOKED.search(macro.name)]
        hooks = [self._print(hook) for hook in self.of_kind("operation")]
        return digest(self._project_wide, hooked, hooks)

    def macros_used(self, node: Node) -> list[Node]:
        """Found by name, since dbt's own list misses calls in branches that a parse does not take."""
        macros, used = self.of_kind("macro"), {}
        texts = [node.code + repr([node.data.get(key) for key in ("config", "test_metadata", "loaded_at_query")])]
        while texts:
            words = set(re.findall(r"\w+", texts.pop()))
            for macro in macros:
                called = {macro.name, macro.name.removeprefix("test_")} & words or "context" in words
                if called and macro.id not in used:
                    used[macro.id] = macro
                    texts.append(macro.data["macro_sql"])
        return list(used.values())

    def _print(self, node: Node) -> str:
        if node.id not in self._prints:
            self._prints[node.id] = digest(node.kind == "macro" or node.data, self._code_print(node))
        return self._prints[node.id]

    def _code_print(self, node: Node) -> str:
        """Its own text, and that of the macros that it calls."""
        if node.kind == "macro":
            node = Node(node.id, {"raw_code": node.data["macro_sql"], "original_file_path": node.path})
        text = None if node.path.endswith((".yml", ".yaml")) else self.files.get(node.path)
        helpers = [(macro.path, macro.data["macro_sql"]) for macro in self.macros_used(node)]
        whole = self.request[0] if re.search(r"\bgraph\.", repr(helpers) + node.code) else None
        return digest(node.code, helpers, text, node.path in self.stand_ins, whole)
