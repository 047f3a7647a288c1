"""`mediapulse init`."""

from typing import Annotated

import typer

from mediapulse import terminal, workspace
from mediapulse.cli.app import TEACH, Folder, app


@app.command(rich_help_panel=TEACH)
def init(
    folder: Folder,
    solved: Annotated[bool, typer.Option("--solved", help="Apply every solution.")] = False,
) -> None:
    """Write a complete workspace. Never overwrites."""
    workspace.create(folder, workspace.contents(solved))
    terminal.show(f"Wrote a workspace in {folder}. Change to that folder and run `mediapulse`.")
