"""The Typer application and the options that commands share. Commands import what they need when they run,
so that help and hints answer at once."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})

LEARN, DATA, TEACH = "Learn", "Explore the data", "Run a course"


def complete_selector(incomplete: str) -> list[str]:
    from mediapulse.workspace import Workspace

    course = Workspace.here_or_installed().course
    return [name for name in (*course.groups, *course.steps) if name.startswith(incomplete)]


_SELECTOR = "A group (group2) or a step (group2/articles)."
Selector = Annotated[str, typer.Argument(help=_SELECTOR, autocompletion=complete_selector, show_default=False)]
Selectors = Annotated[
    list[str] | None,
    typer.Argument(help=f"{_SELECTOR} All steps by default.", autocompletion=complete_selector, show_default=False),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.", show_default=False)]
Seed = Annotated[int, typer.Option(metavar="N", help="Grade on other data. No verdict depends on it.")]
RunPython = Annotated[bool, typer.Option("--run-python", help="Also run other people's Python, which no guard covers.")]
