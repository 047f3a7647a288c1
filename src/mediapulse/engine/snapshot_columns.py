"""A snapshot may rename dbt's columns and mark open versions with a date. Both are right answers."""

from collections.abc import Callable
from typing import Any

from mediapulse.engine.diff import plain
from mediapulse.nodes import Node
from mediapulse.table import Table

Query = Callable[[str], Table]


def as_configured(standard: Table, snapshot: Node, query: Query) -> Table:
    """Standard history as this snapshot would hold it."""
    marked = _swap(standard, None, _open_end(snapshot, query))
    return _rename(marked, _names(snapshot))


def as_standard(built: Table, snapshot: Node, query: Query) -> Table:
    renamed = _rename(built, {own: standard for standard, own in _names(snapshot).items()})
    return _swap(renamed, _open_end(snapshot, query), None)


def _names(snapshot: Node) -> dict[str, str]:
    return {k: v.lower() for k, v in (snapshot.config.get("snapshot_meta_column_names") or {}).items() if v}


def _open_end(snapshot: Node, query: Query) -> Any:
    marker = snapshot.config.get("dbt_valid_to_current")
    return marker and plain(query(f"select cast({marker} as timestamp) as marker").rows[0]["marker"])


def _rename(table: Table, names: dict[str, str]) -> Table:
    columns = {names.get(name, name): kind for name, kind in table.columns.items()}
    return Table(columns, [dict(zip(columns, row.values(), strict=True)) for row in table])


def _swap(table: Table, old: Any, new: Any) -> Table:
    if old == new or "dbt_valid_to" not in table.columns:
        return table
    return table.with_rows(row | {"dbt_valid_to": new} if plain(row["dbt_valid_to"]) == old else row for row in table)
