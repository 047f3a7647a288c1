"""The trainee's own database: seeded from data/raw/, then moved through the days of the story."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mediapulse import database
from mediapulse.errors import Refusal
from mediapulse.table import Table
from mediapulse.world import LAST_DAY, World, clock

FILE = f"{database.NAME}.duckdb"
MANIFEST = "tables.json"


def raw_files(world: World, day: int = 1, tables: Mapping[str, Table] | None = None) -> dict[str, bytes]:
    """The content of data/raw/: a day as CSV, with the seed and the column types that CSV cannot hold.

    `tables` are every source by default. A bug hunt has only some, and the history of earlier days too.
    """
    files, types = {}, {}
    for name, table in sorted((tables or {name: rows_on(day) for name, rows_on in world.raw.items()}).items()):
        lines = [list(table.columns), *(list(row.values()) for row in table)]
        text = "".join(",".join(map(_cell, line)) + "\n" for line in lines)
        files[f"{name.replace('.', '/')}.csv"] = text.encode()
        types[name] = table.columns
    described = {"seed": world.seed, "scale": world.scale, "day": day, "tables": types}
    return files | {MANIFEST: (json.dumps(described, indent=2) + "\n").encode()}


def _cell(value: object) -> str:
    # Before Python 3.12 the csv module writes NULL and the empty string alike.
    if value is None:
        return ""
    text = str(value)
    needs_quotes = not text or text != text.strip() or any(mark in text for mark in ',"\r\n')
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _manifest(data: Path) -> dict[str, Any]:
    path = data / "raw" / MANIFEST
    if not path.is_file():
        raise Refusal(f"{path} is missing. Copy data/raw/ from a new workspace (`mediapulse init DIR`).")
    return {"day": 1, **json.loads(path.read_bytes())}


def world_of(data: Path) -> World:
    described = _manifest(data)
    return World(described["seed"], described["scale"])


def day_of(connection: database.Connection) -> int | None:
    seeded = "from duckdb_tables() where schema_name = 'meta' and table_name = 'clock'"
    if not connection.execute(seeded).fetchall():
        return None
    return int(connection.execute("select day from meta.clock").fetchall()[0][0])


def seed_if_empty(connection: database.Connection, data: Path) -> int:
    """Load data/raw/ unless a day is loaded already. Returns the day."""
    if day := day_of(connection):
        return day
    described = _manifest(data)
    connection.begin()
    for name, columns in described["tables"].items():
        schema, table = name.split(".")
        connection.execute(
            f"create schema if not exists {database.quoted(schema)};"
            f"create or replace table {database.quoted(schema, table)} as from read_csv(?, columns = ?,"
            """ header = true, auto_detect = false, quote = '"', escape = '"', allow_quoted_nulls = false)""",
            [str(data / "raw" / schema / f"{table}.csv"), columns],
        )
    day = int(described["day"])
    database.set_clock(connection, day, clock(day))
    connection.commit()
    return day


def ensure(data: Path) -> int:
    """Seed the warehouse in a workspace's data/ folder if need be. Returns its day."""
    with database.warehouse(data / FILE) as connection:
        return seed_if_empty(connection, data)


def advance(data: Path) -> int:
    """Replace the sources with the next day's, all or nothing. What dbt built is left alone."""
    with database.warehouse(data / FILE) as connection:
        day = seed_if_empty(connection, data) + 1
        if day > LAST_DAY:
            raise Refusal(f"Day {LAST_DAY} is the last day of the story. `mediapulse data reset` starts again.")
        world, tables = world_of(data), _manifest(data)["tables"]
        connection.begin()
        for name in tables.keys() & world.raw.keys():
            database.load(connection, tuple(name.split(".")), world.raw[name](day))
        database.set_clock(connection, day, clock(day))
        connection.commit()
    return day


def reset(data: Path, new_backup: Callable[[], Path], history: Mapping[str, Table] | None = None) -> Path | None:
    """Start a new warehouse. Snapshots cannot be rebuilt, so the old one is kept. Returns where."""
    _manifest(data)
    backup = None
    if (data / FILE).exists():
        with suppress(database.Damaged), database.warehouse(data / FILE):
            pass  # refuses if somebody has it open
        backup = new_backup()
        for path in (data / FILE, data / f"{FILE}.wal"):
            if path.exists():
                path.rename(backup / path.name)
    with database.warehouse(data / FILE) as connection:
        seed_if_empty(connection, data)
        for name, table in (history or {}).items():
            database.load(connection, tuple(name.split(".", 1)), table)
    return backup
