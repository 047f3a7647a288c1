"""What a check can ask of an incremental model: it is run day after day, and must equal a full rebuild."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, TypeVar

from mediapulse.checks.drift import Drift, Grain
from mediapulse.checks.lesson import Causes, count, grid, lesson, paragraphs
from mediapulse.checks.model import Model
from mediapulse.database import quoted
from mediapulse.engine.diff import Diff
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Given, Sandbox, Stopped
from mediapulse.errors import Failure
from mediapulse.nodes import Node
from mediapulse.table import Row, Table
from mediapulse.world import DAYS, clock
from mediapulse.world.base import Daily

MARK = 29_999  # fits any numeric type and constraint that is likely, and no settled row holds it
AnyReader = TypeVar("AnyReader", bound=Reader)


@dataclass(frozen=True)
class Feed:
    """What arrives on each day, and what a full rebuild makes of it."""

    expected: Daily
    grain: Grain
    given: Callable[[int], Given] | None = None  # a day's inputs, if not the world's own
    days: Sequence[int] = DAYS  # leave one out for a missed run
    tolerance: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Settled:
    """The expected rows that the last day's run has no reason to write. Leave room for a look-back window."""

    holds: Callable[[Row], object]
    what: str  # completes "rows that ..."
    number: str  # a numeric column that is not in the key, in which the grader can mark them


def supposing(project: AnyReader, tables: Given) -> AnyReader:
    """The project in a world where these sources and models hold other rows.

    Unlike `given=`, this lets the trainee's own upstream models run, with any columns that they add. So change a
    model's source along with it.
    """

    def swapped(daily: dict[str, Daily]) -> dict[str, Daily]:
        return {name: always(tables[name]) if name in tables else rows for name, rows in daily.items()}

    def always(table: Table) -> Daily:
        return lambda day=0: table

    world = copy(project.world)
    world.raw, world.models = swapped(world.raw), swapped(world.models)
    return replace(project, world=world)


def strategy_of(node: Node) -> str:
    """Fails the step unless the model is incremental."""
    if (actual := node.config["materialized"]) != "incremental":
        raise Failure(
            f"{node.name} is materialized as `{actual}`, so it works through all of its input every time."
            " It must be incremental."
        )
    return str(node.config["incremental_strategy"] or "default")


class Incremental(Model):
    def keeps_up(self, feed: Feed, causes: Causes | None = None, settled: Settled | None = None) -> None:
        """After each day's run, and one more with nothing new, it equals a full rebuild. It spares settled rows."""
        if strategy_of(self.node) == "microbatch":
            raise Failure(f"{self.name} uses the microbatch strategy, and the brief asks for one that needs no dates.")
        replay = Replay(self, feed, causes)
        *earlier, last = feed.days
        for day in earlier:
            replay.load(day)
            replay.run(f"After the run on day {day}, ")
        replay.load(last)
        old = {feed.grain.of(row) for row in feed.expected(last) if settled.holds(row)} if settled else set()
        places, selected = (replay.places(old), replay.selected()) if old else ({}, set())
        written = replay.run(f"After the run on day {last}, ")
        # A merge with a condition can be handed old rows and still spare them.
        spared = not selected & old or (written is not None and written <= len(selected - old))
        suspect = old and (not spared or replay.places(old) != places)
        replay.load(last, clock(last) + timedelta(hours=1))
        replay.run("After one more run with nothing new, ")
        if settled and suspect:
            self._spares(feed, settled, old)

    def _spares(self, feed: Feed, settled: Settled, old: set[Any]) -> None:
        """Finds the rows that a run writes: marks the settled ones, runs, and looks for the marks."""
        replay = Replay(self, feed)
        replay.load(feed.days[-2])
        replay.run(f"After the run on day {feed.days[-2]}, ")
        marked = replay.places(old)
        replay.sandbox.execute(
            f"update {{{self.name}}} set {quoted(settled.number)} = {MARK}"
            f" where rowid in (select unnest({list(marked.values())}))"
        )
        replay.load(feed.days[-1])
        replay.sandbox.run(self.node)
        rows = replay.sandbox.rows(self.node)
        if written := [row for row in rows if feed.grain.of(row) in marked and row[settled.number] != MARK]:
            example = [("", row) for row in sorted(written, key=lambda row: repr(feed.grain.of(row)))[:2]]
            raise Failure(
                paragraphs(
                    f"{self.name} has the right rows, but the run on day {feed.days[-1]} rewrote {len(written):,} of"
                    f" the {count(len(marked), 'row')} that {settled.what}. Nothing about them had changed.",
                    grid(feed.grain.shown, example, title="For example"),
                    "dbt writes every row that the model's SQL selects. The materialization filters nothing by"
                    " itself, so a run costs as much as a full rebuild unless the SQL selects less when the table"
                    " already exists.",
                )
            )

    def recovers_from_empty(self, feed: Feed, *inputs: str) -> None:
        """A first run that finds these inputs empty does not stop the next from loading everything."""
        first, world = feed.days[0], self.project.world
        empty = {name: (world.raw | world.models)[name](first).with_rows([]) for name in inputs}
        when = "After a first run that found no rows, and a second that found some, "
        self._resumes(feed, empty, clock(first) - timedelta(hours=1), when)

    def catches_up(self, feed: Feed, then: datetime, inputs: Given) -> None:
        """After a run long ago, on the inputs as they were `then`, the next one loads all that has come since."""
        self._resumes(feed, inputs, then, f"After {count((clock(feed.days[0]) - then).days, 'day')} without a run, ")

    def _resumes(self, feed: Feed, inputs: Given, then: datetime, when: str) -> None:
        replay = Replay(self, feed)
        replay.load(feed.days[0], then, inputs)
        replay.sandbox.run(self.node)
        replay.before = replay.sandbox.rows(self.node)
        replay.load(feed.days[0])
        replay.run(when)


