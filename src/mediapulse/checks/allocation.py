"""Checks that money which a model shares out is all there, in amounts that can be paid."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mediapulse.checks.lesson import count, grid, paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine.diff import plain
from mediapulse.errors import Failure
from mediapulse.table import Row, Table


def adds_up(model: Model, column: str, exact: Table, by: Sequence[str], part: str) -> None:
    """`column` is in whole cents, and adds up in each group to what the unrounded shares in `exact` do.

    `part` tells the rows of a group apart. Compare the rows with `has_rows` first.
    """
    got, wanted = _groups(model.rows(), by), _groups(exact, by)
    columns = [*by, part, column]

    def cents(rows: list[Row]) -> float:
        return sum(float(row[column]) * 100 for row in rows)

    def smallest(groups: list[Any]) -> Any:
        return min(groups, key=lambda group: (len(got[group]), repr(group)))

    def shown(group: Any) -> str:
        return grid(columns, [("", row) for row in sorted(got[group], key=lambda row: repr(row[part]))], title="Got")

    def is_whole(row: Row) -> bool:
        # Floats are never exact.
        return abs(cents([row]) - round(cents([row]))) < 0.01

    if split := [group for group, rows in got.items() if not all(map(is_whole, rows))]:
        number = sum(not is_whole(row) for row in model.rows())
        narrow = model.rows().columns[column].lower() == "float"
        raise Failure(
            paragraphs(
                f"{model.name}.{column} has a fraction of a cent in {number:,} of {count(len(exact), 'row')}.",
                shown(smallest(split)),
                "Nobody can be paid that. Whoever rounds it later gets a total that is off.",
                "A 32-bit float has too few digits for a large amount." if narrow else "",
            )
        )
    if off := [group for group in wanted if round(cents(got[group])) != round(cents(wanted[group]))]:
        group = smallest(off)
        raise Failure(
            paragraphs(
                f"{model.name}.{column} does not add up for {len(off):,} of {len(wanted):,} values of {', '.join(by)}.",
                shown(group),
                f"These add up to {cents(got[group]) / 100:,.2f}, and {cents(wanted[group]) / 100:,.2f} was to be"
                " shared out. Rows that are rounded one by one lose or invent cents. Each leftover cent must go to"
                " exactly one row, even when rows tie.",
            )
        )


def _groups(table: Table, by: Sequence[str]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in table:
        groups[tuple(plain(row[name]) for name in by)].append(row)
    return groups
