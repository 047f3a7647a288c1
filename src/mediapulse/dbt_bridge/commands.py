"""Runs whole dbt commands in this process, for notebooks: only the first one pays for the import."""

import gc
import os
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest.mock import patch

from dbt.cli.main import dbtRunner

# dbt's modules never become garbage, and scanning them again and again costs a third of the time.
gc.freeze()

SETTINGS = {
    "LOG_LEVEL": "none",
    "LOG_LEVEL_FILE": "none",
    "USE_COLORS": "false",
    "SEND_ANONYMOUS_USAGE_STATS": "false",
    "WRITE_JSON": "false",
}


def invoke(project: Path, arguments: list[str]) -> tuple[bool, list[tuple[str, str]]]:
    """Whether the command succeeded, and what a terminal would show, as (event name, text)."""
    events: list[tuple[str, str]] = []

    def hear(event: Any) -> None:
        if event.info.level != "debug":
            events.append((event.info.name, event.info.msg))

    # The reader's own DBT_* settings could point dbt at their real project.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    environment |= {f"DBT_{name}": value for name, value in (SETTINGS | {"PROFILES_DIR": str(project)}).items()}
    with chdir(project), patch.dict(os.environ, environment, clear=True):
        result = dbtRunner(callbacks=[hear]).invoke(arguments)
    if result.exception and not any(name == "MainEncounteredError" for name, _ in events):
        events.append(("MainEncounteredError", str(result.exception)))
    return result.success, events
