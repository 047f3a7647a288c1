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

    def store(self, change: Change, failing: str) -> None:
        """Without a flag, dbt stores the failing rows and says which they are. `failing` selects their keys."""
        keeping = [test for test in self.tests.on[change.model] if test.config.get("store_failures")]
        sandbox, when = self.tests.sandbox, f"When {change.model} has {change.what}"
        if not keeping:
            raise Failure(
                f"{when}, the failing rows are not stored.\n\n"
                "By default dbt keeps only their number. A test can be configured to keep the rows."
            )
        stored = []
        with sandbox.changed(change.sql.replace("{this}", f"{{{change.model}}}")):
            found = sandbox.query(failing.replace("{this}", sandbox.relation(self.tests.models[change.model])))
            for test in keeping:
                sandbox.call("test", test.id, about=test)
                stored.append((test, sandbox.rows(test)))
        (key,) = found.columns
        whole = [(test, rows) for test, rows in stored if len(rows) == len(found)]
        if not whole:
            most = max(len(rows) for _, rows in stored)
            raise Failure(
                f"{when}, dbt stores {count(most, 'row')}, and should store all {len(found):,}.\n\n"
                "It stores what the test's query returns, after any `limit`."
            )
        keys = set(found.by(key))
        telling = [test for test, rows in whole if any(keys == {str(row[c]) for row in rows} for c in rows.columns)]
        if not telling:
            raise Failure(f"{when}, the stored rows lack the {key}, so nobody can tell whom they are about.")
        if all(limits := [test.config.get("limit") for test in telling]):
            raise Failure(f"With `limit: {limits[0]}`, dbt stores no more failing rows than that. All are needed.")


def _counted(test: Node, outcome: Outcome) -> str:
    return f"  {label(test)} counts {count(outcome.failures, 'row')}: {outcome.status}"
