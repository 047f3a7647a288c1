"""`watch`, `hint`, `solution` and `reset`."""

from contextlib import suppress
from difflib import unified_diff
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from mediapulse import edits, files, hints, terminal
from mediapulse.cli.app import LEARN, Seed, Selector, Selectors, app
from mediapulse.engine.problems import place
from mediapulse.errors import Refusal
from mediapulse.session import DEFAULT_SEED, grader_for
from mediapulse.workspace import Workspace

DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


@app.command(rich_help_panel=LEARN)
def watch(
    selectors: Selectors = None,
    seed: Seed = DEFAULT_SEED,
    as_json: Annotated[bool, typer.Option("--json", help="Print one result a line, as JSON.")] = False,
) -> None:
    """Grade now, and again each time you save."""
    workspace = Workspace.here()
    steps = workspace.course.select(selectors or ())
    with suppress(KeyboardInterrupt), grader_for(workspace, seed, trusted=True) as grader:
        from mediapulse.watch import loop

        loop.watch(workspace, grader, steps, as_json, remember=not selectors and seed == DEFAULT_SEED)


@app.command(rich_help_panel=LEARN)
def hint(step: Selector) -> None:
    """Show a step's next hint."""
    workspace = Workspace.here()
    found, *more = workspace.course.select([step])
    if more:
        raise Refusal(f"Hints belong to steps, and {step} is a group. Try `mediapulse hint {found.id}`.")
    seen = hints.next_hint(workspace, found)
    if len(seen) < len(found.hints):
        advice = "Run this again for the next one."
    elif (workspace.root / "solutions" / found.folder).is_dir():
        advice = f"That was the last. `mediapulse solution {found.id}` explains the answer."
    else:
        advice = "That was the last. If you are still stuck, ask your mentor."
    terminal.show(terminal.hints(seen), "", Text(advice, "dim"))


@app.command(rich_help_panel=LEARN)
def solution(
    selector: Selector,
    apply: Annotated[bool, typer.Option("--apply", help="Write it into your project, after a backup.")] = False,
) -> None:
    """Explain a solution, and show how it differs from your files."""
    workspace = Workspace.here()
    course, project = workspace.course, files.read(workspace.project)
    steps = course.select([selector])
    if apply:
        _change(workspace, edits.plan(project, course.solution(steps)), "solution")
        return
    for step in steps:
        why = (course.solution_folder(step) / "README.md").read_text(encoding="utf-8")
        terminal.show(Text(f"{step.id}  {step.title}", "bold"), "", why)
        changes = edits.plan(project, course.solution([step]))
        for path, content in changes.items():
            mine, ours = (
                (text or b"").decode("utf-8-sig", "replace").splitlines() for text in (project.get(path), content)
            )
            lines = unified_diff(mine, ours, f"{place(path)} (yours)", "the solution", lineterm="")
            terminal.show(*(Text(terminal.safe(line), DIFF_STYLES.get(line[0], "")) for line in lines), "")
        if not changes:
            terminal.show("Your files are the same as the solution.", "")
    terminal.show(Text(f"`mediapulse solution {selector} --apply` writes it, after a backup.", "dim"))


@app.command(rich_help_panel=LEARN)
def reset(selector: Selector) -> None:
    """Put the shipped files of a group or a step back, after a backup. Also takes one file's path."""
    workspace = Workspace.here()
    shipped, course = workspace.shipped, workspace.course
    paths = [path for path in shipped if workspace.project / path == Path(selector).resolve()]
    steps = [] if paths else course.select([selector])
    if steps and workspace.hunt:
        raise Refusal("A ticket does not say which files are its own. Give the path of the file to put back.")
    paths += [path for step in steps for path in step.files]
    changes = edits.plan(files.read(workspace.project), {path: shipped.get(path) for path in paths})
    _change(workspace, changes, "reset")
    if shared := [step.id for step in course.steps.values() if step not in steps and changes.keys() & set(step.files)]:
        terminal.show(f"That also undid any work on {', '.join(shared)} in those files.")


def _change(workspace: Workspace, changes: edits.Changes, reason: str) -> None:
    backup = edits.apply(workspace, changes, reason)
    terminal.show(*(f"{'Removed' if text is None else 'Wrote'} {place(path)}" for path, text in changes.items()))
    if backup:
        terminal.show(f"Your own versions are in {backup}")
    if not changes:
        terminal.show("Nothing to change: your files are like that already.")
