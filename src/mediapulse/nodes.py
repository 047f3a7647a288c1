"""What the worker tells the grader, as plain data that needs no dbt to read."""

from dataclasses import dataclass, field
from typing import Any

from mediapulse.table import Row

# What is written inside a node, and has no bearing on the nodes that refer to it.
CONTENT = {"raw_code", "checksum", "columns", "description", "source_description", "doc_blocks", "config_call_dict"}
CONTENT |= {"refs", "sources", "functions", "depends_on", "unrendered_config", "unrendered_config_call_dict"}


@dataclass(frozen=True)
class Node:
    """One entry of dbt's manifest. `data` has the keys that it has in manifest.json."""

    id: str
    data: dict[str, Any] = field(repr=False)

    @property
    def kind(self) -> str:
        return str(self.data["resource_type"])

    @property
    def name(self) -> str:
        """As checks and the world write it: `orders`, `shop.orders` for a source, `orders_v2` for a version."""
        if self.kind == "source":
            return f"{self.data['source_name']}.{self.data['name']}"
        version = self.data.get("version")
        return str(self.data["name"]) + (f"_v{version}" if self.kind == "model" and version is not None else "")

    @property
    def path(self) -> str:
        return str(self.data["original_file_path"]).replace("\\", "/")

    @property
    def yaml_path(self) -> str:
        """The YAML file that describes it, if any."""
        return str(self.data.get("patch_path") or "").rpartition("://")[2].replace("\\", "/")

    @property
    def config(self) -> dict[str, Any]:
        return self.data.get("config") or {}

    @property
    def code(self) -> str:
        return str(self.data.get("raw_code") or "")

    @property
    def enabled(self) -> bool:
        return bool(self.config.get("enabled", True))

    @property
    def parents(self) -> list[str]:
        return list(self.data.get("depends_on", {}).get("nodes", []))

    @property
    def outline(self) -> "Node":
        """Its names, place and settings, without its descriptions or how it is built."""
        config = {key: value for key, value in self.config.items() if key != "materialized"}
        return Node(self.id, {key: self.data[key] for key in self.data if key not in CONTENT} | {"config": config})

    @property
    def table(self) -> str:
        """Where plain dbt puts or finds it: `schema.table`."""
        return f"{self.data['schema']}.{self.data.get('alias') or self.data['identifier']}".replace('"', "").lower()


@dataclass(frozen=True)
class Outcome:
    """How one test or freshness check ended."""

    status: str  # pass, warn, fail or error
    failures: int = 0
    message: str = ""
    rows: list[Row] = field(default_factory=list)


class Fault(Exception):
    """dbt or DuckDB refused the trainee's work. `path` is the file at fault and `sql` what ran, if known."""

    def __init__(self, message: str, path: str = "", sql: str = "") -> None:
        super().__init__(message, path, sql)
        self.message, self.path, self.sql = message, path, sql


class Runaway(Fault):
    """The worker passed a limit, or died. It has been stopped, and its database is gone."""
