"""What a check can ask of a key that the trainee makes up. Its values are free, so it is judged by its habits."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mediapulse.checks.lesson import count, grid, paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine.sandbox import Given
from mediapulse.errors import Failure
from mediapulse.table import Row, Table


def has_surrogate_key(model: Model, key: str, natural: Sequence[str], reloaded: Given) -> None:
    """It is unique and never NULL, and a row keeps it when the model is built again on the `reloaded` inputs."""
    before = _keys(model.name, model.rows(), key, natural, "")
    after = _keys(model.name, model.rows(given=reloaded), key, natural, "After a reload of the source, ")
    common = [parts for parts in before if parts in after]
    if moved := [row for row in common if before[row][key] != after[row][key]]:
        raise Failure(
            paragraphs(
                f"After a reload of the source, {len(moved):,} of {count(len(common), 'row')} have another {key}.",
                grid([*natural, key], [("before", before[moved[0]]), ("after", after[moved[0]])]),
                "Whatever has stored the old key now points at nothing, or at another row. A stable key depends on"
                " what identifies the row and on nothing else: no other column, no other row, and no chance.",
            )
        )


def _keys(name: str, rows: Table, key: str, natural: Sequence[str], when: str) -> dict[tuple[Any, ...], Row]:
    """The rows by their natural key, once the surrogate is known to tell them apart."""
    if key not in rows.columns:
        raise Failure(f"{name} lacks the column {key}.\n\nIt has {', '.join(rows.columns)}.")
    by_parts = {tuple(row[n] for n in natural): row for row in rows}
    ordered = {parts: by_parts[parts] for parts in sorted(by_parts, key=repr)}
    if blank := [row for row in ordered.values() if row[key] is None]:
        example = grid([*natural, key], [("", blank[0])])
        raise Failure(paragraphs(f"{when}{name}.{key} is NULL in {count(len(blank), 'row')}.", example))
    sharing = defaultdict(list)
    for row in ordered.values():
        sharing[repr(row[key])].append(row)
    if clashes := [group for group in sharing.values() if len(group) > 1]:
        clash = min(clashes, key=len)
        cause = "Different parts must never make the same key, however large they are."
        if ignored := [n for n in natural if all(len({row[n] for row in group}) == 1 for group in clashes)]:
            cause = f"{ignored[0]} alone does not identify a row: it takes {' and '.join(natural)} together."
        elif any(
            len({"".join(str(row[n]) for n in order) for row in clash}) == 1 for order in (natural, natural[::-1])
        ):
            cause = "Run together, these parts spell the same text. Nothing shows where one ends and the next begins."
        raise Failure(
            paragraphs(
                f"{when}{name}.{key} is not unique: {count(sum(map(len, clashes)), 'row')} share theirs with another.",
                grid([*natural, key], [("", row) for row in clash]),
                cause,
            )
        )
    return ordered
