"""Says how an incremental table has drifted from a full rebuild: which rows, and why each was mishandled."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from mediapulse.checks.lesson import Causes, cell, count, grid, paragraphs
from mediapulse.engine.diff import Diff, plain
from mediapulse.table import Row, Table

# Each kind of drift: what follows the number of rows, and the idea that was missed.
KINDS = {
    "empty": (
        "missing after an empty first load",
        "The table existed but had no rows. The max() of no rows is NULL, and nothing is greater than NULL."
        " Whatever your filter compares with in that case, it must let every row through.",
    ),
    "again": (
        "stored twice",
        "The filter selects rows that the table already holds, and dbt adds them again. It replaces a row only if"
        " it is told which column identifies one, and `append` never does.",
    ),
    "beside": (
        "stored beside an outdated version",
        "A changed row must replace the one before it. dbt matches the two by unique_key, so that must be set,"
        " and name only what a change leaves the same. `append` ignores it.",
    ),
    "deleted": (
        "deleted by this run",
        "The table had these rows before. A run removes every row that shares a unique_key with a selected row."
        " Is the key unique, or else does the run select all the rows that share it?",
    ),
    "skipped": (
        "new and missing",
        "These rows are newer than all that the table held, and the filter still skips them. A run can be missed,"
        " for any number of days, and current_date and now() are not on the story's calendar. Ask the table how far"
        " it has got.",
    ),
    "late": (
        "late and missing",
        "A late row arrives with {event} earlier than the table's newest, {newest}. When a thing happened says"
        " little about when its row arrives.",
    ),
    "tied": (
        "tied and missing",
        "A tied row has the same {event} as the table's newest, {newest}. One load brought only a part of the rows"
        " with that value, and `>` shuts out the rest.",
    ),
    "stale": (
        "out of date",
        "An outdated row was changed in the input after the table took it, and the change never got in.",
    ),
    "wrong": (
        "wrong",
        "This run wrote values that a full rebuild does not. Is a row worked out from the new input alone, or"
        " from some input twice?",
    ),
    "extra": ("not in a full rebuild", "An incremental run removes no row unless a new one replaces it."),
}


@dataclass(frozen=True)
class Grain:
    """What identifies a row of an incremental model, and its two times, where it has them."""

    key: tuple[str, ...]
    event_time: str = ""  # when it happened
    load_time: str = ""  # when it arrived

    def of(self, row: Row) -> tuple[Any, ...]:
        return tuple(plain(row[name]) for name in self.key)

    @property
    def shown(self) -> list[str]:
        return [name for name in dict.fromkeys((*self.key, self.event_time, self.load_time)) if name]


class Drift:
    """`diff` is from a full rebuild to the table after a run, and `before` is what the table held before it."""

    def __init__(self, diff: Diff, before: Table, grain: Grain) -> None:
        self.diff, self.grain = diff, grain
        self.held = {grain.of(row): row for row in before}
        times = [row[grain.event_time] for row in before] if grain.event_time else []
        self.newest = max((time for time in times if time is not None), default=None)
        # For each kind, its cases; a case is the labelled rows of one key.
        self.cases: dict[str, list[list[tuple[str, Row]]]] = defaultdict(list)
        for rows in diff.repeated:
            kind = "beside" if any(diff.differing(rows[0], row) for row in rows) else "again"
            self.cases[kind].append([("got", row) for row in sorted(rows, key=repr)])
        for row in diff.missing:
            self.cases[self._why_missing(row)].append([("missing", row)])
        for expected, got in diff.changed:
            old = self.held.get(grain.of(got))
            kind = "stale" if old and not diff.differing(old, got) else "wrong"
            self.cases[kind].append([("expected", expected), ("got", got)])
        for row in diff.extra:
            self.cases["extra"].append([("got", row)])

    def _why_missing(self, row: Row) -> str:
        if not self.held:
            return "empty"
        if self.grain.of(row) in self.held:
            return "deleted"
        if self.newest is None:
            return "stale"
        time, newest = plain(row[self.grain.event_time]), plain(self.newest)
        return "late" if time < newest else "tied" if time == newest else "skipped"

    def lesson(self, name: str, when: str, causes: Causes | None = None) -> str:
        """A cause that holds is told in place of the general ones."""
        kinds = [kind for kind in KINDS if kind in self.cases]
        counts = [f"{count(len(self.cases[kind]), 'row')} {KINDS[kind][0]}" for kind in kinds]
        cause = next((text for text, holds in (causes or {}).items() if holds(self.diff)), "")
        parts = [f"{when}{name} differs from a full rebuild of {count(len(self.diff.expected), 'row')}: "]
        parts[0] += f"{', '.join(counts)}."
        for kind in kinds[:3]:
            title, idea = KINDS[kind]
            cases = sorted(self.cases[kind], key=lambda case: repr(self.grain.of(case[0][1])))
            rows = cases[0] if len(cases[0]) > 1 else [case[0] for case in cases[:2]]
            varying = self.diff.differing(rows[0][1], rows[-1][1]) if len(cases[0]) > 1 else []
            columns = list(dict.fromkeys([*self.grain.shown, *varying]))[:5]
            parts.append(grid(columns, rows, title=title.capitalize()))
            parts.append("" if cause else idea.format(event=self.grain.event_time, newest=cell(self.newest)))
        return paragraphs(*parts, cause)
