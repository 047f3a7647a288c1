"""Runs a source's freshness check with the story's clock set just before and just after each threshold."""

from datetime import datetime, timedelta

from mediapulse import database
from mediapulse.checks.lesson import count, grid, paragraphs
from mediapulse.engine.diff import plain
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Sandbox
from mediapulse.errors import Failure
from mediapulse.nodes import Node, Outcome
from mediapulse.world import LAST_DAY

MINUTE = timedelta(minutes=1)
SHOWN = {"pass": "pass", "warn": "warn", "fail": "error"}  # in the words of `dbt source freshness`


class Freshness:
    """`source` is a node, as `sources.declared` returns it."""

    def __init__(self, project: Reader, source: Node) -> None:
        self.project, self.source, self.name = project, source, source.name
        rules = source.data.get("freshness") or {}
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
            outcome = self._at(sandbox, newest + age)
            if (seen := plain(outcome.rows[0]["max_loaded_at"])) != newest:
                others = [name for name in table.columns if name != column]
                twin = [name for name in others if str(seen) in {str(row[name]) for row in table}]
                raise Failure(self._wrong_time(newest, seen, twin))
            rows.append({"since the load": _spoken(age), "expected": SHOWN[expected], "got": SHOWN[outcome.status]})
        if wrong := [row for row in rows if row["expected"] != row["got"]]:
            limits = dict.fromkeys("`warn_after`" if row in rows[:2] else "`error_after`" for row in wrong)
            raise Failure(
                paragraphs(
                    f"The freshness of {self.name} is wrong at {len(wrong)} of {len(rows)} settings of the clock.",
                    grid(list(rows[0]), [("", row) for row in rows]),
                    f"Look at this table's {' and '.join(limits)}, set here or inherited: the count, and the period.",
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

    def _at(self, sandbox: Sandbox, now: datetime) -> Outcome:
        sandbox.load(LAST_DAY, now=now)
        outcome: Outcome = sandbox.call("freshness", self.source.id, about=self.source)
        if outcome.status == "error":
            said = [line.strip() for line in outcome.message.partition("LINE ")[0].splitlines() if line.strip()]
            raise Failure(
                paragraphs(
                    f"dbt cannot measure the freshness of {self.name}.",
                    "\n".join(f"  {line}" for line in said[-3:]),
                    "It needs a `loaded_at_field`, beside `freshness` and not under it: a timestamp column of this"
                    " table that says when each row arrived.",
                )
            )
        return outcome

    def _wrong_time(self, newest: datetime, seen: datetime, twin: list[str]) -> str:
        cause = "Look at `loaded_at_field`, and at any `filter`: dbt must see the exact time of the newest load."
        if twin:
            cause = (
                f"That is a value of {twin[0]}, which says when something happened. Freshness asks when rows last"
                " arrived: by event time, a quiet day looks like a broken loader."
            )
        times = [("expected", {"newest load": newest}), ("got", {"newest load": seen})]
        return paragraphs(
            f"dbt counts the age of {self.name} from the wrong time.", grid(["newest load"], times), cause
        )


def _spoken(age: timedelta) -> str:
    hours, minutes = divmod(age // MINUTE, 60)
    days, hours = divmod(hours, 24) if hours > 48 else (0, hours)
    return " ".join(count(n, unit) for n, unit in ((days, "day"), (hours, "hour"), (minutes, "minute")) if n)
