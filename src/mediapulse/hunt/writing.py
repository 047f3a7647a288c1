"""A hunt as a workspace, and its key."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader

from mediapulse import files, warehouse
from mediapulse.course import BUNDLE
from mediapulse.files import PROJECT, Files
from mediapulse.hunt import catalogue, history
from mediapulse.hunt.drawing import Draw
from mediapulse.hunt.record import POINTS, Hunt
from mediapulse.world import LAST_DAY, clock

TEMPLATES = Environment(
    loader=PackageLoader("mediapulse", "templates/hunt"), trim_blocks=True, keep_trailing_newline=True
)


def contents(draw: Draw, hunt: Hunt, solved: bool = False) -> Files:
    """Every file of the workspace. `solved` applies the key, and gives the history that it would have made."""
    done = hunt.tickets if solved else []
    content = {f"{PROJECT}/{path}": text for path, text in hunt.project(done, done).items()}

    bugs = [ticket.bug for ticket in hunt.tickets if not solved]
    nodes = history.keepers(draw.builds.project(bugs))
    past = history.tables(nodes, draw.builds.rows([node.name for node in nodes], bugs))
    sources = {node.table: draw.world.raw[node.table](LAST_DAY) for node in draw.builds.project().nodes("source")}
    raw = warehouse.raw_files(draw.world, LAST_DAY, sources | past)
    content |= {f"data/raw/{path}": text for path, text in raw.items()}

    def render(page: str, **more: object) -> bytes:
        return TEMPLATES.get_template(f"{page}.jinja").render(hunt=hunt, today=clock(LAST_DAY), **more).encode()

    for name, ticket in hunt.by_id.items():
        content[f"exercises/{name}/README.md"] = render("ticket.md", name=name, ticket=ticket, points=POINTS)
    return content | {
        "README.md": render("README.md"),
        "handbook.md": render("handbook.md", chapters=[_chapter(group, hunt) for group in hunt.groups]),
        "grader/test_hunt.py": render("test_hunt.py"),
        "pytest.ini": (Path(files.__file__).parent / "templates" / "workspace" / "pytest.ini").read_bytes(),
        **{name: (BUNDLE / name).read_bytes() for name in ("LICENSE", ".gitignore")},
    }


def _chapter(group: str, hunt: Hunt) -> tuple[str, str, list[tuple[str, str]]]:
    """A group's title, its sources, and the rules of each model, all from the course's briefs."""
    course = catalogue.course()
    code = {path for path in hunt.clean if not path.startswith("models/") or path.endswith(".sql")}
    steps = [step for step in course.select([group]) if step.files and step.files[0] in code]
    rules = [(step.title, _section(step.brief, "Your task")) for step in steps]
    return course.groups[group], _section(f"exercises/{group}/README.md", "The sources"), rules


def _section(page: str, heading: str) -> str:
    """Without its paragraphs on how the course grades, which do not hold in a hunt."""
    text = (BUNDLE / page).read_text(encoding="utf-8").partition(f"\n## {heading}")[2].partition("\n")[2]
    kept = (
        p for p in text.partition("\n## ")[0].split("\n\n") if not re.match(r"The grader|.*`mediapulse (check|hint)", p)
    )
    return "\n\n".join(kept).strip()
