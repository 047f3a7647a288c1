"""Compares two tables as multisets: order and extra columns do not count, and duplicates do."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from mediapulse.table import Row, Table

AS_THEY_ARE = {str, int, float, type(None)}


def plain(value: Any) -> Any:
    """A value in the form in which it is compared: one type for all numbers, and one for all times."""
    if type(value) in AS_THEY_ARE:
        return value
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day)
    return repr(value) if isinstance(value, list | dict) else value


def kind(value: Any) -> str:
    kinds = {bool: "true or false", int: "numbers", float: "numbers", str: "text", datetime: "dates or times"}
    return kinds.get(type(plain(value)), "values of another type")


def same(expected: Any, got: Any, tolerance: float = 0) -> bool:
    expected, got = plain(expected), plain(got)
    if kind(expected) == kind(got) == "numbers":
        # Wide enough for 32-bit floats, and never as wide as a cent.
        allowed = max(tolerance + 1e-9, min(abs(expected) * 1e-6, 0.004))
        return math.isfinite(got) and bool(abs(expected - got) <= allowed)
    return type(expected) is type(got) and bool(expected == got)


class Diff:
    """True if the tables differ. With a key, rows that differ only in other columns pair up as `changed`."""

    def __init__(
        self, expected: Table, got: Table, key: Sequence[str] = (), tolerance: Mapping[str, float] | None = None
    ) -> None:
        self.expected, self.got, self.key = expected, got, tuple(key)
        self.tolerance = tolerance or {}
        self.absent = [name for name in expected.columns if name not in got.columns]
        self.mistyped: dict[str, tuple[str, str]] = {}  # column: the kind expected, the kind got
        self.missing: list[Row] = []  # expected, with no counterpart
        self.extra: list[Row] = []  # got, with no counterpart
        self.changed: list[tuple[Row, Row]] = []  # expected, got
        self.repeated: list[list[Row]] = []  # all the rows got for a key that should have one
        if self.absent:
            return
        for name in expected.columns:
            want, have = (next((kind(r[name]) for r in t if r[name] is not None), None) for t in (expected, got))
            if want and have and want != have:
                self.mistyped[name] = want, have
        if not self.mistyped:
            self._match()

    def __bool__(self) -> bool:
        return any((self.absent, self.mistyped, self.missing, self.extra, self.changed, self.repeated))

    @property
    def columns(self) -> list[str]:
        """The columns in which changed rows differ."""
        differing = {name for pair in self.changed for name in self.differing(*pair)}
        return [name for name in self.expected.columns if name in differing]

    def differing(self, expected: Row, got: Row) -> list[str]:
        return [n for n in self.expected.columns if not same(expected[n], got[n], self.tolerance.get(n, 0))]

    def _match(self) -> None:
        names = list(self.expected.columns)
        unmatched = _grouped(self.expected.rows, names)
        extra = []
        for row in self.got:
            if twins := unmatched.get(_values(row, names)):
                twins.pop()
            else:
                extra.append(row)
        # What is left may still be equal within the tolerance of its numbers.
        exact = [n for n in names if not any(kind(row[n]) == "numbers" for row in self.expected)] if extra else []
        near = _grouped([row for rows in unmatched.values() for row in rows], self.key or exact)
        for row in extra:
            candidates = near.get(_values(row, self.key or exact), [])
            twin = next((other for other in candidates if not self.differing(other, row)), None)
            if twin is None:
                self.extra.append(row)
            else:
                candidates.remove(twin)
        self.missing = [row for rows in near.values() for row in rows]
        if self.key and (self.missing or self.extra):
            self._pair_by_key()

    def _pair_by_key(self) -> None:
        wanted, got = _grouped(self.expected.rows, self.key), _grouped(self.got.rows, self.key)
        missing, extra = _grouped(self.missing, self.key), _grouped(self.extra, self.key)
        for key, rows in extra.items():
            if len(wanted.get(key, ())) == 1 < len(got[key]):
                self.repeated.append(got[key])
                rows.clear()
                missing.pop(key, None)
            while rows and missing.get(key):
                self.changed.append((missing[key].pop(), rows.pop()))
        self.missing = [row for rows in missing.values() for row in rows]
        self.extra = [row for rows in extra.values() for row in rows]


def _values(row: Row, names: Sequence[str]) -> tuple[Any, ...]:
    return tuple([plain(row[name]) for name in names])


def _grouped(rows: list[Row], names: Sequence[str]) -> dict[tuple[Any, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[_values(row, names)].append(row)
    return dict(groups)
