"""`mediapulse doctor`."""

import typer
from rich.text import Text

from mediapulse import terminal
from mediapulse.cli.app import LEARN, app
from mediapulse.session import grader_for
from mediapulse.workspace import Workspace


@app.command(rich_help_panel=LEARN)
def doctor() -> None:
    """Check the set-up, and whether your warehouse is stale. Exits 1 if something needs mending."""
    workspace, healthy = Workspace.here(), True
    with grader_for(workspace) as grader:
        from mediapulse.doctor import findings

        for status, text in findings(workspace, grader):
            terminal.show(Text.assemble((f"{terminal.MARKS[status]} ", terminal.STYLES[status]), terminal.safe(text)))
            healthy &= status != "failed"
    raise typer.Exit(0 if healthy else 1)
