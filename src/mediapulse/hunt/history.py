"""A hunt opens on the story's last morning. Its snapshots and incremental models hold what the days before made."""

from collections.abc import Mapping

from mediapulse.engine.reader import Reader
from mediapulse.hunt.pipeline import HOLD_ROWS, Days, Pipeline, remembers
from mediapulse.nodes import Node
from mediapulse.table import Table
from mediapulse.world import LAST_DAY


def keepers(project: Reader) -> list[Node]:
    return [node for kind in HOLD_ROWS for node in project.nodes(kind) if node.enabled and remembers(node)]


def tables(nodes: list[Node], rows: Mapping[str, Days]) -> dict[str, Table]:
    """As of yesterday, by `schema.table`, so that the next `dbt build` is the last day's run."""
    return {node.table: rows[node.name][LAST_DAY - 1] for node in nodes}


def replayed(project: Reader) -> dict[str, Table]:
    """The history that a project would have made, had it run from day 1."""
    nodes = keepers(project)
    return tables(nodes, Pipeline(project, nodes, {}, watched=remembers).rows)
