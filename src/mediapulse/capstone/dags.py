"""Loads and runs the trainee's DAG with Airflow. All of this runs in a child process."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mediapulse.capstone import child, steps
from mediapulse.engine.problems import place
from mediapulse.errors import Failure
from mediapulse.world import clock

FILE = "pipeline/dag.py"
# A file that says that Airflow's database is ready. The migration takes seconds.
MIGRATED = f"migrated-{version('apache-airflow-core') if find_spec('airflow') else ''}"
RUNS = 40  # of the schedule, to look at
SECONDS = 300


def _prepare(project: Path, home: Path) -> None:
    """Comes before Airflow is imported. All of its state goes into `home`."""
    child.start_quickly()
    home.mkdir(parents=True, exist_ok=True)
    if not (home / MIGRATED).exists():  # what is there is half migrated, or from another version
        for path in home.glob("*.db*"):
            path.unlink()
    os.environ |= {
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str((project / child.FOLDER).resolve()),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": str(SECONDS),
        "AIRFLOW__LOGGING__COLORED_CONSOLE_LOG": "False",
    }


@dataclass
class Trial:
    """One run of the DAG, with stand-ins for the four steps."""

    failing: str | None
    calls: list[tuple[str, str]] = field(default_factory=list)  # the step, and the task that called it
    errors: list[str] = field(default_factory=list)  # exceptions of the trainee's own
    succeeded: bool = False

    @property
    def steps(self) -> list[str]:
        return [step for step, _ in self.calls]


@dataclass
class Report:
    runs_at: list[datetime]
    catchup: bool
    max_active_runs: int
    starts: datetime | None
    ends: datetime | None
    waiting: list[str]  # the tasks that depend on their own past
    trials: list[Trial]


def load(project: Path) -> Any:
    from airflow.dag_processing.dagbag import DagBag

    path = child.use_folder(project) / Path(FILE).name
    if not path.is_file():
        raise Failure(f"{place(FILE)} is missing. `mediapulse reset capstone/dag` brings it back.")
    bag = DagBag(path, safe_mode=False)
    if bag.import_errors:
        child.run_file(path)  # raises it again, as an exception that knows its line
        raise Failure(f"Airflow cannot load {place(FILE)}: {next(iter(bag.import_errors.values())).strip()}")
    if len(bag.dags) != 1:
        advice = "" if bag.dags else " A function under @dag makes its DAG only when it is called."
        raise Failure(f"Airflow finds {len(bag.dags)} DAGs in {place(FILE)}, and there should be one.{advice}")
    dag: Any = next(iter(bag.dags.values()))
    for task in dag.tasks:
        task.retries = 0  # nobody at a terminal wants to sit out a retry_delay
    return dag


def _migrate(home: Path) -> None:
    if not ((home / MIGRATED).exists() and (home / "airflow.db").exists()):
        from airflow.utils.db import initdb

        initdb()
        (home / MIGRATED).touch()


@cache
def _newest_api_only() -> None:
    """Tasks talk to an API that Airflow builds once for each version that it ever had, which takes most of a run."""
    if not version("cadwyn").startswith("9."):  # with an untried release, be slow rather than wrong
        return
    from airflow.api_fastapi.execution_api import versions
    from cadwyn import Version, VersionBundle, VersionChange
    from cadwyn.structure.endpoints import EndpointExistedInstruction

    every = versions.bundle
    edits = [edit for one in every.versions for change in one.changes for edit in change.alter_endpoint_instructions]

    class Retired(VersionChange):  # type: ignore[misc]
        description = "Cadwyn insists that a retired endpoint exists in some version."
        instructions_to_migrate_to_previous_version = tuple(
            edit for edit in edits if isinstance(edit, EndpointExistedInstruction)
        )

    newest, oldest = Version(every.versions[0].value, Retired), Version(every.versions[-1].value)
    versions.bundle = VersionBundle(newest, oldest, api_version_var=every.api_version_var)


def _run(dag: Any) -> bool:
    # `test` runs the tasks in this process, under the scheduler's own rules. It does not raise if one fails.
    return bool(dag.test().state == "success")


def run(project: Path, home: Path) -> bool:
    """Run the DAG once, with the real steps."""
    _prepare(project, home)
    dag = load(project)
    _migrate(home)
    _newest_api_only()
    return _run(dag)


def _runs_at(dag: Any) -> list[datetime]:
    from airflow.sdk import timezone
    from airflow.serialization.encoders import coerce_to_core_timetable
    from airflow.timetables.base import TimeRestriction

    timetable, times, last = coerce_to_core_timetable(dag.timetable), list[datetime](), None
    limits = TimeRestriction(timezone.coerce_datetime(dag.start_date or clock(1)), dag.end_date, catchup=True)
    while len(times) < RUNS:
        if not (info := timetable.next_dagrun_info(last_automated_data_interval=last, restriction=limits)):
            break
        times.append(datetime.fromtimestamp(info.run_after.timestamp(), UTC))
        last = info.data_interval
    return times


def rehearse(project: Path, home: Path, judge: Callable[[Report], None]) -> None:
    """Run the DAG with every step going well, and with each failing in turn.

    `judge` is shown the report each time it grows, and raises to spare the runs that are left.
    """
    _prepare(project, home)
    from airflow.sdk import get_current_context

    trials: list[Trial] = []

    def stand_in(name: str) -> Callable[[], None]:
        def step() -> None:
            if not trials:
                raise Failure(
                    f"{place(FILE)} calls steps.{name}() while Airflow is only reading the file.\n\n"
                    "Airflow reads it again and again. Work belongs inside a task: hand over the function itself."
                )
            trials[-1].calls.append((name, get_current_context()["ti"].task_id))
            if name == trials[-1].failing:
                raise Failure(f"{name} failed")

        step.__name__ = step.__qualname__ = name  # Airflow names a task after its function
        return step

    for name in steps.ORDER:
        setattr(steps, name, stand_in(name))
    dag = load(project)
    waiting = [task.task_id for task in dag.tasks if task.depends_on_past]
    report = Report(_runs_at(dag), dag.catchup, dag.max_active_runs, dag.start_date, dag.end_date, waiting, trials)
    judge(report)
    _migrate(home)
    _newest_api_only()
    for task in dag.tasks:
        task.on_failure_callback = [*task.on_failure_callback, lambda context: _note(trials[-1], context)]
    for failing in (None, "test", "build", "ingest", "publish"):
        trials.append(Trial(failing))
        trials[-1].succeeded = _run(dag)
        judge(report)


def _note(trial: Trial, context: Any) -> None:
    error = context.get("exception")
    if isinstance(error, BaseException) and not isinstance(error, Failure):
        trial.errors.append(child.describe(error))
