"""`python -m mediapulse.authoring [--check]` writes the files that are derived from others."""

import json
import sys

from jinja2 import Environment, PackageLoader

from mediapulse import files, warehouse
from mediapulse.course import BUNDLE, Course
from mediapulse.files import Files
from mediapulse.world import PRACTICE, World


def checklist(course: Course) -> bytes:
    templates = Environment(loader=PackageLoader("mediapulse"), trim_blocks=True)
    return templates.get_template("checklist.md.jinja").render(course=course).encode()


def derived() -> Files:
    project = BUNDLE / files.PROJECT
    shipped = files.read(project)
    shipped |= {f"dbt_packages/{path}": content for path, content in files.read_all(project / "dbt_packages").items()}
    packed = json.dumps({path: content.decode() for path, content in sorted(shipped.items())}, indent=0)
    return {
        files.STARTER.relative_to(BUNDLE).as_posix(): f"{packed}\n".encode(),
        "checklist.md": checklist(Course.load(BUNDLE)),
    } | {f"data/raw/{path}": content for path, content in warehouse.raw_files(World(PRACTICE)).items()}


def main(check: bool) -> int:
    wanted = derived()
    stale = {p: c for p, c in wanted.items() if not (BUNDLE / p).is_file() or (BUNDLE / p).read_bytes() != c}
    orphans = {f"data/raw/{path}" for path in files.read_all(BUNDLE / "data" / "raw")} - wanted.keys()
    for path in sorted({*stale, *orphans}):
        print(f"{path} is stale: run `python -m mediapulse.authoring`" if check else f"updated {path}")
    if check:
        return int(bool(stale or orphans))
    files.write(BUNDLE, stale)
    for path in orphans:
        (BUNDLE / path).unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main(check="--check" in sys.argv))
