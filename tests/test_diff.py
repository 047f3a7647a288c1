"""Properties of the comparison that every verdict on rows rests on."""

from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediapulse import database
from mediapulse.checks.lesson import lesson
from mediapulse.engine.diff import Diff
from mediapulse.table import Table

COLUMNS = "id integer, name varchar, cents integer"
small = st.none() | st.integers(0, 3)
rows = st.lists(
    st.fixed_dictionaries({"id": small, "name": st.none() | st.sampled_from("aA "), "cents": small}), max_size=8
)
keys = st.sampled_from([(), ("id",), ("id", "name")])


def bag(table):
    return Counter(tuple(row.values()) for row in table)


@given(rows, rows, keys)
def test_tables_differ_exactly_when_their_multisets_do(expected, got, key):
    expected, got = Table.of(COLUMNS, expected), Table.of(COLUMNS, got)
    diff = Diff(expected, got, key)
    assert bool(diff) == (bag(expected) != bag(got))
    if diff:
        assert "expected" in lesson("m", diff, {"input": got})


@given(rows, keys, st.randoms())
def test_order_and_extra_columns_do_not_count(expected, key, rng):
    got = [row | {"extra": rng.random()} for row in rng.sample(expected, len(expected))]
    assert not Diff(Table.of(COLUMNS, expected), Table.of("extra double, cents bigint, name text, id int", got), key)


@pytest.mark.parametrize(
    ("expected", "got", "equal"),
    [
        (Decimal("19.99"), 19.989999771118164, True),  # as a 32-bit float
        (0.3, 0.1 + 0.2, True),
        (2, 2.0, True),
        (date(2026, 3, 2), datetime(2026, 3, 2), True),
        (datetime(2026, 3, 2, 9), datetime(2026, 3, 2, 9, tzinfo=UTC), True),
        (datetime(2026, 3, 2, 9), date(2026, 3, 2), False),
        (Decimal("48210.00"), Decimal("48210.01"), False),
        (10**9, 10**9 + 1, False),
        (1, "1", False),
        (True, 1, False),
        (0, None, False),
        (None, float("nan"), False),
        (1.0, float("inf"), False),
        ("a", "a ", False),
        ("a", ["a"], False),
    ],
)
def test_which_values_are_equal(expected, got, equal):
    assert bool(Diff(Table.of("x t", [{"x": expected}]), Table.of("x t", [{"x": got}]))) != equal


@given(st.lists(st.tuples(st.none() | st.text(), st.none() | st.datetimes(), st.none() | st.booleans()), max_size=5))
def test_any_rows_load_into_duckdb_unchanged(tmp_path_factory, values):
    table = Table.of("a varchar, b timestamp, c boolean", (dict(zip("abc", row, strict=True)) for row in values))
    with database.locked(tmp_path_factory.getbasetemp()) as connection:
        database.load(connection, ("odd schema", 'a "name"'), table)
        assert database.fetch(connection, 'from "odd schema"."a ""name"""', 10) == table
