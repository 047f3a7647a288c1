"""Lays out a directed graph without cycles from left to right, so that no edge passes behind a box."""

from collections import defaultdict
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import accumulate, combinations, pairwise
from statistics import fmean

Graph = dict[str, list[str]]  # each node's parents
# A node in a column: its box, or further right the lane in which its edges pass that column.
Slot = tuple[str, int]

HEIGHT, LANE, GAP_X, GAP_Y = 40, 2, 56, 10
SWEEPS = 4
FEWEST_COLUMNS = 3  # for the boxes that have no edges


@dataclass(frozen=True)
class Layout:
    boxes: dict[str, tuple[int, int, int]]  # left, middle, width
    edges: dict[tuple[str, str], list[tuple[int, int]]]  # (parent, child): the points that it passes
    width: int
    height: int


def lay_out(graph: Graph, widths: dict[str, int]) -> Layout:
    """Connected parts are stacked, the largest first. Boxes without edges fill rows below them."""
    column = _columns(graph)
    parts = sorted(_parts(graph), key=len, reverse=True)
    middle: dict[Slot, int] = {}
    top = 0
    for part in (part for part in parts if len(part) > 1):
        placed = _arrange(part, column)
        edge = min(y - _height(slot, column) / 2 for slot, y in placed.items())
        middle |= {slot: round(y - edge + top) for slot, y in placed.items()}
        top = max(middle[slot] + _height(slot, column) // 2 for slot in placed) + 2 * GAP_Y
    across = max([FEWEST_COLUMNS, *(c + 1 for c in column.values())])
    for n, node in enumerate(node for part in parts if len(part) == 1 for node in part):
        row, column[node] = divmod(n, across)
        middle[node, column[node]] = top + row * (HEIGHT + GAP_Y) + HEIGHT // 2

    wide = [max((widths[node] for node in graph if column[node] == c), default=0) for c in range(across)]
    left = [0, *accumulate(width + GAP_X for width in wide)]
    edges = {}
    for child, parents in graph.items():
        for parent in parents:
            passed = range(column[parent], column[child])
            points = [(x, middle[parent, c]) for c in passed for x in (left[c], left[c] + wide[c])]
            edges[parent, child] = [*points[1:], (left[column[child]], middle[child, column[child]])]
    boxes = {node: (left[c], middle[node, c], wide[c]) for node, c in column.items()}
    width = max((x + w for x, _, w in boxes.values()), default=0)
    return Layout(boxes, edges, width, max((y + _height(s, column) // 2 for s, y in middle.items()), default=0))


def neighbours(graph: Graph) -> Graph:
    """Each node's parents and children."""
    near = {node: list(parents) for node, parents in graph.items()}
    for child, parents in graph.items():
        for parent in parents:
            near[parent].append(child)
    return near


def _columns(graph: Graph) -> dict[str, int]:
    """One to the right of its furthest parent. A node without parents stands next to its nearest child."""
    column: dict[str, int] = {}
    for node in TopologicalSorter(graph).static_order():
        column[node] = max((column[parent] + 1 for parent in graph[node]), default=0)
    near = neighbours(graph)
    return column | {node: min(column[c] for c in near[node]) - 1 for node in graph if near[node] and not graph[node]}


def _parts(graph: Graph) -> list[Graph]:
    near, parts = neighbours(graph), []
    for start in graph:
        part, todo = {}, [start]
        while todo:
            if (node := todo.pop()) in near:
                part[node] = graph[node]
                todo += near.pop(node)
        parts.append(part)
    return [part for part in parts if part]


def _height(slot: Slot, column: dict[str, int]) -> int:
    return HEIGHT if column[slot[0]] == slot[1] else LANE


def _arrange(part: Graph, column: dict[str, int]) -> dict[Slot, float]:
    """Sweeps to and fro, moving each slot towards its neighbours, and keeps the tidiest result."""
    links: dict[tuple[Slot, Slot], None] = {}
    for child, parents in part.items():
        for parent in parents:
            path = [*((parent, c) for c in range(column[parent], column[child])), (child, column[child])]
            links |= dict.fromkeys(pairwise(path))
    before, after, layers = defaultdict(list), defaultdict(list), defaultdict(list)
    for a, b in links:
        after[a].append(b)
        before[b].append(a)
    y = dict.fromkeys((slot for link in links for slot in link), 0.0)
    for slot in y:
        layers[slot[1]].append(slot)

    def untidiness(y: dict[Slot, float]) -> tuple[int, float]:
        gaps = ([(y[a], y[b]) for a in layer for b in after[a]] for layer in layers.values())
        crossings = sum((a - c) * (b - d) < 0 for gap in gaps for (a, b), (c, d) in combinations(gap, 2))
        return crossings, sum(abs(y[a] - y[b]) for a, b in links)

    tries = []
    for near, backwards in [(before, False), (after, True)] * SWEEPS:
        for c in sorted(layers, reverse=backwards):
            wish = {slot: fmean(y[n] for n in near[slot] or before[slot] or after[slot]) for slot in layers[c]}
            layers[c].sort(key=wish.__getitem__)
            heights = [_height(slot, column) for slot in layers[c]]
            y.update(zip(layers[c], _spread([wish[slot] for slot in layers[c]], heights), strict=True))
        tries.append(dict(y))
    return min(tries, key=untidiness)


def _spread(wishes: list[float], heights: list[int]) -> list[float]:
    """The positions nearest to the wishes at which nothing overlaps: slots that collide move as one block."""
    offsets = [0, *accumulate((a + b) / 2 + GAP_Y for a, b in pairwise(heights))]
    blocks: list[list[float]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        blocks.append([wish - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    starts = [start for block in blocks for start in [fmean(block)] * len(block)]
    return [start + offset for start, offset in zip(starts, offsets, strict=True)]
