"""What a check can ask of a snapshot."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from mediapulse.checks.lesson import Causes, count, grid, lesson, paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine import snapshot_columns
from mediapulse.engine.diff import Diff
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

    def keeps_history(self, expected: Daily, key: str, columns: Sequence[str], causes: Causes | None = None) -> None:
        """Run once a day, and once more with nothing new, it holds exactly the expected versions."""
        sandbox = Sandbox(self.project, self.node)
        runs = [(day, clock(day), f"After the run on day {day}, ") for day in DAYS]
        runs.append((LAST_DAY, clock(LAST_DAY) + timedelta(hours=1), "After one more run with nothing new, "))
        for day, now, when in runs:
            sandbox.load(day, now=now)
            sandbox.run(self.node)
            got = snapshot_columns.as_standard(sandbox.rows(self.node), self.node, sandbox.query)
            wanted = expected(day).select(key, *columns, *VALIDITY)
            if diff := Diff(wanted, got, (key, "dbt_valid_from")):
                doubled = None if diff.absent else self._several_current(got, key, list(wanted.columns), when)
                raise Failure(doubled or lesson(self.name, diff, sandbox.inputs, causes, when))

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
