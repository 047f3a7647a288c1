"""The solved capstone's publisher on a million jobs, against a bare `psql \\copy` of the same rows.

It needs the `postgres` extra and PostgreSQL's programs.
"""

import os
import shutil
import subprocess
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from measuring import Figure

from mediapulse import database, files
from mediapulse.capstone import calls, parts
from mediapulse.course import BUNDLE, Course
from mediapulse.world import World

ROWS = 1_000_000
ROUNDS = 5


def write_jobs(warehouse: Path, rows: int) -> None:
    """The generator's jobs, over and over, under new ids."""
    jobs = World(1).capstone.jobs()
    with database.warehouse(warehouse) as connection:
        database.load(connection, ("main", "few"), jobs)
        connection.execute(
            "create table jobs as select few.* replace (source || '-' || n as job_id,"
            " posted_at + to_seconds(n) as posted_at)"
            f" from range({rows}) as numbers(n) join few on few.rowid = n % {len(jobs)}"
        )


def _publish(project: Path, warehouse: Path, url: str) -> tuple[float, float]:
    import psycopg  # noqa: F401  (in a pipeline, the steps before this one have imported it)

    sizes, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(0.02):
            sizes.append(psutil.Process().memory_info().rss / 2**20)

    threading.Thread(target=sample).start()
    start = time.perf_counter()
    try:
        calls.publish(project, warehouse, url, {"jobs": f"{warehouse.stem}.main.jobs"})
    finally:
        done.set()
    return time.perf_counter() - start, max(sizes)


def publish(project: Path, warehouse: Path, url: str) -> tuple[float, float]:
    """Seconds and peak megabytes, in a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_publish, project, warehouse, url).result()


def measure(rows: int = ROWS) -> list[Figure]:
    parts.require("postgres")
    from mediapulse.capstone.backend import new_app

    psql = shutil.which("psql", path=os.pathsep.join([str(parts.server_programs()), os.environ["PATH"]]))
    with TemporaryDirectory() as name, new_app() as app:
        folder, url = Path(name), app.url("pipeline")
        files.write(folder, Course.load(BUNDLE).solved_project())
        warehouse, larger = folder / "usual.duckdb", folder / "larger.duckdb"
        write_jobs(warehouse, rows)
        write_jobs(larger, 4 * rows)
        with database.warehouse(warehouse) as connection:
            connection.execute("copy jobs to ? (header false)", [str(folder / "jobs.csv")])
        app.start_with({"jobs": World(1).capstone.jobs()})
        app.run("owner", "grant usage, create on schema analytics to {pipeline}")

        def holds(expected: int) -> None:
            assert app.query("pipeline", "select count(*) from analytics.jobs").rows == [{"count": expected}]

        first, again, peaks = [], [], []
        for _ in range(ROUNDS):
            app.run("pipeline", "truncate analytics.jobs")
            start = time.perf_counter()
            subprocess.run(
                [str(psql), "-qX", "-c", r"\copy analytics.jobs from jobs.csv csv", url], cwd=folder, check=True
            )
            bare = time.perf_counter() - start
            holds(rows)
            app.run("pipeline", "truncate analytics.jobs")
            for ratios in (first, again):
                seconds, peak = publish(folder, warehouse, url)
                holds(rows)
                ratios.append(seconds / bare)
                peaks.append(peak)
        app.run("pipeline", "truncate analytics.jobs")
        larger_peak = publish(folder, larger, url)[1]
        holds(4 * rows)
    about = f"publish, {rows:,} rows"
    return [
        (f"{about} into an empty table: time against psql \\copy", median(first), "at most 2"),
        (f"{about} in place of as many: time against psql \\copy", median(again), "at most 2"),
        (f"{about}: peak MB", max(peaks), ""),
        (f"publish, {4 * rows:,} rows against {rows:,}: peak memory", larger_peak / max(peaks), "about 1"),
    ]
