"""A dbt-duckdb plugin, named in profiles.yml, so that plain dbt finds a seeded warehouse on its first run."""

from pathlib import Path

from dbt.adapters.duckdb.plugins import BasePlugin

from mediapulse import database, warehouse


class Plugin(BasePlugin):
    def configure_connection(self, conn: database.Connection) -> None:
        here = "select path from duckdb_databases() where database_name = current_database()"
        warehouse.seed_if_empty(conn, Path(conn.execute(here).fetchall()[0][0]).parent)
