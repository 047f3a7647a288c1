"""Runs a source's freshness check with the story's clock set just before and just after each threshold."""

from datetime import datetime, timedelta
from typing import Any

from mediapulse import database
from mediapulse.checks.lesson import count, grid, paragraphs
from mediapulse.engine.diff import plain
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Given, Sandbox
from mediapulse.errors import Failure
from mediapulse.nodes import Node, Outcome
from mediapulse.table import Row, Table
from mediapulse.world import LAST_DAY

MINUTE = timedelta(minutes=1)
FEW = 8
SHOWN = {"pass": "pass", "warn": "warn", "fail": "error"}  # in the words of `dbt source freshness`


class Freshness:
    """`source` is a node, as `sources.declared` returns it."""

    def __init__(self, project: Reader, source: Node) -> None:
        self.project, self.source, self.name = project, source, source.name
        rules = source.data.get("freshness") or {}
        self.filter = rules.get("filter")
        limits = [rules.get(key) or {} for key in ("warn_after", "error_after")]
        # What decides whether `dbt source freshness` picks a source up.
        self.is_checked = any(limit.get("count") is not None and limit.get("period") for limit in limits)

    def is_off(self) -> None:
        if self.is_checked:
            raise Failure(
                f"dbt checks the freshness of {self.name}, which should be left alone.\n\n"
                "A table inherits what is set on its source, unless it opts out. An alarm that rings when nothing"
                " is wrong teaches people to ignore it."
            )

    def ages_by(self, column: str, warn_after: timedelta, error_after: timedelta) -> None:
        """Counted from the newest value of `column`, it passes, warns and errors at these ages."""
        if not self.is_checked:
            raise Failure(
                f"dbt finds no freshness threshold for {self.name}, so `dbt source freshness` passes over it.\n\n"
                "A threshold needs both a `count` and a `period`."
            )
        sandbox = self._sandbox()
        (table,) = sandbox.inputs.values()
        newest = max(row[column] for row in table)
        ages = {warn_after - MINUTE: "pass", warn_after + MINUTE: "warn"}
        ages |= {error_after - MINUTE: "warn", error_after + MINUTE: "fail"}
        rows = []
        for age, expected in ages.items():
            status, seen = self._at(sandbox, newest + age)
            if seen != newest:
                others = [name for name in table.columns if name != column]
                twin = [name for name in others if str(seen) in {str(row[name]) for row in table}]
                raise Failure(self._wrong_time(newest, seen, twin))
            rows.append({"since the load": _spoken(age), "expected": SHOWN[expected], "got": SHOWN[status]})
        if wrong := [row for row in rows if row["expected"] != row["got"]]:
            limits = dict.fromkeys("`warn_after`" if row in rows[:2] else "`error_after`" for row in wrong)
            raise Failure(
                paragraphs(
                    f"The freshness of {self.name} is wrong at {len(wrong)} of {len(rows)} settings of the clock.",
                    grid(list(rows[0]), [("", row) for row in rows]),
                    f"Look at this table's {' and '.join(limits)}, set here or inherited: the count, and the period.",
                )
            )
        if self.filter or self.source.data.get("loaded_at_field") != column:  # the bare column can hide no row
            self._counts_any_row(sandbox, column, newest + MINUTE)

    def _counts_any_row(self, sandbox: Sandbox, column: str, arrival: datetime) -> None:
        """A load of one row is a load, whatever the row holds."""
        ((name, table),) = sandbox.inputs.items()
        for row in _unlike_rows(table):
            loaded = table.with_rows(other | {column: arrival} if other is row else other for other in table)
            if self._at(sandbox, arrival, {name: loaded})[1] != arrival:
                raise Failure(
                    paragraphs(
                        f"When the newest load of {self.name} is this one row, dbt does not see it.",
                        grid(list(row), [("", row | {column: arrival})]),
                        "Any row shows that the loader is alive. Look at what a `filter` or a query leaves out.",
                    )
                )

    def _sandbox(self) -> Sandbox:
        reader = Node("", {"resource_type": "test", "name": "", "depends_on": {"nodes": [self.source.id]}})
        sandbox = Sandbox(self.project, reader)
        sandbox.load()
        # A loaded_at_query may fairly spell out the table's name, so it must be found there too.
        schema, name = self.source.table.split(".")
        sandbox.execute(
            f"create schema if not exists {database.quoted(schema)};"
            f" create view {database.quoted(schema, name)} as from {sandbox.relation(self.source)}"
        )
        return sandbox

    def _at(self, sandbox: Sandbox, now: datetime, given: Given | None = None) -> tuple[str, datetime]:
        """dbt's verdict at that time, and the newest load that it found."""
        sandbox.load(LAST_DAY, given, now)
        outcome: Outcome = sandbox.call("freshness", self.source.id, about=self.source)
        if outcome.status == "error":
            said = [line.strip() for line in outcome.message.partition("LINE ")[0].splitlines() if line.strip()]
            raise Failure(
                paragraphs(
                    f"dbt cannot measure the freshness of {self.name}.",
                    "\n".join(f"  {line}" for line in said[-3:]),
                    "It needs a `loaded_at_field` in the source's own YAML file, beside `freshness` and not under it:"
                    " a timestamp column of this table that says when each row arrived.",
                )
            )
        return outcome.status, plain(outcome.rows[0]["max_loaded_at"])

    def _wrong_time(self, newest: datetime, seen: datetime, twin: list[str]) -> str:
        cause = "Look at `loaded_at_field`, and at any `filter`: dbt must see the exact time of the newest load."
        if self.filter and seen == datetime.min:  # dbt's stand-in for the newest of no rows
            cause = (
                "The `filter` leaves no row at all. These tables are small enough to need none, and SQL's"
                " current_timestamp is the real time, not the story's."
            )
        elif twin:
            cause = (
                f"That is a value of {twin[0]}, which says when something happened. Freshness asks when rows last"
                " arrived: by event time, a quiet day looks like a broken loader."
            )
        times = [("expected", {"newest load": newest}), ("got", {"newest load": seen})]
        return paragraphs(
            f"dbt counts the age of {self.name} from the wrong time.", grid(["newest load"], times), cause
        )


def _unlike_rows(table: Table) -> list[Row]:
    """A row for each value of a column that has few, and for the lowest, the highest and NULL of any other."""
    chosen = {}
    for name in table.columns:
        by_value = table.by(name)
        values: list[Any] = sorted(value for value in by_value if value is not None)
        for value in (*(values if len(values) <= FEW else (values[0], values[-1])), None):
            if row := by_value.get(value):
                chosen[id(row)] = row
    return list(chosen.values())


def _spoken(age: timedelta) -> str:
    hours, minutes = divmod(age // MINUTE, 60)
    days, hours = divmod(hours, 24) if hours > 48 else (0, hours)
    return " ".join(count(n, unit) for n, unit in ((days, "day"), (hours, "hour"), (minutes, "minute")) if n)
