"""How the trainee's loader and publisher are called: the same way for grading and for a real run."""

import inspect
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from mediapulse import database
from mediapulse.capstone import child
from mediapulse.engine.problems import place
from mediapulse.errors import Failure

# DuckDB would otherwise keep every page that it has read, up to most of the machine's memory.
PUBLISH_MEMORY = "128MB"


def raw_table(board: str) -> str:
    return f"careers.{board}_postings"


def _function(project: Path, name: str, *parameters: str) -> Callable[..., Any]:
    function = child.load(project, name)
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        where = place(f"{child.FOLDER}/{name}.py")
        raise Failure(f"{where}: the pipeline calls {name}({', '.join(parameters)}). Keep those parameters.") from None
    return function


def ingest(project: Path, warehouse: Path, urls: Mapping[str, str], now: datetime) -> None:
    function = _function(project, "ingest", "warehouse", "table", "url", "now")
    for board, url in urls.items():
        with database.warehouse(warehouse) as connection:
            function(connection, raw_table(board), url, now)


def publish(project: Path, warehouse: Path, url: str, relations: Mapping[str, str]) -> None:
    """`relations` says where dbt built each table, which a config may have moved or renamed."""
    function = _function(project, "publish", "warehouse", "url", "tables")
    with database.warehouse(warehouse, read_only=True) as connection:
        connection.execute(f"set memory_limit = '{PUBLISH_MEMORY}'; set threads = 2")
        for name, relation in relations.items():
            connection.execute(f"create temp view {name} as from {relation}")
        function(connection, url, list(relations))
