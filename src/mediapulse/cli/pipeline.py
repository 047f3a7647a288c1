"""`mediapulse pipeline`."""

import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from mediapulse import terminal
from mediapulse.cli.app import DATA, app
from mediapulse.errors import Failure, Refusal, Skipped
from mediapulse.workspace import Workspace

if TYPE_CHECKING:
    from mediapulse.capstone.backend import App

pipeline = typer.Typer(no_args_is_help=True, help="Run the capstone's pipeline, or look at its job boards.")
app.add_typer(pipeline, name="pipeline", rich_help_panel=DATA)


def _tell(step: str, well: bool, text: str) -> None:
    status = "passed" if well else "failed"
    said = terminal.safe(text).replace("\n", "\n" + " " * 11)
    terminal.show(Text.assemble((f"{terminal.MARKS[status]} {step:9}", terminal.STYLES[status]), said))


def _ask(database: "App") -> bool:
    """Show what the backend's pages get. Returns whether PostgreSQL answered them all."""
    import psycopg

    from mediapulse.capstone.backend import QUERIES
    from mediapulse.checks.lesson import grid

    answered = True
    for title, select in QUERIES.items():
        try:
            table = database.query("backend", select)
            answer = grid(list(table.columns), [("", row) for row in table or [{}]])
        except psycopg.Error as error:
            answer, answered = f"    PostgreSQL says: {database.said(error)}", False
        terminal.show("", Text(title, "bold"), Text(f"    {select}", "dim"), answer)
    return answered


def _wait() -> None:
    terminal.show("Press Ctrl-C to stop.")
    sys.stdout.flush()
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(1)


@pipeline.command()
def run(
    airflow: Annotated[
        bool | None,
        typer.Option(help="Run your DAG, or call the four steps in order. By default: the DAG, if Airflow is there."),
    ] = None,
    hold: Annotated[bool, typer.Option("--hold", help="Keep the database until Ctrl-C, to query it yourself.")] = False,
) -> None:
    """Ingest, build, test and publish today's jobs, then send the backend's queries. Exits 1 if any of it fails."""
    from mediapulse.capstone import parts

    workspace = Workspace.here()
    if reason := parts.missing("postgres") or (airflow and parts.missing("airflow")):
        raise Refusal(reason)
    from mediapulse import warehouse
    from mediapulse.capstone import pipeline as chain

    airflow = not parts.missing("airflow") if airflow is None else airflow
    how = "your DAG with Airflow" if airflow else "the four steps in order, without Airflow"
    terminal.show(f"Day {warehouse.ensure(workspace.data)}: running {how}.")
    try:
        with chain.this_morning(workspace) as database:
            well = chain.run(workspace, database, airflow, _tell)
            if not well:
                terminal.show("", "The run failed. This is what the app's visitors see now.")
            well &= _ask(database)
            if hold:
                logins = (f'As {role}: psql "{database.url(role)}"' for role in ("backend", "pipeline"))
                terminal.show("", *logins)
                _wait()
    except Skipped as error:
        raise Refusal(str(error)) from None
    except Failure as failure:
        terminal.show(str(failure))
        well = False
    raise typer.Exit(0 if well else 1)


@pipeline.command()
def boards() -> None:
    """Serve today's job boards on this machine, to look at with a browser or curl."""
    from mediapulse.capstone.boards import todays
    from mediapulse.world.capstone.boards import BOARDS

    with todays(Workspace.here()) as served:
        terminal.show(*map(served.url, BOARDS))
        _wait()
