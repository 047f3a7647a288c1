"""How fast `mediapulse cohort` grades a class, against a loop of cold `dbt build`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from measuring import Figure

from mediapulse import files, warehouse, workspace
from mediapulse.cohort import sample
from mediapulse.course import BUNDLE, Course
from mediapulse.engine.worker import usage

GROUP = "group2"
JOBS = 2
CLASS = 100
BUILDS = 10  # how many of the class `dbt build` is timed on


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


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "class"
        write_class(folder, CLASS)
        loop = CLASS * dbt_build(folder, folder.parent, BUILDS)
        first, second = cohort(folder), cohort(folder)
    yield f"{CLASS} submissions of {GROUP} on {JOBS} workers, seconds", first.seconds, ""
    yield "times faster than a loop of cold dbt build", loop / first.seconds, "at least 4"
    yield "peak MB of a worker", first.worker_mb, "under 600"
    yield "run again: times faster than the first run", first.seconds / second.seconds, "at least 20"


def measure_a_thousand() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_class(scratch / "class", CLASS)
        write_class(scratch / "large", 1000)
        usual, large = cohort(scratch / "class"), cohort(scratch / "large")
        report = (scratch / "large-out/report.html").stat().st_size / 1e6
    about = f"1,000 submissions against {CLASS}"
    yield f"{about}: time for each", large.seconds / 1000 / (usual.seconds / CLASS), "at most 1"
    yield f"{about}: peak memory of all processes", large.total_mb / usual.total_mb, "about 1"
    yield "peak MB of a worker", large.worker_mb, "under 600"
    yield "MB of report", report, ""
