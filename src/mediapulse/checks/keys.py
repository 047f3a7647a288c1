"""What a check can ask of a key that the trainee makes up. Its values are free, so it is judged by its habits."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

from mediapulse.checks.lesson import count, grid, paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine.sandbox import Given, Sandbox, Stopped
from mediapulse.errors import Failure
from mediapulse.table import Row, Table
from mediapulse.world import LAST_DAY

CROWD = 300_000  # among so many rows, a hash of 32 bits repeats about ten times


def has_surrogate_key(model: Model, key: str, natural: Sequence[str], reloaded: Given) -> None:
    """It is unique and never NULL, and a row keeps it when the model is built again on the `reloaded` input.

    The `natural` columns are integers, and have the same names in that input.
    """
    before = _keys(model.name, model.rows(), key, natural, "")
    try:
        rebuilt = _on_another_day(model, reloaded)
    except Stopped:
        raise
    except Failure as failure:
        raise Failure(f"After a reload of the source that brings very large ids, {failure}") from None
    after = _keys(model.name, rebuilt, key, natural, "After a reload of the source, ")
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
    (source,) = reloaded
    _keys(model.name, _clash_in_a_crowd(model, key, natural, source), key, natural, f"Among {CROWD:,} rows, ")


def _on_another_day(model: Model, given: Given) -> Table:
    """So that a key can lean neither on the story's clock nor on the real date."""
    sandbox = Sandbox(model.project, model.node)
    sandbox.execute("; ".join(f"create macro {name}() as date '2001-02-03'" for name in ("current_date", "today")))
    sandbox.load(LAST_DAY - 1, given)
    sandbox.run(model.node)
    return sandbox.rows(model.node)


def _clash_in_a_crowd(model: Model, key: str, natural: Sequence[str], source: str) -> Table:
    """The rows of one repeated key, if any, once the source is large. SQL makes the rows: Python would be slow."""
    sandbox = Sandbox(model.project, model.node)
    sandbox.load()
    side = ceil(CROWD ** (1 / len(natural)))
    parts = ", ".join(f"(1 + n // {side**place} % {side})::integer as {name}" for place, name in enumerate(natural))
    crowd = f"select one.* replace ({parts}) from (from {{{source}}} limit 1) as one, range({CROWD}) as numbers(n)"
    sandbox.execute(f"create or replace table {{{source}}} as {crowd}")
    sandbox.rebuild()
    sandbox.run(model.node)
    built = sandbox.relation(model.node)
    repeated = f"select {key} from {built} group by 1 having count(*) > 1 order by 1 limit 1"
    return sandbox.query(f"select {', '.join(natural)}, {key} from {built} where {key} = ({repeated}) limit 5")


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
        cause = "Different parts must never make the same key, however large or many they are."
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
