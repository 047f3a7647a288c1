"""What a check can ask of a snapshot."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from mediapulse.checks.lesson import Causes, count, grid, lesson, paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine import snapshot_columns
from mediapulse.engine.diff import Diff, plain
from mediapulse.engine.sandbox import Sandbox
from mediapulse.errors import Failure
from mediapulse.table import Table
from mediapulse.world import DAYS, LAST_DAY, clock
from mediapulse.world.base import Daily

VALIDITY = ("dbt_valid_from", "dbt_valid_to")


class Snapshot(Model):
    def uses_strategy(self, strategy: str) -> None:
        if (actual := self.node.config["strategy"]) != strategy:
            raise Failure(f"{self.name} uses the {actual} strategy, and the brief asks for {strategy}.")

    def is_in_schema(self, schema: str) -> None:
        """`schema:` gets the target's schema as a prefix and `target_schema:` does not. Either will do."""
        if schema not in (str(self.node.config.get(key)).lower() for key in ("schema", "target_schema")):
            raise Failure(
                f"{self.name} lands in the schema {self.node.data['schema']}, and belongs in {schema}.\n\n"
                "A model can be rebuilt at any time and history cannot, so snapshots are kept apart."
            )

    def keeps_history(self, expected: Daily, key: str, columns: Sequence[str], causes: Causes | None = None) -> Table:
        """Run once a day, and once more with nothing new, it holds exactly the expected versions. Returns them."""
        sandbox = Sandbox(self.project, self.node)
        runs = [(day, clock(day), f"After the run on day {day}, ") for day in DAYS]
        runs.append((LAST_DAY, clock(LAST_DAY) + timedelta(hours=1), "After one more run with nothing new, "))
        first_failure = None
        for day, now, when in runs:
            sandbox.load(day, now=now)
            try:
                sandbox.run(self.node)
            except Failure as crash:
                raise Failure(first_failure or crash) from None
            got = snapshot_columns.as_standard(sandbox.rows(self.node), self.node, sandbox.query)
            wanted = expected(day).select(key, *columns, *VALIDITY)
            if diff := Diff(wanted, got, (key, "dbt_valid_from")):
                if diff.absent:
                    raise Failure(lesson(self.name, diff, {}))
                doubled = self._several_current(got, key, list(wanted.columns), when)
                failure = doubled or lesson(self.name, diff, {}, causes, when, example=_one_history(diff, key))
                # A lost or spare version teaches more than a wrong time, so look a few days on for one.
                if doubled or len(got) != len(wanted):
                    raise Failure(failure)
                first_failure = first_failure or failure
        if first_failure:
            raise Failure(first_failure)
        return got

    def _several_current(self, got: Table, key: str, columns: list[str], when: str) -> str | None:
        current = got.where(lambda row: row["dbt_valid_to"] is None)
        keys = sorted(((n, str(k)) for k, n in Counter(row[key] for row in current).items() if n > 1 or k is None))
        if not keys:
            return None
        example = [("", row) for row in current if str(row[key]) == keys[0][1]]
        return paragraphs(
            f"{when}{self.name} has several current rows, or a NULL key, for {count(len(keys), key)}.",
            grid(columns, example, title="Got"),
            "dbt reports success here, but the history is corrupt. A snapshot trusts its unique_key to name one"
            " thing for life, once in each run, and never NULL. Look for duplicates in what it selects from,"
            " and at the key itself.",
        )


def _one_history(diff: Diff, key: str) -> str:
    """All the versions of one key, expected and got: the shortest history that differs, in length if any does."""
    rows = (*diff.missing, *diff.extra, *(got for _, got in diff.changed), *(rows[0] for rows in diff.repeated))
    wanted, got = (Counter(row[key] for row in table) for table in (diff.expected, diff.got))
    chosen = min(
        (row[key] for row in rows), key=lambda k: (wanted[k] == got[k], wanted[k] + got[k], str(k)), default=None
    )
    lines = []
    for label, table in (("expected", diff.expected), ("got", diff.got)):
        versions = sorted((row for row in table if row[key] == chosen), key=lambda row: str(row["dbt_valid_from"]))
        lines += [(label, row) for row in versions[:3] or [{}]]
    varying = [name for name in diff.expected.columns if len({plain(row[name]) for _, row in lines if row}) > 1]
    return grid([name for name in diff.expected.columns if name in (key, *varying, *VALIDITY)], lines)
