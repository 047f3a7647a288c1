"""`mediapulse` and `mediapulse check`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from mediapulse import files, last_result, terminal
from mediapulse.cli.app import LEARN, RunPython, Seed, Selectors, app
from mediapulse.course import Step
from mediapulse.errors import Refusal
from mediapulse.files import Files
from mediapulse.results import Result
from mediapulse.session import DEFAULT_SEED, files_to_grade, grader_for
from mediapulse.workspace import Workspace


def grade(
    workspace: Workspace, project: Files, steps: list[Step], seed: int, trusted: bool, html: Path | None = None
) -> Result:
    with grader_for(workspace, seed, trusted) as grader, terminal.progress("Grading", len(steps)) as advance:
        result = grader.grade(project, steps, lambda _: advance())
        if html:
            from mediapulse.lineage import page

            files.replace(html, page.render(grader, project, result).encode())
        return result


@app.callback(invoke_without_command=True)
def status(context: typer.Context) -> None:
    """A dbt hackathon that grades itself. With no command: your progress, and the next step."""
    if context.invoked_subcommand:
        return
    workspace = Workspace.here()
    if not (workspace.data / "mediapulse.duckdb").exists():
        from mediapulse import warehouse

        warehouse.ensure(workspace.data)
    project = files.read(workspace.project)
    result = last_result.load(workspace, project)
    if not result:
        result = grade(workspace, project, workspace.course.select(), DEFAULT_SEED, trusted=True)
        last_result.save(workspace, project, result)
    terminal.show(terminal.scores(result, workspace.course.groups), *terminal.notes(result), "")
    if step := result.next_step():
        terminal.show("Next:", terminal.detail(step), "")
        terminal.show(f"`mediapulse watch {step.group}` grades each time you save. checklist.md lists every step.")
    elif skipped := result.having("skipped"):
        terminal.show("Every step that can be graded here passes.", terminal.detail(skipped[0]))
    else:
        terminal.show("Every step passes. Well done.")


@app.command(rich_help_panel=LEARN)
def check(
    selectors: Selectors = None,
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="Grade this dbt project or workspace.")] = None,
    solution: Annotated[bool, typer.Option("--solution", help="Grade the course's own solutions.")] = False,
    seed: Seed = DEFAULT_SEED,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with the lineage.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Explain every failure.")] = False,
    run_python: RunPython = False,
) -> None:
    """Grade steps. Exits 1 if one failed or is blocked, and 2 on bad usage or a fault of the grader."""
    # A slip such as `--html group2` must not overwrite somebody's work.
    if html and (html.suffix.lower() not in (".html", ".htm") or html.is_dir()):
        raise Refusal(f"--html takes the name of a file that ends in .html, such as report.html, not {html}.")
    workspace = Workspace.judging(project) if project else Workspace.here()
    steps = workspace.course.select(selectors or ())
    result = grade(
        workspace, files_to_grade(workspace, project, solution), steps, seed, not project or run_python, html
    )
    if as_json:
        print(json.dumps(result.to_json(), indent=2))
    else:
        terminal.show(terminal.report(result, workspace.course.groups, verbose))
    if html:
        terminal.show(f"Wrote {html}. Open it in a browser.", stderr=True)
    raise typer.Exit(result.exit_code)
