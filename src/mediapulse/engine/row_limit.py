"""Finds a `limit` left over from exploring. The graded data may be too small to show one."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from mediapulse.table import Table

SMALLEST = 10  # fewer rows than this are picked on purpose


def leftover(sql: str, query: Callable[[str], Table]) -> int | None:
    """A limit on the result, or on a table's rows in no order. DuckDB's own parser reads the SQL."""
    quoted = sql.replace("'", "''")
    tree = json.loads(query(f"select json_serialize_sql('{quoted}') as tree").rows[0]["tree"])
    for statement in tree.get("statements", ()):
        for node in _parts(statement):
            modifiers = {modifier["type"]: modifier for modifier in node.get("modifiers", ())}
            limit = modifiers.get("LIMIT_MODIFIER", {}).get("limit") or {}
            rows = str(limit.get("literal", {}).get("text"))
            picks_some = "ORDER_MODIFIER" in modifiers and node is not statement["node"]
            reads = (part.get("type") == "BASE_TABLE" for part in _parts(node))
            if rows.isdecimal() and int(rows) >= SMALLEST and not picks_some and any(reads):
                return int(rows)
    return None


def _parts(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _parts(child)
