"""`mediapulse data`."""

import typer

from mediapulse import terminal
from mediapulse.cli.app import DATA, app
from mediapulse.workspace import Workspace

data = typer.Typer()
app.add_typer(data, name="data", rich_help_panel=DATA)


def _today(day: int) -> str:
    from mediapulse.world import LAST_DAY, clock

    return f"The warehouse is on day {day} of {LAST_DAY}, {clock(day):%A %d %B %Y at %H:%M}."


@data.callback(invoke_without_command=True)
def today(context: typer.Context) -> None:
    """Move your warehouse through the days of the story. With no command: which day it is."""
    if not context.invoked_subcommand:
        from mediapulse import warehouse

        terminal.show(_today(warehouse.ensure(Workspace.here().data)))


@data.command()
def advance() -> None:
    """Load the next day into the sources, and move the clock."""
    from mediapulse import warehouse

    terminal.show(_today(warehouse.advance(Workspace.here().data)), "Run dbt again to bring your models up to date.")


@data.command()
def reset() -> None:
    """Start again from data/raw/. The old warehouse, with your snapshots' history, becomes a backup."""
    from mediapulse import warehouse

    workspace = Workspace.here()
    backup = warehouse.reset(workspace.data, lambda: workspace.new_backup("data-reset"))
    terminal.show(_today(warehouse.ensure(workspace.data)), *([f"The old one is in {backup}."] if backup else []))
