"""Every DuckDB connection is opened here: the trainee's warehouse, and the grader's locked ones."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb

from mediapulse.errors import Refusal
from mediapulse.table import Table

Connection = duckdb.DuckDBPyConnection
Error = duckdb.Error

NAME = "mediapulse"
# While grading, a step's inputs live in this second catalog. Only ref() and source() lead there, so a
# table name typed into a model finds nothing.
INPUTS = "inputs"
QUERY_SECONDS = 5
OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class Damaged(Refusal):
    """The file is no DuckDB database, or a broken one."""


def quoted(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


@contextmanager
def warehouse(path: Path, read_only: bool = False) -> Iterator[Connection]:
    """Open a database file for as short a time as possible: any connection locks dbt out."""
    try:
        connection = duckdb.connect(path, read_only=read_only, config=dict(OFFLINE))
    except duckdb.IOException as error:
        holder = re.search(r"(?:held in|already open in)\s+(.+?\(PID \d+\))", str(error), re.DOTALL)
        if not holder and "lock" not in str(error):
            raise Damaged(f"{path} cannot be opened: {error}\n`mediapulse data reset` makes a new one.") from None
        raise Refusal(
            f"The warehouse is open in {holder[1] if holder else 'another program'}. Nothing was changed.\n"
            "Close that connection (a notebook, a database client or a running dbt) and try again."
        ) from None
    with connection:
        yield connection


def locked(readable: Path) -> Connection:
    """An empty database in memory whose SQL can reach no file outside one folder, and cannot undo that."""
    limits: dict[str, Any] = {
        "threads": 1,
        "memory_limit": "200MB",
        "temp_directory": "",
        "python_enable_replacements": False,
    }
    connection = duckdb.connect(config={**OFFLINE, **limits})
    connection.execute(f"attach ':memory:' as {NAME}; attach ':memory:' as {INPUTS}; use {NAME}")
    connection.execute("set global TimeZone = 'UTC'")
    connection.execute(f"set global max_execution_time = {QUERY_SECONDS * 1000}")
    connection.execute("set allowed_directories = [?]", [str(readable)])
    connection.execute("set enable_external_access = false; set lock_configuration = true")
    return connection


def cursor(connection: Connection) -> Connection:
    """Another connection to a locked database."""
    return connection.cursor().execute(f"use {NAME}")


def load(connection: Connection, relation: tuple[str, ...], table: Table) -> None:
    """Create or replace a table. Rows travel as one JSON value, which is far quicker than inserts."""
    cells = ", ".join(
        f"cast(cells[{n}] as {kind}) as {quoted(name)}" for n, (name, kind) in enumerate(table.columns.items(), 1)
    )
    rows = json.dumps([[row[name] for name in table.columns] for row in table], default=str)
    connection.execute(
        f"create schema if not exists {quoted(*relation[:-1])};"
        f"create or replace table {quoted(*relation)} as select {cells}"
        """ from (select unnest(from_json(?, '[["varchar"]]')) as cells)""",
        [rows],
    )


def set_clock(connection: Connection, day: int, now: datetime) -> None:
    """The project's `duckdb__current_timestamp` macro reads the time from here."""
    connection.execute(
        "create schema if not exists meta; create or replace table meta.clock as"
        f" select {day:d} as day, timestamp '{now}' as now"
    )


def fetch(connection: Connection, sql: str, most: int) -> Table:
    """The first rows of a query. Names are in lower case, as DuckDB does not tell cases apart."""
    result = connection.execute(sql)
    names: dict[str, str] = {}
    for name, kind, *_ in result.description or []:
        name = name.lower()
        while name in names:
            name += "_1"
        names[name] = str(kind).lower()
    return Table(names, [dict(zip(names, row, strict=True)) for row in result.fetchmany(most)])
