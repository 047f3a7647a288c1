"""Copies the marts from the warehouse to the schema `analytics` in the Careers app's PostgreSQL."""

import tempfile
from pathlib import Path

import psycopg

# The types that PostgreSQL knows by another name than DuckDB.
TYPES = {"DOUBLE": "double precision", "HUGEINT": "numeric", "TINYINT": "smallint", "UBIGINT": "numeric"}


def columns_of(warehouse, table):
    """A warehouse table's columns, with their types in PostgreSQL."""
    return {name: TYPES.get(kind, kind) for name, kind, *_ in warehouse.execute(f"describe {table}").fetchall()}


def copy_rows(warehouse, app, table, columns):
    """Adds a table's rows by way of a file, so that they are never all in memory."""
    names = ", ".join(f'"{name}"' for name in columns)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        warehouse.execute(f"copy (select {names} from {table}) to ? (header false)", [str(path)])
        with path.open("rb") as file, app.cursor().copy(f"copy analytics.{table} ({names}) from stdin csv") as copy:
            while block := file.read(1 << 17):
                copy.write(block)


def publish(warehouse, url, tables):
    """`warehouse` is a DuckDB connection, `url` logs in as the pipeline's role, and `tables` are names."""
    with psycopg.connect(url, autocommit=True) as app:
        for table in tables:
            columns = columns_of(warehouse, table)
            definitions = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
            app.execute(f"drop table if exists analytics.{table} cascade")
            app.execute(f"create table analytics.{table} ({definitions})")
            copy_rows(warehouse, app, table, columns)
