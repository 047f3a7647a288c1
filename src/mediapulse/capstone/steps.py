"""The pipeline's four steps. Each is a plain function with no arguments, which raises if it fails.

A DAG calls them, or `mediapulse pipeline run --no-airflow` does. That command says where everything is.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mediapulse import database
from mediapulse.capstone import calls, child
from mediapulse.errors import Failure, Refusal
from mediapulse.table import Table
from mediapulse.world import clock

ORDER = ("ingest", "build", "test", "publish")
PUBLISHED = ("jobs", "job_skills", "jobs_by_city", "stats_by_skill", "companies", "job_popularity")
VARIABLE = "MEDIAPULSE_RUN"
SECONDS = 900
_dbt_process = child.Child()  # one for build and test, since dbt takes seconds to start


@dataclass(frozen=True)
class Run:
    project: str
    warehouse: str
    state: str  # a folder for dbt's output and the journal
    day: int
    boards: dict[str, str]  # name: URL
    app: str  # the connection string of the role `pipeline`

    @property
    def journal(self) -> Path:
        """A line of JSON for each step that has ended: its name, whether it went well, and what it says."""
        return Path(self.state, "journal")


@contextmanager
def _step(name: str) -> Iterator[tuple[Run, list[str]]]:
    if VARIABLE not in os.environ:
        raise Refusal("The steps need the boards and the database that `mediapulse pipeline run` starts.")
    run, said, well = Run(**json.loads(os.environ[VARIABLE])), list[str](), False
    try:
        yield run, said
        well = True
    except BaseException as error:
        said.append(child.describe(error))
        raise
    finally:
        with run.journal.open("a", encoding="utf-8") as journal:
            journal.write(json.dumps([name, well, "\n".join(said)]) + "\n")


def ingest() -> None:
    """Land both boards with pipeline/ingest.py, and bring back the app's new events."""
    with _step("ingest") as (run, said):
        before = _counts(run)
        calls.ingest(Path(run.project), Path(run.warehouse), run.boards, clock(run.day))
        _bring_events(run)
        said += [f"{n - before[name]} new rows in {name}" for name, n in _counts(run).items()]


def build() -> None:
    """Build the published models, and all that they read."""
    with _step("build") as (run, said):
        built = _dbt(run, "build", "--exclude-resource-types", "test unit_test")
        said.append(f"dbt built {built} models")


def test() -> None:
    """Run their dbt tests."""
    with _step("test") as (run, said):
        said.append(f"{_dbt(run, 'test')} dbt tests passed")


def publish() -> None:
    """Copy the published models to the schema `analytics` with pipeline/publish.py."""
    with _step("publish") as (run, said):
        _dbt_process.close()  # it may still have the warehouse open
        manifest = Path(run.state, "target", "manifest.json")
        if not manifest.exists():
            raise Failure("There is nothing to publish: dbt has not run yet.")
        nodes = json.loads(manifest.read_bytes())["nodes"].values()
        built = {node["name"]: node["relation_name"] for node in nodes if node["resource_type"] == "model"}
        relations = {name: built[name] for name in PUBLISHED if built.get(name)}
        calls.publish(Path(run.project), Path(run.warehouse), run.app, relations)
        said.append(f"to analytics: {', '.join(relations)}")


def _counts(run: Run) -> dict[str, int]:
    tables = [*map(calls.raw_table, run.boards), "careers.app_events"]
    with database.warehouse(Path(run.warehouse)) as warehouse:
        return {name.partition(".")[2]: len(warehouse.table(name)) for name in tables}


def _bring_events(run: Run) -> None:
    import psycopg

    from mediapulse.capstone import backend, postgres

    with database.warehouse(Path(run.warehouse)) as warehouse, postgres.connect(run.app) as app:
        [(last,)] = warehouse.execute("select coalesce(max(event_id), 0) from careers.app_events").fetchall()
        try:
            new = backend.fetch(app, f"select * from app.app_events where event_id > {last:d}")
        except psycopg.errors.InsufficientPrivilege as error:
            raise Failure(f"The pipeline cannot read app.app_events: {postgres.said(error)}.") from None
        database.load(warehouse, ("careers", "arriving"), Table(dict.fromkeys(new.columns, "varchar"), new.rows))
        warehouse.execute("insert into careers.app_events select *, ? from careers.arriving", [clock(run.day)])
        warehouse.execute("drop table careers.arriving")


def _dbt(run: Run, *arguments: str) -> int:
    """Plain dbt, as from the project's folder. Returns how many nodes it ran."""
    state = Path(run.state)
    options = ["--target-path", str(state / "target"), "--write-json", "--log-path", str(state)]
    options += ["--log-level-file", "debug", "--select", *(f"+{name}" for name in PUBLISHED)]
    well, events = _dbt_process.call(_invoke, Path(run.project), [*arguments, *options], seconds=SECONDS)
    if not well:
        told = ("RunResultFailure", "RunResultError", "MainEncounteredError")
        errors = "\n".join(text for name, text in events if name in told)
        raise Failure("\n".join([f"`dbt {arguments[0]}` failed.", *errors.splitlines()[:20]]))
    results = state / "target" / "run_results.json"
    return len(json.loads(results.read_bytes())["results"]) if results.exists() else 0


def _invoke(project: Path, arguments: list[str]) -> tuple[bool, list[tuple[str, str]]]:
    child.start_quickly()
    from mediapulse.dbt_bridge.commands import invoke

    return invoke(project, arguments)
