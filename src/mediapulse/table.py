"""Rows with typed columns: what the generator makes and what a query returns."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    """Tables are cached and shared, so derive a new one rather than change one."""

    columns: dict[str, str]  # name: DuckDB type
    rows: list[Row]

    @classmethod
    def of(cls, columns: str, rows: Iterable[Mapping[str, Any]]) -> "Table":
        """Build from columns written as in SQL, `"id varchar, price decimal(9,2)"`. Other keys are dropped."""
        pairs = (part.split(maxsplit=1) for part in re.split(r",(?![^(]*\))", columns))
        types = {name: kind.strip() for name, kind in pairs}
        return cls(types, [{name: row[name] for name in types} for row in rows])

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def select(self, *names: str) -> "Table":
        return Table({n: self.columns[n] for n in names}, [{n: row[n] for n in names} for row in self.rows])

    def where(self, keep: Callable[[Row], object]) -> "Table":
        return self.with_rows(row for row in self.rows if keep(row))

    def with_rows(self, rows: Iterable[Mapping[str, Any]]) -> "Table":
        return Table(self.columns, [{name: row[name] for name in self.columns} for row in rows])

    def by(self, column: str) -> dict[Any, Row]:
        """The rows by a column that is unique."""
        return {row[column]: row for row in self.rows}
