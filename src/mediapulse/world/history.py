"""The versions that a correct snapshot holds after one run a day."""

from collections.abc import Callable, Sequence
from hashlib import md5

from mediapulse.table import Row, Table
from mediapulse.world.base import clock

META = {
    "dbt_scd_id": "varchar",
    "dbt_updated_at": "timestamp",
    "dbt_valid_from": "timestamp",
    "dbt_valid_to": "timestamp",
}


def history(
    rows_on: Callable[[int], Table],
    last_day: int,
    *,
    key: str,
    updated_at: str | None = None,
    tracked: Sequence[str] = (),
    close_deleted: bool = False,
) -> Table:
    """Give `updated_at` for the timestamp strategy, or `tracked` for the check strategy."""
    watched = [updated_at] if updated_at else tracked
    versions: list[Row] = []
    current: dict[object, Row] = {}
    for day in range(1, last_day + 1):
        today = rows_on(day).by(key)
        for value, row in today.items():
            old = current.get(value)
            if old and all(old[name] == row[name] for name in watched):
                continue
            since = row[updated_at] if updated_at else clock(day)
            if old:
                old["dbt_valid_to"] = since
            scd_id = md5(f"{value}|{since}".encode(), usedforsecurity=False).hexdigest()
            current[value] = row | dict(zip(META, (scd_id, since, since, None), strict=True))
            versions.append(current[value])
        if close_deleted:
            for value in current.keys() - today.keys():
                current.pop(value)["dbt_valid_to"] = clock(day)
    return Table(rows_on(last_day).columns | META, versions)
