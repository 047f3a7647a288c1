"""Tests the trainee's tests: they must pass on clean rows and fail on each planted defect."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from mediapulse.checks.lesson import count, grid, paragraphs
from mediapulse.engine.explain import describe
from mediapulse.engine.problems import place
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Given, Sandbox, unless_failing
from mediapulse.errors import Failure
from mediapulse.nodes import Fault, Node, Outcome
from mediapulse.world import LAST_DAY


@dataclass(frozen=True)
class Change:
    """Something done to a model's clean rows. In the SQL, `{this}` is that model and `{name}` any other input."""

    model: str
    what: str  # completes "when <model> has ..."
    sql: str
    by_relationship: bool = False  # only a test that also reads another table can be said to catch it
    advice: str = ""  # the likely cause, if no test sees it


def _one_row(where: str) -> str:
    return f"rowid = (select min(rowid) from {{this}} where {where})"


def set_value(model: str, column: str, value: str, what: str, where: str = "true") -> Change:
    """One row gets `value`, which is SQL."""
    # The trainee's own model may have made the column an ENUM, which would refuse a bad value.
    widen = f"alter table {{this}} alter {column} type varchar; " if value.startswith("'") else ""
    return Change(model, what, f"{widen}update {{this}} set {column} = {value} where {_one_row(where)}")


def null_in(model: str, column: str, where: str = "true") -> Change:
    return set_value(model, column, "null", f"a NULL {column}", where)


def orphan(model: str, column: str, where: str = "true") -> Change:
    change = set_value(model, column, f"{column} || '9'", f"a row whose {column} points at nothing", where)
    return replace(change, by_relationship=True)


def repeated_key(model: str, key: str, differing: str, where: str = "true") -> Change:
    """A second row for one key. `differing` is SQL such as `title || '!' as title`, so that it is no exact copy."""
    sql = f"insert into {{this}} select * replace ({differing}) from {{this}} where {_one_row(where)}"
    return Change(model, f"two rows with the same {key}", sql)


