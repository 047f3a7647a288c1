import pytest

from mediapulse import database
from mediapulse.engine import row_limit


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("select * from t limit 100", 100),
        ("select * from t order by a fetch first 50 rows only", 50),
        ("with a as (from t limit 500) select count(*) from a", 500),
        ("select (select a from t limit 1), 'limit 99' -- limit 99", None),
        ("from t where a >= (select min(a) from (select distinct a from t order by a desc limit 14))", None),
        ("with days as (from range(9999) limit 365) from t, days", None),
        ("from t limit all", None),
        ("from t offset 20", None),
        ("pivot t on a", None),
    ],
)
def test_a_leftover_limit_is_told_from_one_with_a_purpose(sql, rows, tmp_path):
    with database.locked(tmp_path) as connection:
        assert row_limit.leftover(sql, lambda query: database.fetch(connection, query, 1)) == rows
