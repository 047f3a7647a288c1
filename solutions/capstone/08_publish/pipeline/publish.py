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


def prepare(app, table, columns):
    """Creates the table, or the columns that it lacks."""
    app.execute(f"create table if not exists analytics.{table} ()")
    present = [column.name for column in app.execute(f"select * from analytics.{table} limit 0").description or []]
    for name, kind in columns.items():
        if name not in present:
            app.execute(f'alter table analytics.{table} add column "{name}" {kind}')


def publish(warehouse, url, tables):
    """`warehouse` is a DuckDB connection, `url` logs in as the pipeline's role, and `tables` are names."""
    # One transaction: it commits when the block ends, and rolls back on an exception.
    with psycopg.connect(url) as app:
        for table in tables:
            columns = columns_of(warehouse, table)
            prepare(app, table, columns)
            app.execute(f"lock table analytics.{table} in exclusive mode")
            app.execute(f"delete from analytics.{table}")
            copy_rows(warehouse, app, table, columns)
