"""The trainee's project as one check sees it. It notes what the check looks at, so that a verdict can be
kept until one of those things changes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from mediapulse import database
from mediapulse.engine.manifest import BUILDABLE, NAMING, Manifest
from mediapulse.engine.problems import Problem, did_you_mean, nearest, place, plain_name
from mediapulse.engine.worker import Worker
from mediapulse.errors import Failure
from mediapulse.files import Files
from mediapulse.nodes import Node
from mediapulse.world import World

Question = tuple[str, ...]


@dataclass
class Trace:
    """What one run of a check did."""

    questions: dict[Question, None] = field(default_factory=dict)
    subjects: dict[str, Node] = field(default_factory=dict)  # what it asked for by name
    needs_own_upstream: bool = False  # the SQL relies on the trainee's own upstream columns, or their order

    def add(self, other: "Trace") -> None:
        self.questions |= other.questions
        self.subjects |= other.subjects
        self.needs_own_upstream |= other.needs_own_upstream


@dataclass
class Reader:
    manifest: Manifest
    world: World
    worker: Worker
    parse: Callable[[Files, str, dict[str, Any]], Manifest]
    trusted: bool  # whether the trainee's Python may be run
    own_upstream: bool = False  # build the trainee's upstream models, and use those whose rows are right
    trace: Trace = field(default_factory=Trace)
    is_variant: bool = False

    def _ask(self, *question: str) -> list[Node]:
        self.trace.questions[question] = None
        nodes = list(getattr(self.manifest, question[0])(*question[1:]))
        # A verdict is held against the project itself, where only a node's code shows what a variant makes of it.
        for node in nodes if self.is_variant else []:
            self.trace.questions["code", node.id] = None
        return nodes

    def find(self, name: str, *kinds: str) -> Node | None:
        """A node by name, which may be disabled or a stand-in. By default, of a kind that holds rows."""
        return next((node for node in self._ask("named", name) if node.kind in (kinds or BUILDABLE)), None)

    def node(self, name: str, *kinds: str) -> Node:
        """A node that the trainee must have written. Fails the step, saying why, if it is not there."""
        node = self.find(name, *kinds)
        if not node or self.is_stand_in(node):
            raise self.missing(name, *kinds)
        if not node.enabled:
            raise Failure(f"{name} is disabled (`enabled: false`), so dbt never runs it.")
        self.trace.subjects[node.id] = node
        return node

    def subject(self, name: str) -> Node:
        """The outline of a node, for a step about its YAML alone: a stand-in will do while its SQL is broken."""
        node = next((node for node in self._ask("outlines", "named", name) if node.kind in BUILDABLE), None)
        if not node or not (node.enabled or self.is_stand_in(node)):
            return self.node(name)
        self.trace.subjects[node.id] = node
        return node

    def whole(self, node: Node) -> Node:
        """The node of an outline. From here on the verdict rests on its SQL too."""
        return next(iter(self._ask("with_id", node.id)), node)

    def nodes(self, kind: str) -> list[Node]:
        """Every model, test, unit_test, source, exposure, group, macro or doc. Prefer asking by name."""
        return self._ask("of_kind", kind)

    def children(self, node: Node, kind: str) -> list[Node]:
        return self._ask("children", node.id, kind)

    def parents(self, node: Node) -> list[Node]:
        """In outline, so that an edit to a model does not regrade the steps that are handed its right rows."""
        ids = self.whole(node).parents
        return [parent for node_id in ids for parent in self._ask("outlines", "with_id", node_id)]

    def is_stand_in(self, node: Node) -> bool:
        return node.path in self.manifest.stand_ins

    def file(self, path: str) -> bytes | None:
        self.trace.questions["file", path] = None
        return self.manifest.files.get(path)

    def paths(self, folder: str = "") -> list[str]:
        self.trace.questions[("paths", folder) if folder else ("paths",)] = None
        return [path for path in self.manifest.files if path.startswith(folder)]

    def problems(self, name: str) -> list[Problem]:
        """The unreadable or misread files that mention a name."""
        name = name.rpartition(".")[2]
        self.trace.questions["problems", name] = None
        return [problem for problem in self.manifest.problems if name in problem.names]

    def variant(
        self, files: Files | None = None, target: str | None = None, variables: dict[str, Any] | None = None
    ) -> Self:
        """The project parsed again: with files changed, for the target `prod`, or with --vars."""
        base = self.manifest
        self.file("dbt_project.yml")  # like these macros, it may say something else for the variant
        for name in NAMING:
            self._ask("named", name)
        manifest = self.parse(base.files | (files or {}), target or base.target, base.variables | (variables or {}))
        return replace(self, manifest=manifest, is_variant=True)

    def rare(self) -> Self:
        """The project in `world.rare`."""
        return replace(self, world=self.world.rare)

    def raw_name(self, child: Node, source: Node) -> str:
        """The raw table that a source stands for."""
        world = self.world
        if source.name in world.sources_to_declare:
            return world.sources_to_declare[source.name]
        if self.is_stand_in(source):
            raise self.broken_reference(child, source)
        if source.table not in world.raw or source.data["database"].lower() != database.NAME:
            where = f"{source.data['database']}.{source.table}"
            raise Failure(
                f"{place(source.path)}: the source {source.name} points at {where}, which does not exist."
                + did_you_mean(source.table, world.raw)
            )
        return source.table

    def missing(self, name: str, *kinds: str) -> Failure:
        kind = " or ".join(kinds) or "model"
        problems = self.problems(name)
        # A file that defines the name explains its absence better than one that only describes it.
        if defining := [p for p in problems if not p.in_yaml or kind in ("source", "snapshot", "exposure", "group")]:
            return Failure(defining[0].message)
        other = self.find(name)
        if other and not self.is_stand_in(other):
            return Failure(f"{name} must be a {kind}, but {place(other.path)} makes it a {other.kind}.")
        text = f"The project has no {kind} called {name} yet."
        for path in self.paths():
            if plain_name(path) in (f"{name}.sql", f"{name}.csv", f"{name}.yml") and not (
                path.endswith("ml") and kind != "snapshot"
            ):
                advice = "Check its folder, and that it is written the way dbt expects for that kind."
                return Failure(f"{text} {place(path)} exists, but dbt finds no {kind} in it. {advice}")
        known = {*self.world.models, *self.world.raw, *self.world.sources_to_declare}
        own = [n.name for kind in kinds or BUILDABLE for n in self.manifest.of_kind(kind) if n.name not in known]
        similar = nearest(name, own, 0.8)
        return Failure(f"{text} There is one called {similar}: is that a typo?" if similar else text)

    def broken_reference(self, child: Node, parent: Node) -> Failure:
        """Why `child` cannot have the stand-in that it refers to."""
        if problems := [p for p in self.problems(parent.name) if p.in_yaml == (parent.kind == "source")]:
            return Failure(problems[0].message)
        self.paths()
        kinds = ("source",) if parent.kind == "source" else ("model", "seed", "snapshot")
        names = {node.name for kind in kinds for node in self.manifest.of_kind(kind)}
        lines = (self.file(child.path) or b"").decode(errors="replace").splitlines()
        word = rf"""['"]{re.escape(parent.data["name"])}['"]"""
        line = next((n for n, text in enumerate(lines, 1) if re.search(word, text)), None)
        text = f"this refers to {parent.name}, but the project has no {kinds[0]} of that name."
        return Failure(f"{place(child.path, line)}: {text}{did_you_mean(parent.name, names)}")
