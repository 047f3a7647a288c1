"""One real run of a workspace's pipeline, from the boards to the backend's queries."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict

from mediapulse import warehouse
from mediapulse.capstone import backend, child, dags, steps
from mediapulse.capstone.backend import App
from mediapulse.capstone.boards import todays
from mediapulse.errors import Failure
from mediapulse.workspace import Workspace
from mediapulse.world.capstone.boards import BOARDS

Tell = Callable[[str, bool, str], None]  # a step, whether it went well, and what it says


@contextmanager
def this_morning(workspace: Workspace) -> Iterator[App]:
    """The app's database before today's run: yesterday's tables, today's events and the trainee's grants."""
    careers, day = warehouse.world_of(workspace.data).capstone, warehouse.ensure(workspace.data)
    grants = workspace.project / backend.GRANTS
    with backend.new_app() as app:
        app.start_with({name: getattr(careers, name)(day) for name in ("jobs", "job_skills", "jobs_by_city")})
        app.fill("backend", "app.app_events", careers.events_in_app(day))
        app.grant(grants.read_bytes() if grants.is_file() else b"")
        yield app


def run(workspace: Workspace, app: App, airflow: bool, tell: Tell) -> bool:
    """Returns whether the rows were published, and all went well."""
    state, home = workspace.state / "pipeline", workspace.state / "airflow"
    state.mkdir(parents=True, exist_ok=True)
    for stale in ("journal", "target/manifest.json", "target/run_results.json"):
        (state / stale).unlink(missing_ok=True)
    ended: list[tuple[str, bool, str]] = []
    with todays(workspace) as boards:
        urls = {board: boards.url(board) for board in BOARDS}
        file = workspace.data / warehouse.FILE
        details = steps.Run(str(workspace.project), str(file), str(state), boards.day, urls, app.url("pipeline"))

        def follow() -> None:
            with suppress(FileNotFoundError):
                for line in details.journal.read_text(encoding="utf-8").split("\n")[len(ended) : -1]:
                    ended.append(json.loads(line))
                    tell(*ended[-1])

        work = (dags.run, workspace.project, home) if airflow else (in_order,)
        environment = {steps.VARIABLE: json.dumps(asdict(details))}
        with child.Child(environment, state / "run.log") as process:
            well = process.call(*work, seconds=steps.SECONDS, meanwhile=follow)
        follow()
    if all(went_well for _, went_well, _ in ended) and not (well and "publish" in [name for name, *_ in ended]):
        raise Failure(f"The DAG {'never published' if well else 'failed'}. Airflow's log is {state / 'run.log'}.")
    return all(went_well for _, went_well, _ in ended)


def in_order() -> bool:
    """What the DAG does, without Airflow."""
    try:
        for name in steps.ORDER:
            getattr(steps, name)()
    except Exception:  # the journal has it
        return False
    return True
