"""Draws a hunt's bugs, and proves on the hunt's own data that each shows in a figure that no other touches."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Any

from mediapulse.engine.diff import plain, same
from mediapulse.engine.reader import Reader
from mediapulse.errors import Failure, Refusal
from mediapulse.grading import Grader
from mediapulse.hunt import catalogue
from mediapulse.hunt.catalogue import Page
from mediapulse.hunt.pipeline import Builds
from mediapulse.hunt_file import Bug, Hunt, Ticket
from mediapulse.world import LAST_DAY, World

ATTEMPTS = 12
KINDS = {
    "grain": "Somewhere a row does not stand for what it should. For each model, say what one row is, and count.",
    "joins": "Rows are lost, repeated or mismatched where two tables meet. Count them before and after each join.",
    "nulls": "Look at what happens to a missing value: in a count, a comparison, a join or a default.",
    "units": "The right rows are there, but a value is read or scaled wrongly. Follow one from its source.",
    "time": "Look at how times are compared, cut or ordered, and at rows that lie exactly on a boundary.",
    "deduplication": "Look at how rows that seem alike are told apart, and at which of them is kept.",
    "seeds": "Not everything in a dbt project is SQL. Compare the reference data with the handbook.",
    "snapshots": "History is recorded or read wrongly. Follow one thing that changed through its versions.",
    "incremental": "One build from nothing would not show it. Ask what each day's run picks up, and what it replaces.",
}


@dataclass(frozen=True)
class Figure:
    page: Page
    row: Any
    column: str


class Draw:
    """The bugs of some groups, on the data of one seed."""

    def __init__(self, grader: Grader, seed: int, groups: Sequence[str]) -> None:
        self.seed = seed
        # Not an integer, so that no --seed grades on the rows that trainees can see.
        self.world = world = World(f"hunt-{seed}")
        self.groups = [group for group in catalogue.groups().values() if group.id in groups]
        self.builds = Builds(
            lambda files: Reader(grader.parse(files), world, grader.worker, grader.parse, trusted=False),
            catalogue.clean_project(self.groups),
        )
        self.bugs = [bug for group in self.groups for bug in catalogue.bugs(group, self.builds.project())]
        self.pages = [page for group in self.groups for page in group.pages]

    def hunt(self, count: int, difficulty: str, team: str = "") -> Hunt:
        # Every hunt of one difficulty has the same number of far causes.
        far = {"easy": 0, "normal": count // 2, "hard": count}[difficulty]
        wanted = [number < far for number in range(count)]
        rng = Random(f"hunt/{self.seed}")
        for _ in range(ATTEMPTS if self._has_room(wanted) else 0):
            if drawn := self._attempt(rng, wanted):
                rng.shuffle(drawn)
                return self.of([self.ticket(bug, figure) for bug, figure in drawn], difficulty, team)
        raise Refusal(
            f"There is no room in {' and '.join(group.id for group in self.groups)} for {count} bugs at the difficulty"
            f" {difficulty} that do not hide each other. Ask for fewer --bugs, or add a --group."
        )

    def of(self, tickets: list[Ticket], difficulty: str, team: str = "") -> Hunt:
        made_up = [column for group in self.groups for column in group.made_up]
        tolerance = {column: most for group in self.groups for column, most in group.tolerance.items()}
        names = [group.id for group in self.groups]
        return Hunt(self.seed, difficulty, names, team, tickets, self.builds.clean, made_up, tolerance)

    def _has_room(self, wanted: list[bool]) -> bool:
        room = {far: {bug.path for bug in self.bugs if self.pages_for(bug, far)} for far in (True, False)}
        return all(len(room[far]) >= wanted.count(far) for far in room) and len(room[True] | room[False]) >= len(wanted)

    def _attempt(self, rng: Random, wanted: list[bool]) -> list[tuple[Bug, Figure]] | None:
        drawn: list[tuple[Bug, list[Figure]]] = []
        for far in wanted:
            taken = {cause for bug, _ in drawn for cause in bug.causes}
            for bug in rng.sample(self.bugs, len(self.bugs)):
                if taken.isdisjoint(bug.causes) and (figures := self.spoilt(bug, self.pages_for(bug, far))):
                    together = [*drawn, (bug, rng.sample(figures, len(figures)))]
                    bugs = [bug for bug, _ in together]
                    if all(any(self._own(bug, figures, bugs)) for bug, figures in together):
                        drawn = together
                        break
            else:
                return None
        return [(bug, next(self._own(bug, figures, bugs))) for bug, figures in drawn]

    def pages_for(self, bug: Bug, far: bool) -> list[Page]:
        reach = self.builds.reach(bug)
        return [page for page in self.pages if page.name in reach and (reach[page.name] >= 2) == far]

    def spoilt(self, bug: Bug, pages: list[Page]) -> list[Figure]:
        """The figures that are plainly wrong with this bug alone."""
        names = [page.name for page in pages]
        self.builds.rows(names)  # all in one sandbox
        try:
            self.builds.rows(names, [bug])
        except Failure:
            return []  # on this data it would stop the build, which needs no hunting
        figures = [Figure(p, row, column) for p in pages for row in self._page(p, []) for column in p.figures]
        return [f for f in figures if f.row is not None and _is_telling(self.value(f, []), self.value(f, [bug]))]

    def _own(self, bug: Bug, figures: list[Figure], bugs: list[Bug]) -> Iterator[Figure]:
        """The figures that no other bug moves: as wrong with this one alone, and right once it is fixed."""
        others = [other for other in bugs if other != bug]
        for figure in figures:
            right, wrong = self.value(figure, []), self.value(figure, [bug])
            without = [*([other] for other in others), others]
            if all(same(right, self.value(figure, some)) for some in without) and same(wrong, self.value(figure, bugs)):
                yield figure

    def _page(self, page: Page, bugs: list[Bug]) -> dict[Any, dict[str, Any]]:
        table = self.builds.rows([page.name], bugs)[page.name][LAST_DAY]
        return dict(sorted(table.by(next(iter(table.columns))).items(), key=lambda item: str(item[0])))

    def value(self, figure: Figure, bugs: list[Bug]) -> Any:
        return self._page(figure.page, bugs).get(figure.row, {}).get(figure.column)

    def ticket(self, bug: Bug, figure: Figure) -> Ticket:
        page, got = figure.page, self.value(figure, [bug])
        wording = page.figures[figure.column]
        if got is None:
            wording = wording.replace("${got}", "no figure").replace("{got}", "no")
        complaint = wording.format(row=figure.row, got=_shown(got), right=_shown(self.value(figure, [])))
        tests = {
            path: text
            for group in self.groups
            for cause in bug.causes
            for path, text in group.tests.get(cause, {}).items()
        }
        causes = " and ".join(bug.causes)
        fix_hints = [
            f"Find the wrong figure in {page.name}, then work out the same figure from each model that it reads"
            f" (`dbt ls -s +{page.name}` lists them). Where is it first wrong?",
            KINDS[bug.kind],
            f"The rows first go wrong in {causes}. Hold what defines it against its rules in the handbook.",
        ]
        rules = [text.partition("\n\n")[0].replace("-- ", "").replace("\n", " ") for text in tests.values()]
        test_hints = [
            "What was true of the wrong rows that can never be true of right ones, whatever the data?",
            f"Test a rule, and not today's figure. A file in tests/ can compare {causes} with what it is built from,"
            " and return the rows that disagree. Undo your fix for a moment to see it fail.",
            f"A rule that would do: {' '.join(rules)}",
        ]
        title = f"{page.title}: wrong {figure.column.replace('_', ' ')}"
        distance = self.builds.reach(bug)[page.name]
        return Ticket(bug, page.name, title, page.reporter, complaint, distance, tests, fix_hints, test_hints)


def _is_telling(right: Any, got: Any) -> bool:
    return right is not None and _shown(got) not in (_shown(right), "nan", "inf", "-inf")


def _shown(value: Any) -> str:
    if isinstance(value, float | Decimal):
        return f"{plain(value):,.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def deal(
    grader: Grader, seed: int, count: int, difficulty: str, groups: Sequence[str], teams: Sequence[str]
) -> list[tuple[Draw, Hunt]]:
    """A hunt for each team. With no groups named, as few as have room: a hunt shows the course's answers to them."""
    known = catalogue.groups()
    for unknown in sorted(set(groups) - known.keys()):
        raise Refusal(f"There are no bugs for a group called {unknown!r}. Groups: {', '.join(known)}.")
    order = Random(f"groups/{seed}").sample(list(known), len(known))
    for some in [] if groups else [order[:n] for n in range(1, len(order))]:
        if sum(known[name].room[difficulty] for name in some) >= count:
            with suppress(Refusal):
                return _deal(grader, seed, count, difficulty, some, teams)
    return _deal(grader, seed, count, difficulty, groups or order, teams)


def _deal(
    grader: Grader, seed: int, count: int, difficulty: str, groups: Sequence[str], teams: Sequence[str]
) -> list[tuple[Draw, Hunt]]:
    """From this seed and the next ones, passing over any that repeats an earlier team's bugs."""
    seeds = itertools.count(seed)
    dealt: dict[frozenset[str], tuple[Draw, Hunt]] = {}
    for team in teams:
        for _ in range(ATTEMPTS):
            draw = Draw(grader, next(seeds), groups)
            hunt = draw.hunt(count, difficulty, team)
            if (bugs := frozenset(ticket.bug.name for ticket in hunt.tickets)) not in dealt:
                dealt[bugs] = draw, hunt
                break
        else:
            raise Refusal(f"There are too few different hunts for {len(teams)} teams. Add a --group, or more --bugs.")
    return list(dealt.values())
