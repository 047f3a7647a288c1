"""`mediapulse cohort`, `submit` and `gradescope`."""

from pathlib import Path
from typing import Annotated

import typer

from mediapulse import files, hunt_file, terminal
from mediapulse.cli.app import LEARN, TEACH, RunPython, Seed, Selectors, app
from mediapulse.errors import Refusal
from mediapulse.session import DEFAULT_SEED
from mediapulse.workspace import Workspace, find_project


@app.command(rich_help_panel=TEACH)
def cohort(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A folder of submissions, or a download from Canvas or Moodle.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the report and the grades go.")],
    selectors: Selectors = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Adds emails, and shows who has not submitted.")
    ] = None,
    hunts: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The bug hunts that you handed out. No others are graded.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep the report current until Ctrl-C.")] = False,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Workers. One for each core by default.")
    ] = None,
    time_limit: Annotated[int, typer.Option(min=1, metavar="SECONDS", help="For one submission.")] = 300,
    seed: Seed = DEFAULT_SEED,
    run_python: RunPython = False,
) -> None:
    """Grade a whole class. Exits 0 whatever the scores, and 2 on bad usage or a fault of the grader."""
    from mediapulse.cohort import folder, run
    from mediapulse.cohort.marking import Terms
    from mediapulse.cohort.pool import Pool, default_jobs
    from mediapulse.cohort.roster import read

    workspace = Workspace(Workspace.judging(path).root)
    handed_out = hunt_file.under(hunts) if hunts else filter(None, [workspace.hunt])
    terms = Terms(workspace, tuple(selectors or ()), seed, run_python, tuple(handed_out))
    terms.course.select(terms.selectors)
    people = read(roster) if roster else []
    if not path.exists():
        raise Refusal(f"{path} does not exist. Name a folder of submissions, or a zip of them.")
    if out.resolve() == path.resolve():
        raise Refusal("The results need a folder of their own. Choose another --out.")
    with Pool(terms, folder.claim(out), jobs or default_jobs(), time_limit) as pool:
        grading = run.Run(pool, path, out, people)
        if watch:
            terminal.show(f"Watching {path}. Open {out / 'report.html'}, which reloads itself. Ctrl-C stops.")
        try:
            result = grading.watch() if watch else grading.once()
        except KeyboardInterrupt:
            terminal.show("Stopped. Run the same command to go on from here.", stderr=True)
            raise typer.Exit(130) from None
    afresh = f"{pool.graded:,} needed a fresh run of the checks in {terms.workspace.root / 'grader'}."
    terminal.show(*run.summary(result), f"{run.headline(result)} {afresh}", f"Open {out / 'report.html'}")
    raise typer.Exit(2 if any(team.outcome.grader_failed for team in result.teams) else 0)


@app.command(rich_help_panel=LEARN)
def submit(
    name: Annotated[
        str | None, typer.Argument(help="Your team's name, or a path. The workspace's name by default.")
    ] = None,
) -> None:
    """Pack your work into a small zip, to hand in."""
    from mediapulse import archive

    workspace = Workspace.here()
    target = Path(name or workspace.root / workspace.root.name)
    target = target if target.suffix.lower() == ".zip" else Path(f"{target}.zip")
    # A profile is never graded, and may hold passwords.
    work = {path: text for path, text in files.read(find_project(workspace.project)).items() if path != "profiles.yml"}
    archive.save(target, {f"{files.PROJECT}/{path}": text for path, text in work.items()})
    terminal.show(f"Packed {len(work)} files into {target} ({target.stat().st_size // 1000 + 1} kB). Hand that in.")


@app.command(rich_help_panel=TEACH)
def gradescope(
    selectors: Selectors = None,
    out: Annotated[Path, typer.Option(metavar="ZIP", help="The file to write.")] = Path("autograder.zip"),
    seed: Seed = DEFAULT_SEED,
    run_python: RunPython = False,
) -> None:
    """Write an autograder to upload to a Gradescope programming assignment."""
    from mediapulse import archive
    from mediapulse.cohort import platforms
    from mediapulse.cohort.marking import Terms

    terms = Terms(Workspace.here_or_installed(), tuple(selectors or ()), seed, run_python)
    points = sum(step.points for step in terms.workspace.course.select(terms.selectors))
    archive.save(out, platforms.autograder(terms), platforms.SCRIPTS)
    terminal.show(f"Wrote {out}. Upload it to a programming assignment with {points} autograder points.")
