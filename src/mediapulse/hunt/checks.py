"""The two checks of a ticket. They do not name a cause that the trainee has yet to find."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from mediapulse.checks.data_tests import label
from mediapulse.checks.lesson import count, lesson, paragraphs
from mediapulse.checks.project import Project
from mediapulse.engine.diff import Diff
from mediapulse.engine.explain import describe
from mediapulse.engine.reader import Reader, Trace
from mediapulse.engine.sandbox import Sandbox
from mediapulse.errors import Failure
from mediapulse.files import Files
from mediapulse.grading import Check, Grader
from mediapulse.hunt.pipeline import Builds, Days, Pipeline, below, lineage, remembers
from mediapulse.hunt_file import Bug, Hunt, Ticket
from mediapulse.nodes import Fault, Node, Outcome
from mediapulse.table import Table
from mediapulse.world import LAST_DAY, World

# How a snapshot labels its rows follows from how its key is written, and is not part of the history.
BOOKKEEPING = ("dbt_scd_id", "dbt_updated_at")
UNSEEN = "On the grader's data, which is not the data in your warehouse, "


def checks_of(hunt: Hunt) -> dict[str, Check]:
    referee = Referee(hunt)
    halves = {"fix": referee.is_fixed, "test": referee.is_tested}
    return {f"{name}/{half}": partial(check, t) for name, t in hunt.by_id.items() for half, check in halves.items()}


def grader_of(hunt: Hunt, grader: Grader) -> Grader:
    """One for a hunt, with the world and the warm dbt of another."""
    return Grader(hunt.course(grader.course.root), checks_of(hunt), grader.world, grader.worker)


class Referee:
    """Right rows are what the hunt's clean project builds from the grader's data."""

    def __init__(self, hunt: Hunt) -> None:
        self.hunt = hunt
        self.causes = [cause for ticket in hunt.tickets for cause in ticket.bug.causes]
        self._builds: dict[World, Builds] = {}

    def builds(self, project: Reader) -> Builds:
        def read(files: Files) -> Reader:
            return replace(project, manifest=project.parse(files, "dev", {}), own_upstream=False, trace=Trace())

        return self._builds.setdefault(project.world, Builds(read, self.hunt.clean))

    def rows(self, project: Reader, names: Iterable[str], bugs: Sequence[Bug] = ()) -> dict[str, Days]:
        try:
            return self.builds(project).rows(names, bugs)
        except Failure as failure:
            raise RuntimeError(f"The hunt's own project does not build: {failure}") from None

    def is_fixed(self, ticket: Ticket, project: Project, world: World) -> None:
        """The rows are right at the cause and in the mart, whatever the state of the other tickets."""
        names = [*ticket.bug.causes, ticket.mart]
        nodes = [project.node(name) for name in names]
        others = _read(project, nodes, self._other_causes(ticket, project))
        right = self.rows(project, [*names, *others])

        def built(bugs: Sequence[Bug]) -> tuple[dict[str, Days], str]:
            """The trainee's rows, and how the mart differs if it does."""
            got = Pipeline(project, nodes, self.rows(project, others, bugs), lambda node: node.name in names).rows
            expected = right[ticket.mart][LAST_DAY]
            diff = Diff(expected, got[ticket.mart][LAST_DAY], list(expected.columns)[:1], self.hunt.tolerance)
            return got, lesson(ticket.mart, diff, {}, when=UNSEEN) if diff else ""

        got, in_mart = built([])
        if at_cause := paragraphs(*(self._difference(name, right[name], got[name]) for name in ticket.bug.causes)):
            if self._is_found(ticket.bug, project, got):
                advice = "Hold the model against its rules in the handbook."
                raise Failure(paragraphs("You are in the right place, but it is not right yet.", at_cause, advice))
            if self.builds(project).reach(ticket.bug).keys() & set(others):
                in_mart = built([ticket.bug])[1]  # right rows on the way down would hide the symptom
            if in_mart:
                advice = "Follow the figure upstream, to the first model whose rows are wrong."
                raise Failure(paragraphs(f"Still open. {ticket.complaint}", in_mart, advice))
            raise Failure(
                f"{ticket.mart} has the right figures now, but a model above it still has wrong rows.\n\n"
                "A patch further down leaves the fault for the next reader of that model. Mend it where it starts,"
                " and take the patch out."
            )
        if in_mart:
            advice = "Look at what else you have changed on the way down. Is an earlier patch still there?"
            raise Failure(paragraphs(f"You have mended the cause, but {ticket.mart} is still wrong.", in_mart, advice))
        for node in nodes:
            if remembers(was := self.builds(project).nodes[node.name]) and not remembers(node):
                raise Failure(
                    f"The rows are right, but {node.name} is now rebuilt from nothing on each run. Keep it"
                    f" {'a snapshot' if was.kind == 'snapshot' else 'incremental'}, and mend what each run does."
                )

    def _other_causes(self, ticket: Ticket, project: Project) -> list[str]:
        """Those to replace by right rows. On a second try, not the edited ones: a fix may read a column new to them."""
        bugs = [other.bug for other in self.hunt.tickets if other != ticket]
        if project.own_upstream:
            bugs = [bug for bug in bugs if project.file(bug.path) == bug.text.encode()]
        return [cause for bug in bugs for cause in bug.causes]

    def _is_found(self, bug: Bug, project: Project, got: dict[str, Days]) -> bool:
        """Whether the trainee has edited the bug's file, and to some effect."""
        if project.file(bug.path) == bug.text.encode():
            return False
        planted = self.rows(project, bug.causes, [bug])
        return any(self._difference(name, planted[name], got[name]) for name in bug.causes)

    def _difference(self, name: str, right: Days, got: Days) -> str:
        for day in sorted(right.keys() & got.keys()):
            expected = self._comparable(right[day])
            key = [column for column in list(expected.columns)[:1] if len(expected.by(column)) == len(expected)]
            if diff := Diff(expected, self._comparable(got[day]), key, self.hunt.tolerance):
                return lesson(name, diff, {}, when=UNSEEN if day == LAST_DAY else f"{UNSEEN}after day {day}, ")
        return ""

    def _comparable(self, table: Table) -> Table:
        """A made-up key counts only for how many rows share it."""
        for name in table.columns.keys() & self.hunt.made_up:
            shared = Counter(repr(row[name]) for row in table)
            table = table.with_rows(
                row | {name: None if row[name] is None else f"in {count(shared[repr(row[name])], 'row')}"}
                for row in table
            )
        return table.select(*(name for name in table.columns if name not in BOOKKEEPING))

    def is_tested(self, ticket: Ticket, project: Project, world: World) -> None:
        """Some test passes on right rows, and fails with the bug put back."""
        causes = [project.node(name) for name in ticket.bug.causes]
        spoilt = [project.find(name) for name in below(project, causes)]
        tests = list({test.id: test for node in spoilt if node for test in project.children(node, "test")}.values())
        units = [test for node in causes for test in project.children(node, "unit_test")]
        if not tests and not units:
            raise Failure(
                "No test reads the model that you mended, or one below it.\n\n"
                "Add one that would have failed while the bug was there: in YAML, as a file in tests/, or a unit test."
            )
        outcomes = self._data_tests(ticket.bug, project, tests) + self._unit_tests(ticket.bug, project, units)
        if not any(clean.status in ("pass", "warn") and bugged.status == "fail" for _, clean, bugged in outcomes):
            remarks = [f"  {label(test)} {_remark(project, test, *ends)}" for test, *ends in outcomes]
            raise Failure(
                paragraphs(
                    "No test both passes on right rows and fails with the bug put back.",
                    "\n".join(sorted(remarks, key=lambda remark: remark.endswith(MISSES))[:6]),
                    "Tests run on data that you have not seen, so state a rule, and not a figure from your warehouse.",
                )
            )

    def _data_tests(self, bug: Bug, project: Project, tests: list[Node]) -> list[tuple[Node, Outcome, Outcome]]:
        # The trainee's own models are built only if a test reads a column that has been added to one.
        known = self.causes if project.own_upstream else self.builds(project).nodes
        # A test that refers to nothing real does not stand in the way of the others.
        broken = {test.id: fault for test in tests if (fault := _broken(project, test, known))}
        sound = [test for test in tests if test.id not in broken]
        ends = []
        for bugs in ([], [bug]):
            sandbox = Pipeline(project, sound, self.rows(project, _read(project, sound, known), bugs)).sandbox
            ends.append([broken.get(test.id) or _outcome(sandbox, "probe", test) for test in tests])
        return list(zip(tests, *ends, strict=True))

    def _unit_tests(self, bug: Bug, project: Project, tests: list[Node]) -> list[tuple[Node, Outcome, Outcome]]:
        if not tests:
            return []
        models = [model for test in tests for model in project.parents(test)]
        parents = {parent.name for model in models for parent in project.parents(model)}
        given = self.rows(project, sorted(parents & self.builds(project).nodes.keys()))
        sandbox = Pipeline(project, models, given).sandbox
        clean = [_outcome(sandbox, "test", test) for test in tests]
        moved = {self.builds(project).nodes[name].path: project.node(name).path for name in bug.causes}
        sandbox.switch(project.variant({moved.get(bug.path, bug.path): bug.text.encode()}))
        return list(zip(tests, clean, [_outcome(sandbox, "test", test) for test in tests], strict=True))


