"""`mediapulse init`."""

from typing import Annotated

import typer

from mediapulse import terminal, workspace
from mediapulse.cli.app import TEACH, Folder, app
from mediapulse.errors import Refusal


@app.command(rich_help_panel=TEACH)
def init(
    folder: Folder,
    solved: Annotated[bool, typer.Option("--solved", help="Apply every solution.")] = False,
    trainee: Annotated[bool, typer.Option("--trainee", help="Leave out the solutions and the mentors' guide.")] = False,
) -> None:
    """Write a complete workspace. Never overwrites."""
    if solved and trainee:
        raise Refusal("--trainee leaves the solutions out, so it cannot be combined with --solved.")
    workspace.create(folder, workspace.contents(solved, trainee))
    terminal.show(f"Wrote a workspace in {folder}. Change to that folder and run `mediapulse`.")
