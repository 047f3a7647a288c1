"""What a lineage picture shows: the nodes, the steps that each belongs to, and the group that it is drawn in."""

from collections import deque
from dataclasses import dataclass
from pathlib import PurePosixPath

from mediapulse.course import Step
from mediapulse.engine.intake import FOLDERS
from mediapulse.engine.manifest import Manifest
from mediapulse.engine.problems import plain_name
from mediapulse.lineage.layout import neighbours
from mediapulse.nodes import Node
from mediapulse.world.base import Slice

DRAWN = ("source", "seed", "model", "snapshot", "analysis", "exposure")
MISSING, UNREADABLE = "not created yet", "unreadable"
# The files that make one node each, named after them.
ONE_NODE = {
    f"{FOLDERS['model-paths']}.sql",
    f"{FOLDERS['seed-paths']}.csv",
    f"{FOLDERS['snapshot-paths']}.sql",
    f"{FOLDERS['snapshot-paths']}.yml",
    f"{FOLDERS['analysis-paths']}.sql",
    f"{FOLDERS['test-paths']}.sql",
}


@dataclass(frozen=True)
class Box:
    name: str
    kind: str  # such as source, view or table; or MISSING or UNREADABLE
    parents: list[str]
    steps: list[Step]


def boxes_of(manifest: Manifest, steps: list[Step]) -> dict[str, Box]:
    """By node id. Files that a step asks for, and that are not there yet, get a box too."""
    nodes = [node for node in manifest.all if node.enabled and _is_drawn(node)]
    ids = {node.id for node in nodes}
    boxes = {}
    for node in nodes:
        own = [step for step in steps if any(_describes(path, node) for path in step.files)]
        boxes[node.id] = Box(node.name, _kind(node, manifest), sorted(ids.intersection(node.parents)), own)
    present = {_stem(path) for path in manifest.files if _makes_a_node(path)}
    drawn = {name for node in nodes for name in (_stem(node.path), node.name.lower())}
    for name in dict.fromkeys(_stem(path) for step in steps for path in step.files if _makes_a_node(path)):
        if name not in drawn:
            disabled = any(not node.enabled for node in manifest.named(name))
            kind = "disabled" if disabled else UNREADABLE if name in present else MISSING
            boxes[name] = Box(name, kind, [], [step for step in steps if name in map(_stem, step.files)])
    return boxes


def groups_of(boxes: dict[str, Box], manifest: Manifest, slices: dict[str, Slice]) -> dict[str, str]:
    """A box is in the group of its steps, or of its data, or else of the nearest box that has one."""
    known = {name: group for group, part in slices.items() for name in part.listed("raw") | part.listed("model")}
    groups = {}
    for key, box in boxes.items():
        name = manifest.by_id[key].table if box.kind == "source" else box.name
        if group := box.steps[0].group if box.steps else known.get(name):
            groups[key] = group
    near, todo = neighbours({key: box.parents for key, box in boxes.items()}), deque(groups)
    while todo:
        key = todo.popleft()
        reached = [other for other in near[key] if other not in groups]
        groups |= dict.fromkeys(reached, groups[key])
        todo += reached
    return groups


def _is_drawn(node: Node) -> bool:
    """Generic tests would outnumber everything else, so only singular ones are drawn."""
    return node.kind in DRAWN or (node.kind == "test" and node.path.endswith(".sql"))


def _kind(node: Node, manifest: Manifest) -> str:
    if node.path in manifest.stand_ins:
        return UNREADABLE if node.path in manifest.files else "not declared" if node.kind == "source" else MISSING
    return str(node.config.get("materialized")) if node.kind == "model" else node.kind


def _stem(path: str) -> str:
    return PurePosixPath(plain_name(path)).stem


def _makes_a_node(path: str) -> bool:
    kind = path.partition("/")[0] + PurePosixPath(plain_name(path)).suffix
    return kind in ONE_NODE and not path.startswith("tests/generic/") and not _stem(path).startswith("_")


def _describes(path: str, node: Node) -> bool:
    """Whether a step's file defines or describes a node, or will once it has been written."""
    named_after = node.kind != "source" and _stem(path) == node.data["name"].lower() and not path.endswith(".py")
    return named_after or plain_name(path) in (plain_name(node.path), plain_name(node.yaml_path))
