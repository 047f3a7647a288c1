"""A fresh database in which a step's nodes run on correct inputs."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, TypeVar

from mediapulse.engine import lint_seed, row_limit, snapshot_columns
from mediapulse.engine.diff import Diff
from mediapulse.engine.explain import describe
from mediapulse.engine.problems import place
from mediapulse.engine.reader import Reader
from mediapulse.engine.worker import WorkerDied
from mediapulse.errors import Failure
from mediapulse.nodes import Fault, Node, Runaway
from mediapulse.table import Table
from mediapulse.world import LAST_DAY, clock
from mediapulse.world.base import Daily

Given = Mapping[str, Table]
Value = TypeVar("Value")
# `union all select *` matches columns by position, and their order upstream is the trainee's to choose.
POSITIONAL = re.compile(
    r"\b(union|intersect|except)(\s+(all|distinct))?[\s(]+(select\s+(\w+\.)?\*|from\b|{%)", re.IGNORECASE
)


class Sandbox:
    """Walking up from `targets`, sources and the course's models are loaded with their right rows. Models
    of the trainee's own in between are built. Opening a sandbox ends the one before it.
    """

    def __init__(self, project: Reader, *targets: Node) -> None:
        self.project, self.targets = project, targets
        self.inputs: dict[str, Table] = {}  # as last loaded, by name
        self._loaded: dict[str, Table] = {}
        self._ids: dict[str, str] = {}
        self._between: list[Node] = []  # the trainee's own models, as the last load built them
        self._substituted = False
        self.call("open", *project.manifest.request)

    def switch(self, variant: Reader) -> None:
        """Keep the database and go on with a variant of the project. Look nodes up again in that variant."""
        self.project = variant
        self.targets = tuple(variant.manifest.by_id.get(node.id, node) for node in self.targets)
        self._loaded.clear()
        self.call("switch", *variant.manifest.request)

    def call(self, method: str, *arguments: Any, about: Node | None = None, **options: Any) -> Any:
        """Call a method of `dbt_bridge.running.Bench`. What dbt or DuckDB refuse fails the step."""
        try:
            return self.project.worker.call(method, *arguments, **options)
        except WorkerDied:
            raise
        except Fault as fault:
            self.note_error(fault.message)
            fault.path = fault.path or (about.path if about else "")
            cause = describe(fault, self.project.manifest.files)
            if about and about.kind == "seed":
                cause = self.seed_mistake(about) or cause
            kind = Stopped if isinstance(fault, Runaway) else Failure
            raise kind(f"{about.name} does not run.\n\n{cause}" if about else cause) from None

    def note_error(self, message: str) -> None:
        self.project.trace.needs_own_upstream |= "Binder Error" in message and self._substituted

    def seed_mistake(self, seed: Node) -> str | None:
        return lint_seed.diagnose(seed.path, self.project.file(seed.path) or b"", seed.config["delimiter"])

    def load(self, day: int = LAST_DAY, given: Given | None = None, now: datetime | None = None) -> None:
        """Bring the inputs to a day of the story. `given` replaces some, by model name or raw `schema.table`."""
        right: dict[str, Daily] = dict(self.project.world.models)
        for target in self.targets:
            above = self.project.world.above(target.name)
            right = {name: rows for name, rows in right.items() if name in above}
        done = {target.id for target in self.targets}
        self._between = []
        self.call("set_clock", day, now or clock(day))

        def supply(child: Node, node: Node) -> None:
            if node.id in done:
                return
            done.add(node.id)
            name = self.project.raw_name(child, node) if node.kind == "source" else node.name
            rows_on = self.project.world.raw[name] if node.kind == "source" else right.get(name)
            if given and name in given:
                self._give(node, name, given[name])
            elif rows_on:
                if not (self.project.own_upstream and own_is_right(node, rows_on(day))):
                    self._give(node, name, rows_on(day))
            elif self.project.is_stand_in(node):
                raise self.project.broken_reference(child, node)
            else:
                climb(node)
                if self.project.whole(node).config.get("materialized") != "ephemeral":
                    self.run(node)
                    self._between.append(node)

        def climb(node: Node) -> None:
            for parent in self.project.parents(node):
                supply(node, parent)

        def own_is_right(node: Node, rows: Table) -> bool:
            if node.kind not in ("model", "seed") or self.project.is_stand_in(node):
                return False
            self._loaded.pop(node.id, None)
            try:
                climb(node)
                self.call("run_as_input", node.id, about=node)
                self.inputs[node.name], self._ids[node.name] = rows, node.id
                got, key = self.rows(node), self.project.world.surrogate_keys.get(node.name)
                if key and len({repr(row[key]) for row in got if row.get(key) is not None}) != len(got):
                    return False
                return not Diff(rows.select(*(name for name in rows.columns if name != key)), got)
            except Stopped:
                raise
            except Failure:
                return False

        for target in self.targets:
            climb(target)

    def rebuild(self) -> None:
        """Carry a change to the inputs through the trainee's own models in between."""
        for node in self._between:
            self.run(node, full_refresh=True)

    def _give(self, node: Node, name: str, table: Table) -> None:
        self.inputs[name], self._ids[name] = table, node.id
        self._substituted |= node.kind in ("model", "seed")
        if self._loaded.get(node.id) is not table:
            self._loaded[node.id] = table
            if node.kind == "snapshot":
                table = snapshot_columns.as_configured(table, node, self.query)
            self.call("put", node.id, table)

    def run(self, node: Node, **options: Any) -> int | None:
        """Build one node as dbt would. Options: `full_refresh=True`, and `window=(start, end)` for microbatch.

        Returns how many rows dbt says that it wrote, if it says.
        """
        code = self.project.whole(node).code
        self.project.trace.needs_own_upstream |= self._substituted and bool(POSITIONAL.search(code))
        written: int | None = self.call("run", node.id, about=node, **options)
        self._refuse_limit(node)
        return written

    def _refuse_limit(self, node: Node) -> None:
        code = self.project.whole(node).code.lower()
        # A limit for the development target alone is a common way to save money.
        if ("limit" in code or "fetch" in code) and "target." not in code:
            sql = unless_failing(lambda: self.call("compile", node.id))
            if rows := sql and row_limit.leftover(sql, self.query):
                raise Failure(
                    f"{node.name} stops at {rows:,} rows.\n\n{place(node.path)}: a `limit` helps while you explore."
                    " Left in, it drops rows without a word as soon as there are more. Delete it."
                )

    def rows(self, node: Node) -> Table:
        """What a built node or an input holds now. An analysis is compiled and run."""
        if node.kind == "analysis":
            self._refuse_limit(node)
            return self.query(self.call("compile", node.id, about=node), about=node)
        return self.query(f"select * from {self.relation(node)}", about=node)

    def relation(self, node: Node) -> str:
        return str(self.call("relation", node.id))

    def query(self, sql: str, about: Node | None = None) -> Table:
        return self.call("query", sql, about=about)  # type: ignore[no-any-return]

    def execute(self, sql: str) -> None:
        """Run the grader's own SQL, in which `{name}` is an input or a target."""
        self.call("execute", re.sub(r"{([\w.]+)}", lambda found: self._relation_named(found[1]), sql))

    @contextmanager
    def changed(self, sql: str) -> Iterator[None]:
        """Change some inputs for a while, with SQL as for `execute`."""
        tables = [self._relation_named(name) for name in dict.fromkeys(re.findall(r"{([\w.]+)}", sql))]
        self.execute(";".join([*(f"create temp table before_{n} as from {t}" for n, t in enumerate(tables)), sql]))
        self.rebuild()
        yield
        undo = (f"create or replace table {t} as from before_{n}; drop table before_{n}" for n, t in enumerate(tables))
        self.execute(";".join(undo))
        self.rebuild()

    def _relation_named(self, name: str) -> str:
        with suppress(KeyError):
            return str(self.call("relation", self._ids[name]))
        return self.relation(next(node for node in self.targets if node.name == name))


class Stopped(Failure):
    """The worker was stopped, and the sandbox with it. A check that expects a failure must not count this."""


def unless_failing(action: Callable[[], Value]) -> Value | None:
    """What it returns, or None if the trainee's work fails it and the sandbox lives on."""
    try:
        return action()
    except Stopped:
        raise
    except Failure:
        return None