def _read(project: Reader, nodes: list[Node], known: Collection[str]) -> list[str]:
    """Those of the `known` that are met on the way up from some nodes."""
    built = lineage(project, nodes, lambda node: node.name in known)
    return sorted({parent.name for node in built for parent in project.parents(node)}.intersection(known))


def _broken(project: Reader, test: Node, known: Collection[str]) -> Outcome | None:
    try:
        lineage(project, [test], lambda node: node.name in known)
    except Failure as failure:
        return Outcome("error", message=str(failure))
    return None


def _outcome(sandbox: Sandbox, how: str, test: Node) -> Outcome:
    outcome: Outcome = sandbox.call(how, test.id, about=test)
    sandbox.note_error(outcome.message)
    return outcome


MISSES = "passes with the bug too."


def _remark(project: Reader, test: Node, clean: Outcome, bugged: Outcome) -> str:
    if clean.status == "error":
        return f"cannot run. {describe(Fault(clean.message, test.path), project.manifest.files)}"
    if clean.status == "fail":
        return f"fails on right rows, with {count(clean.failures, 'result')}."
    if bugged.status == "error":
        return "crashes with the bug, instead of failing. Does it read a column that was not there before?"
    return "only warns, which stops nothing." if (clean.status, bugged.status) == ("pass", "warn") else MISSES
