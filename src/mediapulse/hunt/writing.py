"""A hunt as a workspace, and its key."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader

from mediapulse import files, warehouse
from mediapulse.course import BUNDLE
from mediapulse.files import PROJECT, Files
from mediapulse.hunt import catalogue, history
from mediapulse.hunt.catalogue import Group
from mediapulse.hunt.drawing import Draw
from mediapulse.hunt_file import POINTS, Hunt
from mediapulse.world import LAST_DAY, clock

TEMPLATES = Environment(
    loader=PackageLoader("mediapulse", "templates/hunt"), trim_blocks=True, keep_trailing_newline=True
)
ON_GRADING = re.compile(r"(?s)(?![-|]).*(grader|`mediapulse (check|hint)|first step)")  # prose, not a list or a table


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
        "handbook.md": render("handbook.md", chapters=[_chapter(group, hunt) for group in draw.groups]),
        "grader/test_hunt.py": render("test_hunt.py"),
        "pytest.ini": (Path(files.__file__).parent / "templates" / "workspace" / "pytest.ini").read_bytes(),
        **{name: (BUNDLE / name).read_bytes() for name in ("LICENSE", ".gitignore")},
    }


def _chapter(group: Group, hunt: Hunt) -> tuple[str, list[tuple[str, str]]]:
    """A group's title and sections: its sources and the rules of each model, all from the course's briefs."""
    course = catalogue.course()
    code = {path for path in hunt.clean if not path.startswith("models/") or path.endswith(".sql")}
    steps = [step for step in course.select([group.id]) if step.files and step.files[0] in code]
    sections = [
        ("The sources", _section(f"exercises/{group.id}/README.md", "The sources")),
        *((step.title, _section(step.brief, "Your task")) for step in steps),
        ("Decided since", group.notes.strip()),
    ]
    return course.groups[group.id], [(title, text) for title, text in sections if text]


def _section(page: str, heading: str) -> str:
    """With the tables that open the page, and without what it says of the course's grading."""
    before, _, after = (BUNDLE / page).read_text(encoding="utf-8").partition(f"\n## {heading}\n")
    tables = [text for text in before.split("\n\n") if text.startswith("|")]
    rules = [text for text in after.partition("\n## ")[0].split("\n\n") if not ON_GRADING.match(text.strip())]
    return re.sub(r"\s+The grader [^.]*\.", "", "\n\n".join(text.strip() for text in tables + rules)).strip()