class DataTests:
    """The generic tests attached to some models, and the singular tests that read them."""

    def __init__(
        self, project: Reader, names: tuple[str, ...], day: int = LAST_DAY, given: Given | None = None, but: str = ""
    ) -> None:
        self.project = project
        self.models = {name: project.subject(name) for name in names}
        self.on = {name: [t for t in self._tests_of(node) if t.name != but] for name, node in self.models.items()}
        tests = {test.id: test for tests in self.on.values() for test in tests}
        self.all = list(tests.values())
        # An imaginary reader of every model has them loaded even if nothing tests them yet.
        reader = Node(
            "", {"resource_type": "test", "name": "", "depends_on": {"nodes": [n.id for n in self.models.values()]}}
        )
        self.sandbox = Sandbox(project, reader, *self.all)
        self.sandbox.load(day, given)
        self._all_pass(self.all, "on correct rows")

    def _tests_of(self, model: Node) -> list[Node]:
        return [t for t in self.project.children(model, "test") if t.data.get("attached_node") in (None, model.id)]

    def outcome(self, test: Node, sample: bool = False) -> Outcome:
        outcome: Outcome = self.sandbox.call("probe", test.id, sample, about=test)
        self.sandbox.note_error(outcome.message)
        return outcome

    def under(self, change: Change) -> list[tuple[Node, Outcome]]:
        """How each test of the changed model ends."""
        with self.sandbox.changed(change.sql.replace("{this}", f"{{{change.model}}}")):
            return [(test, self.outcome(test)) for test in self.on[change.model]]

    def places(self, model: str, *conditions: str) -> list[str]:
        """Where defects should go: in these kinds of row, and in any that the `where` of a test hides."""
        relation = self.sandbox.relation(self.models[model])
        filters = {test.config.get("where") or "" for test in self.on[model] if test.data.get("test_metadata")} - {""}
        hidden = [f"({condition}\n) is not true" for condition in sorted(filters)]
        samples = {rows: partial(self.sandbox.query, f"from {relation} where {rows} limit 1") for rows in hidden}
        return [*conditions, *(rows for rows, sample in samples.items() if unless_failing(sample))]

    def spare_values(self, model: str, column: str, allowed: Collection[str]) -> list[Change]:
        """A defect for each value that a test lists beside the allowed ones, since no fixed defect could guess it."""
        spare: set[str] = set()
        for test in self.on[model]:
            arguments = (test.data.get("test_metadata") or {}).get("kwargs", {})
            lists = [value for value in arguments.values() if isinstance(value, list)]
            lists += [text.split(",") for text in re.findall(r"\(([^()]*)\)", test.code)]
            for listed in lists:
                values = {str(value).strip().strip("'") for value in listed}
                if values >= set(allowed):
                    spare |= {value for value in values - set(allowed) if re.fullmatch(r"[\w -]*", value)}
        defects = (set_value(model, column, f"'{value}'", f"the {column} '{value}'") for value in sorted(spare)[:5])
        return [replace(d, advice="A test lists this value as allowed, and the brief does not.") for d in defects]

    def catch(self, *defects: Change) -> None:
        """Each defect, alone, makes some test fail: not warn, and not crash."""
        missed = {}
        for defect in defects:
            outcomes = [(t, o) for t, o in self.under(defect) if len(set(t.parents)) > 1 or not defect.by_relationship]
            if not any(outcome.status == "fail" for _, outcome in outcomes):
                missed[defect] = self._why_missed(defect, outcomes)
        if missed:
            caught = len(defects) - len(missed)
            first, *others = dict.fromkeys(f"{defect.model} has {defect.what}" for defect in missed)
            raise Failure(
                paragraphs(
                    f"No test fails when {first}. Your tests catch {caught} of {len(defects)} planted defects.",
                    next(iter(missed.values())),
                    "\n".join(["Also missed:", *(f"  {other}" for other in others)]) if others else "",
                )
            )

    def allow(self, *changes: Change) -> None:
        """Each of these is normal, and no test complains of it."""
        for change in changes:
            with self.sandbox.changed(change.sql.replace("{this}", f"{{{change.model}}}")):
                self._all_pass(self.on[change.model], f"when {change.model} has {change.what}, which is normal")

    def _all_pass(self, tests: list[Node], when: str) -> None:
        for test in tests:
            outcome = self.outcome(test, sample=True)
            if outcome.status == "error":
                cause = describe(Fault(outcome.message, test.path), self.project.manifest.files)
                raise Failure(f"The test {label(test)} cannot run. {cause}")
            # A warning stops no build, so it is free to point at something unusual.
            if outcome.status == "fail":
                rows = outcome.rows
                raise Failure(
                    paragraphs(
                        f"The test {label(test)} fails {when}, with {count(outcome.failures, 'result')}.",
                        rows and grid(list(rows[0])[:6], [("", row) for row in rows], title="It returns") or "",
                        f"A test returns the rows that break its rule, so it must return none. See {place(test.path)}.",
                    )
                )

    def _why_missed(self, defect: Change, outcomes: list[tuple[Node, Outcome]]) -> str:
        for test, outcome in outcomes:
            if outcome.status == "warn":
                return (
                    f"{label(test)} sees it, but only warns, which stops nothing. Look at its severity and thresholds."
                )
            if outcome.status == "error":
                return f"{label(test)} crashes instead of failing: {outcome.message.splitlines()[0]}"
        for test, _ in outcomes:
            if test.config.get("where") and str(test.data.get("column_name")) in defect.sql + defect.what:
                return f"{label(test)} looks only at rows where {test.config['where']}. Which rows does that hide?"
        if not self.on[defect.model]:
            return f"dbt finds no test on {defect.model}."
        if defect.advice:
            return defect.advice
        if defect.by_relationship:
            return "A relationship is tested on the table that holds the reference, and points at the other."
        return f"Tests on {defect.model}: {', '.join(map(label, self.on[defect.model]))}."


def label(test: Node) -> str:
    """`unique on article_id`, rather than the long name that dbt makes up."""
    generic, column = test.data.get("test_metadata"), test.data.get("column_name")
    return f"`{generic['name']}` on {column}" if generic and column else test.name
