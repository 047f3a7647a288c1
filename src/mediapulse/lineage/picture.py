"""Draws the boxes of each group as one SVG picture that needs no style sheet, script or network."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len, set_cell_size

from mediapulse.errors import Failure
from mediapulse.files import Files
from mediapulse.grading import Grader
from mediapulse.lineage.boxes import MISSING, Box, boxes_of, groups_of
from mediapulse.lineage.layout import HEIGHT, lay_out
from mediapulse.results import Result, StepResult
from mediapulse.terminal import MARKS

OTHER = "other"  # the picture of the nodes that are linked to no group
MAX_BOXES, MAX_EDGES, MAX_NAME, MAX_MARKS = 150, 600, 40, 6
LETTER, SMALL_LETTER, PADDING = 7.3, 6.7, 20  # pixels, in the template's monospace fonts
# Border and text, then fill. A box takes the first of these that one of its steps has.
COLOURS = {
    "error": ("#7b2d9e", "#f5e8fb"),
    "failed": ("#b3261e", "#fdecea"),
    "blocked": ("#805b00", "#fff6d9"),
    "skipped": ("#57606a", "#eaeef2"),
    "not graded": ("#57606a", "#ffffff"),
    "passed": ("#116329", "#c8efd4"),
}
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

TEMPLATES = Environment(
    loader=PackageLoader("mediapulse"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: NOT_XML.sub("?", value) if type(value) is str else value,
)


@dataclass(frozen=True, repr=False)
class Picture:
    """A notebook shows `svg`, or `text` where there is none."""

    text: str
    svg: str | None = None

    def __repr__(self) -> str:
        return self.text

    def _repr_svg_(self) -> str | None:
        return self.svg


def pictures(grader: Grader, project: Files, result: Result) -> dict[str, Picture]:
    """One for each group in a result, and if that is every group, one for any nodes outside them."""
    course, graded = grader.course, result.by_group()
    try:
        manifest = grader.parse(project)
    except Failure as failure:
        return {OTHER: Picture(f"There is no lineage to draw. {failure}")}
    boxes = boxes_of(manifest, course.select())
    # A bug hunt's groups are tickets, which own no data and no files: its whole project is one picture.
    groups = groups_of(
        boxes, manifest, {name: part for name, part in grader.world.slices.items() if name in course.groups}
    )
    results = {step.id: step for step in result.steps}
    drawn = {}
    for group in [*graded, OTHER] if graded.keys() == course.groups.keys() or not groups else graded:
        if own := [key for key in boxes if groups.get(key, OTHER) == group]:
            # A parent in another group is drawn again here, without its own parents.
            graph: dict[str, list[str]] = {parent: [] for key in own for parent in boxes[key].parents}
            graph |= {key: boxes[key].parents for key in own}
            rest = "The rest of the project" if groups else "The project"
            title = f"{group}: {course.groups[group]}" if group in graded else rest
            drawn[group] = _draw(title, graph, {key: _label(boxes[key], results) for key in graph})
    return drawn


def _label(box: Box, results: dict[str, StepResult]) -> dict[str, Any]:
    """Marks and words say all that the colour does."""
    statuses = {step.id: results[step.id].status if step.id in results else "not graded" for step in box.steps}
    status = next((status for status in COLOURS if status in statuses.values()), None)
    marks = "".join(MARKS.get(status, "?") for status in statuses.values())
    passed = list(statuses.values()).count("passed")
    words = f"{passed} of {len(statuses)} passed" if 0 < passed < len(statuses) else status
    detail = f"{marks if len(marks) <= MAX_MARKS else ''} {words} · {box.kind}".strip() if status else box.kind
    name, detail = (t if cell_len(t) <= MAX_NAME else set_cell_size(t, MAX_NAME - 1) + "…" for t in (box.name, detail))
    return {
        "name": name,
        "detail": detail,
        "width": round(max(cell_len(name) * LETTER, cell_len(detail) * SMALL_LETTER)) + PADDING,
        "colours": COLOURS[status or "not graded"],
        "has_steps": bool(status),
        "done": passed / len(statuses) if statuses else 0,
        "dashed": box.kind == MISSING,
        "step": next((step for step in statuses if statuses[step] == status and step in results), None),
        "tip": "\n".join([f"{box.name} ({box.kind})", *(f"{step}: {statuses[step]}" for step in statuses)]),
    }


def _draw(title: str, graph: dict[str, list[str]], labels: dict[str, dict[str, Any]]) -> Picture:
    if len(graph) > MAX_BOXES or sum(map(len, graph.values())) > MAX_EDGES:
        return Picture(f"{title} is not drawn: it is past the limit of {MAX_BOXES} nodes or {MAX_EDGES} edges.")
    layout = lay_out(graph, {key: label["width"] for key, label in labels.items()})
    svg = TEMPLATES.get_template("lineage.svg.jinja").render(
        title=title,
        width=max(layout.width, round(cell_len(title) * 9)),
        height=layout.height,
        box_height=HEIGHT,
        green=COLOURS["passed"][1],
        edges=[_curve(points) for points in layout.edges.values()],
        boxes=[(labels[key], *layout.boxes[key]) for key in sorted(graph, key=layout.boxes.__getitem__)],
    )
    return Picture(f"{title} (lineage)", svg)


def _curve(points: list[tuple[int, int]]) -> str:
    """An S between each two points, and an arrowhead at the end."""
    bends = (f"C{(x + u) // 2} {y} {(x + u) // 2} {v} {u} {v}" for (x, y), (u, v) in pairwise(points))
    return f"M{points[0][0]} {points[0][1]}{''.join(bends)}m-5 -3.5l5 3.5l-5 3.5"
