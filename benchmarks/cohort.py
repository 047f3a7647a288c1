"""How fast `mediapulse cohort` grades a class, against a loop of cold `dbt build`.

python benchmarks/cohort.py [--submissions 100] [--thousand]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from mediapulse import files, warehouse, workspace
from mediapulse.cohort import sample
from mediapulse.course import BUNDLE, Course
from mediapulse.engine.worker import usage

GROUP = "group2"
JOBS = 2


@dataclass
class Run:
    seconds: float
    worker_mb: float = 0  # the peak of one grading process together with its dbt
    total_mb: float = 0


def write_class(folder: Path, count: int) -> None:
    course = Course.load(BUNDLE)
    for number, project in enumerate(sample.projects(course, course.select([GROUP]), count)):
        files.write(folder / f"team-{number}" / files.PROJECT, project)


def cohort(folder: Path) -> Run:
    out = folder.with_name(f"{folder.name}-out")
    command = [sys.executable, "-m", "mediapulse", "cohort", folder, GROUP, "--out", out, "--jobs", str(JOBS)]
    run = Run(-time.perf_counter())
    process = psutil.Popen(command, cwd=folder.parent, stdout=subprocess.DEVNULL)
    while True:
        try:
            process.wait(0.25)
            break
        except psutil.TimeoutExpired:
            with suppress(psutil.Error):
                workers = [sum(usage(p.pid)[1] for p in (lane, *lane.children())) for lane in process.children()]
                run.worker_mb = max([run.worker_mb, *workers])
                run.total_mb = max(run.total_mb, usage(process.pid)[1] + sum(workers))
    run.seconds += time.perf_counter()
    teams = json.loads((out / "results.json").read_bytes())["submissions"]
    if process.returncode or [team["status"] for team in teams] != ["graded"] * len(list(folder.iterdir())):
        raise RuntimeError(f"cohort did not grade every submission: exit code {process.returncode}")
    return run


def dbt_build(folder: Path, scratch: Path, count: int) -> float:
    """The mean seconds of a cold build of the group's nodes alone. Seeding each warehouse is not counted."""
    course = Course.load(BUNDLE)
    own = [path for step in course.select([GROUP]) for path in step.files if not path.endswith(".md")]
    selection = sorted({f"+{Path(path).stem}" for path in own if not path.startswith("analyses/")})
    raw = {path: text for path, text in workspace.course_files(BUNDLE).items() if path.startswith("data/")}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    times = []
    for number in range(count):
        root = scratch / f"build-{number}"
        project = files.starter() | files.read(folder / f"team-{number}" / files.PROJECT)
        files.write(root, raw | {f"{files.PROJECT}/{path}": text for path, text in project.items()})
        warehouse.ensure(root / "data")
        command = [sys.executable, "-m", "dbt.cli.main", "build", "--select", *selection]
        started = time.perf_counter()
        built = subprocess.run(command, cwd=root / files.PROJECT, env=environment, capture_output=True)
        if b"Done. PASS=" in built.stdout:  # one that stops at the parse has built nothing to compare with
            times.append(time.perf_counter() - started)
    return sum(times) / len(times)


def measure(submissions: int = 100, builds: int = 5, thousand: bool = False) -> list[tuple[str, float, str]]:
    """What was measured, the figure, and the goal."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_class(scratch / "class", submissions)
        loop = submissions * dbt_build(scratch / "class", scratch, min(builds, submissions))
        first, second = cohort(scratch / "class"), cohort(scratch / "class")
        about = f"cohort, {submissions} submissions of {GROUP} on {JOBS} workers"
        against = f"a loop of cold `dbt build`, timed on a sample of {min(builds, submissions)}"
        figures = [
            (f"{about}: seconds", first.seconds, ""),
            (f"{about}: times faster than {against}", loop / first.seconds, "at least 4"),
            (f"{about}: peak MB of a worker", first.worker_mb, "under 600"),
            ("cohort, run again: times faster than the first run", first.seconds / second.seconds, "at least 20"),
        ]
        if thousand:
            write_class(scratch / "large", 1000)
            large = cohort(scratch / "large")
            about = f"cohort, 1,000 submissions against {submissions}"
            figures += [
                (f"{about}: time for each", large.seconds / 1000 / (first.seconds / submissions), "at most 1"),
                (f"{about}: peak memory of all processes", large.total_mb / first.total_mb, "about 1"),
                ("cohort, 1,000 submissions: peak MB of a worker", large.worker_mb, "under 600"),
                (
                    "cohort, 1,000 submissions: MB of report",
                    (scratch / "large-out/report.html").stat().st_size / 1e6,
                    "",
                ),
            ]
    return figures


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--submissions", type=int, default=100)
    parser.add_argument("--builds", type=int, default=5, help="how many submissions `dbt build` is timed on")
    parser.add_argument("--thousand", action="store_true", help="also grade 1,000, which takes ten times as long")
    for what, figure, goal in measure(**vars(parser.parse_args())):
        print(f"{figure:8.2f}  {what}" + (f" (goal: {goal})" if goal else ""))
