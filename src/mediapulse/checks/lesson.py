"""Writes up a difference: what is wrong with counts, the smallest example, and the likely cause."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from mediapulse.engine.diff import Diff, plain
from mediapulse.engine.problems import nearest
from mediapulse.table import Row, Table

Causes = Mapping[str, Callable[[Diff], object]]
MAX_ROWS = 6
MAX_INPUT_COLUMNS = 5
MAX_WIDTH = 96


def lesson(
    name: str, diff: Diff, inputs: Mapping[str, Table], causes: Causes | None = None, when: str = "", example: str = ""
) -> str:
    """`causes` maps a likely cause to a test of the difference; the first that holds is told."""
    if diff.absent:
        spare = [column for column in diff.got.columns if column not in diff.expected.columns]
        typos = [
            f"Is `{near}` meant to be {column}?" for column in diff.absent if (near := nearest(column, spare, 0.7))
        ]
        has = f"It has {', '.join(diff.got.columns)}."
        return f"{name} lacks {count(len(diff.absent), 'column')}: {', '.join(diff.absent)}.\n\n" + " ".join(
            [has, *typos]
        )
    cause = next((text for text, holds in (causes or {}).items() if holds(diff)), "")
    if diff.mistyped:
        column, (want, have) = next(iter(diff.mistyped.items()))
        first = [next(row for row in table if row[column] is not None) for table in (diff.expected, diff.got)]
        headline = f"{name}.{column} holds {have} ({diff.got.columns[column]}), but should hold {want}."
        return paragraphs(
            headline, grid([column], list(zip(("expected, for example", "got"), first, strict=True))), cause
        )
    return paragraphs(f"{when}{_headline(name, diff)}", example or _example(diff, inputs), cause)


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _headline(name: str, diff: Diff) -> str:
    key, total = ", ".join(diff.key), len(diff.expected)
    if diff.repeated:
        return f"{name} should have one row per {key}, but has several for {len(diff.repeated):,} of {total:,}."
    faults = []
    if diff.missing:
        faults.append(f"is missing {len(diff.missing):,} of the {count(total, 'expected row')}")
    if diff.extra:
        faults.append(f"has {count(len(diff.extra), 'row')} that should not be there")
    if diff.changed:
        wrong = ", ".join(diff.columns) if len(diff.columns) <= 3 else "values"
        faults.append(f"has the wrong {wrong} in {len(diff.changed):,} of {count(total, 'row')}")
    return f"{name} {', and '.join(faults)}."


def _example(diff: Diff, inputs: Mapping[str, Table]) -> str:
    key, columns = diff.key, list(diff.expected.columns)
    cases: list[tuple[list[Row], list[Row]]]
    if diff.repeated:
        cases = [([r for r in diff.expected if _alike(r, rows[0], key)], rows) for rows in diff.repeated[:30]]
    elif diff.missing and not key and not diff.extra:
        # Every copy of one row, since some of them may be there.
        copies = [[r for r in diff.expected if _alike(r, row, columns)] for row in diff.missing[:30]]
        fewest = min(copies, key=len)
        cases = [(fewest, [r for r in diff.got if _alike(r, fewest[0], columns)])]
    elif diff.missing and not key:
        cases = [(diff.missing[:2], sorted(diff.extra, key=lambda row: len(diff.differing(diff.missing[0], row)))[:2])]
    else:
        cases = [([row], []) for row in diff.missing] or [([], [row]) for row in diff.extra]
        cases = cases or [([expected], [got]) for expected, got in diff.changed]

    def sources(case: tuple[list[Row], list[Row]]) -> dict[str, list[Row]]:
        row = [*case[0], *case[1]][0]
        found = {name: _related(table, row, key) for name, table in inputs.items()}
        return {name: rows for name, rows in found.items() if rows}

    # Sorted first, so that the example does not depend on the order of the trainee's rows.
    cases.sort(key=lambda case: repr([[row[name] for name in key or columns] for row in (*case[0], *case[1])]))
    expected, got = case = min(cases[:30], key=lambda case: len(case[1]) + sum(map(len, sources(case).values())))
    shown = [*expected, *got]
    varying = [name for name in columns if len({plain(row[name]) for row in shown}) > 1]
    columns = [name for name in columns if name in (*key, *varying)] if key and varying else columns
    blocks = []
    for name, rows in list(sources(case).items())[:2]:
        rank = {c: (c not in key, c not in varying, len({plain(r[c]) for r in rows}) == 1) for c in rows[0]}
        chosen = sorted(rank, key=rank.__getitem__)[: max(MAX_INPUT_COLUMNS, len({*key, *varying}))]
        blocks.append(grid([c for c in rank if c in chosen], [("", row) for row in rows], title=f"In {name}"))
    sides = (("expected", expected), ("got", got))
    return paragraphs(*blocks, grid(columns, [(label, row) for label, rows in sides for row in rows or [{}]]))


def _alike(one: Row, other: Row, key: Sequence[str]) -> bool:
    return all(plain(one[name]) == plain(other[name]) for name in key)


def _related(table: Table, row: Row, key: Sequence[str]) -> list[Row]:
    """The input rows behind an output row: those that share its key, under the same name or as an id."""
    if shared := [name for name in key if name in table.columns]:
        return [other for other in table if _alike(other, row, shared)]
    if len(key) == 1 and isinstance(row[key[0]], str):
        ids = [name for name in table.columns if name.endswith("_id")]
        return [other for other in table if any(other[name] == row[key[0]] for name in ids)]
    return []


def grid(columns: Sequence[str], rows: Sequence[tuple[str, Row]], title: str = "") -> str:
    """Labelled rows as aligned text. An empty row reads "no row"."""
    shown = rows[:MAX_ROWS]
    labels = ["", *(label for label, _ in shown)]
    margin = ["  " + label.ljust(max(map(len, labels))) for label in labels]
    parts: list[list[str]] = []
    for name in columns:
        cells = [name, *(cell(row[name]) if row else "(no row)" * (name == columns[0]) for _, row in shown)]
        width = max(map(len, cells))
        if not parts or len(parts[-1][0]) + 2 + width > MAX_WIDTH:  # go on below, rather than let lines wrap
            parts.append(margin)
        parts[-1] = [f"{line}  {text:{width}}" for line, text in zip(parts[-1], cells, strict=True)]
    heading = f"  {title}:\n" if title else ""
    more = f"\n{margin[0]}  and {len(rows) - MAX_ROWS:,} more" if len(rows) > MAX_ROWS else ""
    return heading + "\n\n".join("\n".join(map(str.rstrip, part)) for part in parts) + more


def cell(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, datetime):
        return str(plain(value))
    text = str(value)
    # Quotes show padding, and tell the text 'NULL' from NULL.
    text = repr(text) if text != text.strip() or text in ("", "NULL") or not text.isprintable() else text
    return text if len(text) <= 34 else f"{text[:20]}...{text[-11:]}"
