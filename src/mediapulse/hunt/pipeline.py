"""Builds models from the raw sources up, a day at a time where history matters, as a daily job would have."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Sandbox
from mediapulse.files import Files
from mediapulse.hunt_file import Bug, encoded
from mediapulse.nodes import Node
from mediapulse.table import Table
from mediapulse.world import DAYS, LAST_DAY

HOLD_ROWS = ("model", "seed", "snapshot")
Days = dict[int, Table]  # the last day, and the earlier ones too if history is made from them


def remembers(node: Node) -> bool:
    return node.config.get("materialized") in ("snapshot", "incremental")


def lineage(project: Reader, nodes: Iterable[Node], stop: Callable[[Node], bool] = lambda _: False) -> list[Node]:
    """Some nodes and all that they are built from, upstream first. Sources and those to `stop` at are left out."""
    found: dict[str, Node] = {}

    def visit(node: Node) -> None:
        if node.id in found or node.kind == "source" or stop(node):
            return
        for parent in project.parents(node):
            if parent.kind != "source" and project.is_stand_in(parent) and not stop(parent):
                raise project.broken_reference(node, parent)
            visit(parent)
        found[node.id] = project.whole(node)

    for node in nodes:
        visit(node)
    return list(found.values())


def below(project: Reader, nodes: Iterable[Node]) -> dict[str, int]:
    """The names of some nodes and of all that is built from them, each with its least distance."""
    found: dict[str, int] = {}
    level, distance = list(nodes), 0
    while level := [node for node in level if node.name not in found]:
        found |= {node.name: distance for node in level}
        level = [child for node in level for kind in HOLD_ROWS for child in project.children(node, kind)]
        distance += 1
    return found


class Pipeline:
    """One sandbox in which `targets` are built. `given` rows stand in for the nodes of those names.

    `rows` holds what the `watched` nodes held. Those in `daily` run on every day, as snapshots and incremental
    models do. Tests among the targets are not run, but all that they read is there.
    """

    def __init__(
        self,
        project: Reader,
        targets: Sequence[Node],
        given: Mapping[str, Days],
        watched: Callable[[Node], bool] = lambda _: True,
        daily: Callable[[Node], bool] = remembers,
    ) -> None:
        def is_given(node: Node) -> bool:
            return node.name in given and node.kind in HOLD_ROWS

        nodes = lineage(project, targets, is_given)
        early = lineage(project, filter(daily, nodes), is_given)
        self.rows: dict[str, Days] = {}
        self.sandbox = Sandbox(project, *nodes)
        built = set()
        for day in DAYS if early else [LAST_DAY]:
            self.sandbox.targets = today = tuple(nodes if day == LAST_DAY else early)
            self.sandbox.load(day, {name: days.get(day, days[LAST_DAY]) for name, days in given.items()})
            for node in (node for node in today if node.kind in (*HOLD_ROWS, "function")):
                if node.id not in built or node.config.get("materialized") not in ("view", "ephemeral", "seed"):
                    self.sandbox.run(node)
                    built.add(node.id)
                if node.kind in HOLD_ROWS and watched(node):
                    self.rows.setdefault(node.name, {})[day] = self.sandbox.rows(node)


class Builds:
    """What a clean project builds in one world, with any set of bugs in it. Nothing is built twice."""

    def __init__(self, read: Callable[[Files], Reader], clean: dict[str, str]) -> None:
        self.read, self.clean = read, clean
        self._readers: dict[tuple[str, ...], Reader] = {}
        self._rows: dict[tuple[str, ...], Days] = {}  # by a node's name, then those of the bugs at or above it

    def project(self, bugs: Sequence[Bug] = ()) -> Reader:
        key = tuple(sorted(bug.name for bug in bugs))
        if key not in self._readers:
            self._readers[key] = self.read(encoded(self.clean | {bug.path: bug.text for bug in bugs}))
        return self._readers[key]

    @cached_property
    def nodes(self) -> dict[str, Node]:
        return {node.name: node for kind in HOLD_ROWS for node in self.project().nodes(kind) if node.enabled}

    @cached_property
    def _daily(self) -> set[str]:
        return {node.name for node in lineage(self.project(), filter(remembers, self.nodes.values()))}

    def reach(self, bug: Bug) -> dict[str, int]:
        return below(self.project(), [self.nodes[name] for name in bug.causes])

    def rows(self, names: Iterable[str], bugs: Sequence[Bug] = ()) -> dict[str, Days]:
        names = list(names)
        reaches = {bug.name: self.reach(bug) for bug in sorted(bugs, key=lambda bug: bug.name)}
        keys = {name: (name, *(bug for bug, reach in reaches.items() if name in reach)) for name in self.nodes}
        if missing := [name for name in names if keys[name] not in self._rows]:
            project = self.project(bugs)
            given = {name: self._rows[key] for name, key in keys.items() if key in self._rows}
            targets = [project.node(name) for name in missing]
            built = Pipeline(project, targets, given, daily=lambda node: node.name in self._daily)
            self._rows |= {keys[name]: days for name, days in built.rows.items()}
        return {name: self._rows[keys[name]] for name in names}
