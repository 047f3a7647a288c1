"""Grades how loudly a model's tests complain: not at all, with a warning, or by stopping the build."""

from mediapulse.checks.data_tests import Change, DataTests, label
from mediapulse.checks.lesson import count, paragraphs
from mediapulse.errors import Failure
from mediapulse.nodes import Node, Outcome

LOUDNESS = ("pass", "warn", "fail", "error")
SAYS = {"pass": "stays silent", "warn": "warns", "fail": "stops"}
SHOULD = {"pass": "stay silent", "warn": "warn and go on", "fail": "stop"}


class Thresholds:
    """The tests that are silent once `spotless` has been applied. Any other warns of something else."""

    def __init__(self, tests: DataTests, spotless: Change) -> None:
        self.tests = tests
        self.watching = {test.id for test, outcome in tests.under(spotless) if outcome.status == "pass"}

    def answer(self, change: Change, status: str, advice: str) -> None:
        """The loudest test ends with `status`: pass, warn or fail."""
        outcomes = [(test, outcome) for test, outcome in self.tests.under(change) if test.id in self.watching]
        loudest = max((outcome.status for _, outcome in outcomes), key=LOUDNESS.index, default="pass")
        if loudest == status:
            return
        for test, outcome in outcomes:
            if outcome.status == "error":
                raise Failure(f"When {change.model} has {change.what}, {label(test)} crashes: {outcome.message}")
        capped = [test for test, outcome in outcomes if outcome.failures == test.config.get("limit")]
        if capped and LOUDNESS.index(loudest) < LOUDNESS.index(status):
            advice = "A test's `limit` cuts its rows off before they are counted."
        raise Failure(
            paragraphs(
                f"When {change.model} has {change.what}, the build {SAYS[loudest]}. It should {SHOULD[status]}.",
                "\n".join(_counted(test, outcome) for test, outcome in outcomes if outcome.failures),
                advice,
            )
        )

    def store(self, change: Change, rows: int) -> None:
        """dbt leaves this many failing rows in the warehouse, without a flag on the command line."""
        keeping = [t for t, o in self.tests.under(change) if o.status != "pass" and t.config.get("store_failures")]
        sandbox, stored = self.tests.sandbox, []
        with sandbox.changed(change.sql.replace("{this}", f"{{{change.model}}}")):
            for test in keeping:
                sandbox.call("test", test.id, about=test)
                stored.append(len(sandbox.rows(test)))
        if not stored:
            raise Failure(
                f"When {change.model} has {change.what}, the build stops, but the failing rows are not stored.\n\n"
                "By default dbt keeps only their number. A test can be configured to keep the rows."
            )
        if rows not in stored:
            raise Failure(
                f"When {change.model} has {change.what}, dbt stores {count(max(stored), 'row')}, and should store"
                f" all {rows}.\n\nIt stores what the test's query returns, after any `limit`."
            )
        if all(limits := [test.config.get("limit") for test in keeping]):
            raise Failure(f"With `limit: {limits[0]}`, dbt stores no more failing rows than that. All are needed.")


def _counted(test: Node, outcome: Outcome) -> str:
    return f"  {label(test)} counts {count(outcome.failures, 'row')}: {outcome.status}"
