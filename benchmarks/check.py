"""Cold commands, against one cold `dbt build` of the solved project."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measuring import Figure, cold_dbt, new_workspace, peak_megabytes, seconds

from mediapulse import files, warehouse
from mediapulse.grading import Grader
from mediapulse.session import grader_for
from mediapulse.workspace import Workspace
from mediapulse.world import PRACTICE, World

HERE = Path(__file__).parent
SCALE = 10
COMMANDS = [
    ["doctor"],
    ["sql", "select count(*) from {{ ref('content_performance') }}"],
    ["solution", "group2/mart"],
    ["data", "advance"],
    ["submit"],
    ["init", "../another"],
    ["reset", "group2"],
]


def measure() -> Iterator[Figure]:
    with new_workspace() as workspace:
        root, course = workspace.root, workspace.course
        steps = [step for step in course.select() if not step.needs]
        every = [step.id for step in steps]

        def cold(*arguments: str, runs: int = 3, ok: tuple[int, ...] = (0,), module: str = "mediapulse") -> float:
            return median(seconds(module, *arguments, cwd=root, ok=ok) for _ in range(runs))

        build = cold_dbt(workspace, "build")
        yield "cold dbt build, seconds", build, ""
        for group in course.groups:
            yield f"check {group}", cold("check", *(s.id for s in steps if s.group == group)) / build, "at most 1"
        yield f"check of all {len(steps)} steps that need no server", cold("check", *every) / build, "at most 2"
        yield "the same, peak MB", peak_megabytes("check", *every, cwd=root), "under 600"
        yield "pytest grader/ -m group2", cold("grader/", "-m", "group2", module="pytest") / build, ""
        yield "check of every step, with the servers that are installed", cold("check", runs=1) / build, ""
        for name, project in (("shipped", {}), ("half-solved", course.solution(steps[::2]))):
            files.write(root.parent / name, files.starter() | project)
            taken = cold("check", *every, "--project", f"../{name}", runs=1, ok=(1,))
            yield f"check of all, on the {name} project", taken / build, ""
        for command in COMMANDS:
            yield f"mediapulse {command[0]}", cold(*command, runs=1) / build, ""

    with new_workspace() as workspace:
        root, extra = workspace.root, b"{% set n = 1 %} select * from {{ ref('stg_news__authors') }}"
        files.write(workspace.project, {f"models/extra/extra_{n}.sql": extra for n in range(100)})
        ratio = cold("check", *every, runs=1) / cold_dbt(workspace, "build", runs=1)
        yield "check of all with 100 extra models, against a dbt build of those too", ratio, ""

    with new_workspace() as workspace:
        files.write(workspace.data / "raw", warehouse.raw_files(World(PRACTICE, SCALE)))
        warehouse.reset(workspace.data, lambda: workspace.new_backup("benchmark"))
        ratio = seconds("check", str(workspace.root), cwd=HERE) / cold_dbt(workspace, "build", runs=1)
        yield f"grading all on {SCALE} times the data, against a dbt build of as much", ratio, ""


if __name__ == "__main__":  # no command grades on more data, so this stands in for `check`
    workspace = Workspace(Path(sys.argv[1]))
    with grader_for(workspace) as usual:
        grader = Grader(usual.course, usual.checks, World(1, SCALE), usual.worker)
        result = grader.grade(files.read(workspace.project), [s for s in usual.course.select() if not s.needs])
    sys.exit("\n".join(step.message for step in result.steps if step.status != "passed") or 0)
