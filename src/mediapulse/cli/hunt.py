"""`mediapulse hunt` and `mediapulse data replay`."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mediapulse import files, hunt_file, terminal
from mediapulse.cli.app import TEACH, app
from mediapulse.cli.data import data
from mediapulse.course import BUNDLE
from mediapulse.errors import Failure, Refusal
from mediapulse.hunt.key import key
from mediapulse.session import grader_for
from mediapulse.workspace import Workspace, create

MAX_TEAMS = 50


class Difficulty(StrEnum):
    easy = "easy"
    normal = "normal"
    hard = "hard"


@app.command(rich_help_panel=TEACH)
def hunt(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.", show_default=False)],
    seed: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=10**15, help="The same seed gives the same hunt.")
    ] = None,
    bugs: Annotated[int, typer.Option(metavar="K", min=1, max=hunt_file.MAX_BUGS, help="How many to plant.")] = 3,
    groups: Annotated[
        list[str] | None,
        typer.Option("--group", metavar="GROUP", help="Draw on this group. Repeat it for more. Else the seed picks."),
    ] = None,
    difficulty: Annotated[
        Difficulty,
        typer.Option(help="Causes lie one model above the mart (easy), two or more (hard), or half and half."),
    ] = Difficulty.normal,
    teams: Annotated[
        list[str] | None,
        typer.Option("--team", metavar="NAME", help="Write a different hunt for each team, in DIR/NAME. Repeat it."),
    ] = None,
    solved: Annotated[bool, typer.Option("--solved", help="Apply the key's fixes and tests.")] = False,
    show_key: Annotated[bool, typer.Option("--key", help="Print the key. Without --seed: of the hunt in DIR.")] = False,
) -> None:
    """Write a bug hunt: a working project with planted bugs, and a ticket for each. Never overwrites."""
    if seed is None:
        if not show_key:
            raise Refusal("Give any number as --seed N to write a hunt, or --key for the key to one that is written.")
        terminal.show(*(key(found) + "\n" for found in hunt_file.under(folder)))
        return
    _check_teams(teams or [])
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(f"{folder} is not an empty folder. Nothing was written. Choose a new one.")
    with grader_for(Workspace(BUNDLE)) as grader, terminal.console(stderr=True).status("Planting bugs"):
        from mediapulse.hunt import drawing, writing

        dealt = drawing.deal(grader, seed, bugs, difficulty.value, groups or [], teams or [""])
        content = {
            f"{drawn.team}/{path}" if teams else path: text
            for draw, drawn in dealt
            for path, text in writing.contents(draw, drawn, solved).items()
        }
    hunts = [drawn for _, drawn in dealt]
    create(folder, content)
    if show_key:
        terminal.show(*(key(drawn) + "\n" for drawn in hunts))
        return
    terminal.show(*(f"Wrote {drawn.label} in {folder / drawn.team}." for drawn in hunts))
    terminal.show(
        f"Start with README.md. The working models show the course's answers to {', '.join(hunts[0].groups)}."
    )


def _check_teams(teams: list[str]) -> None:
    for team in teams:
        if not re.fullmatch(r"\w([\w -]{0,58}\w)?", team):
            raise Refusal(f"{team!r} cannot name a team's folder. Use up to 60 letters, digits, spaces, - and _.")
    if len({team.casefold() for team in teams}) < len(teams) or len(teams) > MAX_TEAMS:
        raise Refusal(f"Name each team once, and at most {MAX_TEAMS} of them.")


@data.command()
def replay() -> None:
    """In a bug hunt: make the history again, as your code would have. The old warehouse becomes a backup."""
    workspace = Workspace.here()
    if not workspace.hunt:
        raise Refusal("This is for bug hunts. Here, run `mediapulse data reset`, then `dbt build` and `data advance`.")
    with grader_for(workspace) as grader:
        from mediapulse import warehouse
        from mediapulse.engine.reader import Reader
        from mediapulse.hunt import history

        try:
            manifest = grader.parse(files.read(workspace.project))
            if manifest.problems:
                raise Failure(manifest.problems[0].message)
            world = warehouse.world_of(workspace.data)
            past = history.replayed(Reader(manifest, world, grader.worker, grader.parse, trusted=False))
        except Failure as failure:
            raise Refusal(f"{failure}\n\nYour warehouse was not changed.") from None
    backup = warehouse.reset(workspace.data, lambda: workspace.new_backup("data-replay"), past)
    terminal.show("The history is now as your code would have made it. Run `dbt build` for today.")
    if backup:
        terminal.show(f"The old warehouse is in {backup}.")