class Replay:
    """One table in one database, run after run."""

    def __init__(self, model: Model, feed: Feed, causes: Causes | None = None) -> None:
        self.model, self.feed, self.causes = model, feed, causes
        self.sandbox = Sandbox(model.project, model.node)
        self.day = feed.days[0]
        self.before: Table | None = None  # what the table held after the previous run

    def load(self, day: int, now: datetime | None = None, inputs: Given | None = None) -> None:
        """`inputs` replace some of the feed's."""
        self.day = day
        usual = self.feed.given(day) if self.feed.given else {}
        self.sandbox.project = supposing(self.model.project, {**usual, **(inputs or {})})
        self.sandbox.load(day, now=now)

    def run(self, when: str) -> int | None:
        """Fails the step unless the table then equals a full rebuild. Returns how many rows dbt wrote."""
        name, feed = self.model.name, self.feed
        try:
            written = self.sandbox.run(self.model.node)
        except Failure as failure:
            if self.before is None and f"No table or CTE called {name} " in str(failure):
                raise Failure(
                    f"{name} reads its own table on the first run, when there is none yet.\n\n"
                    "Use {{ this }} only where is_incremental() is true."
                ) from None
            raise
        got = self.sandbox.rows(self.model.node)
        if diff := Diff(feed.expected(self.day), got, feed.grain.key, feed.tolerance):
            if self.before is None or diff.absent or diff.mistyped:
                raise Failure(lesson(name, diff, self.sandbox.inputs, when=when))
            raise Failure(Drift(diff, self.before, feed.grain).lesson(name, when, self.causes))
        self.before = got
        return written

    def selected(self) -> set[Any]:
        """The keys that the model's SQL would hand to dbt if it ran now."""
        node = self.model.node
        try:
            sql = self.sandbox.call("compile", node.id, about=node)
            return {self.feed.grain.of(row) for row in self.sandbox.query(sql, about=node)}
        except Stopped:
            raise
        except Failure:  # it may need what a pre-hook makes, so suspect every row
            return {self.feed.grain.of(row) for row in self.feed.expected(self.day)}

    def places(self, keys: set[Any]) -> dict[Any, int]:
        """Where these rows are stored. One that is deleted and inserted again moves."""
        key = ", ".join(map(quoted, self.feed.grain.key))
        rows = self.sandbox.query(f"select rowid, {key} from {self.sandbox.relation(self.model.node)}")
        return {found: row["rowid"] for row in rows if (found := self.feed.grain.of(row)) in keys}
