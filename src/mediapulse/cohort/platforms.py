"""Grading on somebody else's machines: one submission at a time, on GitHub Actions or on Gradescope.

The workflow and the autograder both run `python -m mediapulse.cohort.platforms`.
"""

import html
import json
import re
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from mediapulse import files, terminal, wheel, workspace
from mediapulse.cohort import submissions
from mediapulse.cohort.marking import Terms
from mediapulse.cohort.pool import Pool
from mediapulse.cohort.teams import Team
from mediapulse.course import BUNDLE
from mediapulse.errors import Refusal
from mediapulse.files import Files
from mediapulse.session import DEFAULT_SEED
from mediapulse.workspace import Workspace

SCRIPTS = ("setup.sh", "run_autograder")
MARKS = {"passed": "✅", "failed": "❌", "blocked": "⏸️", "unstarted": "⬜", "skipped": "➖", "error": "⚠️"}


def autograder(terms: Terms) -> Files:
    """The files of a Gradescope autograder that uses the checks of the mentor's workspace."""
    name, content = wheel.build(workspace.course_files(terms.workspace.root, trainee=True))
    options = [*terms.selectors, f"--seed={terms.seed}", *(["--run-python"] if terms.trusted else [])]
    scripts = files.read_all(workspace.TEMPLATES / "gradescope")
    return scripts | {name: content, "options.txt": "".join(f"{option}\n" for option in options).encode()}


def gradescope(team: Team) -> str:
    tests = [
        {"name": f"{step.id}: {step.title}", "score": step.points, "max_score": step.max_points, "output": step.message}
        | {"status": "passed" if step.status == "passed" else "failed", "output_format": "text"}
        for step in team.result.steps
    ]
    output = "\n\n".join(filter(None, [team.outcome.problem, *team.result.notes]))
    return json.dumps({"score": team.result.points, "output": output, "output_format": "text", "tests": tests})


def github(team: Team) -> str:
    """Markdown for a run's summary. A message is shown inside <pre>, where no Markdown is read."""
    if team.outcome.problem:
        return f"## Not graded\n\n<pre>{html.escape(team.outcome.problem)}</pre>\n"
    groups = team.result.by_group()
    lines = [
        f"## {team.result.points} of {team.result.max_points} points",
        "",
        "| Group | Steps | Points |",
        "|-|-|-:|",
    ]
    for group, part in groups.items():
        marks = "".join(MARKS[team.state(step)] for step in part.steps)
        lines.append(f"| {_plain(group)} | {marks} | {part.points} / {part.max_points} |")
    for group, part in groups.items():
        lines += ["", f"### {_plain(group)}", ""]
        for step in part.steps:
            title = html.escape(f"{MARKS[team.state(step)]} {step.id}: {step.title} ({step.points}/{step.max_points})")
            lines += [f"<details{' open' if team.state(step) == 'failed' else ''}><summary>{title}</summary>", ""]
            lines += [f"<pre>{html.escape(step.message or 'Passed.')}</pre>", "", "</details>", ""]
    return "\n".join(lines + [f"<pre>{html.escape(note)}</pre>\n" for note in team.result.notes])


def _plain(text: str) -> str:
    return re.sub(r"([^\w\s]|_)", r"\\\1", text)


def main() -> int:
    """Unfinished work is no error: only a project that could not be graded turns a run on GitHub red."""
    formats = {"github": github, "gradescope": gradescope}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("platform", choices=formats)
    parser.add_argument("submission", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("selectors", nargs="*")
    parser.add_argument("--seed", type=int, default=DEFAULT_SEED)
    parser.add_argument("--run-python", action="store_true")
    given = parser.parse_args()
    terms = Terms(Workspace(BUNDLE), tuple(given.selectors), given.seed, given.run_python)
    try:
        terms.workspace.course.select(terms.selectors)
        with tempfile.TemporaryDirectory() as memory, Pool(terms, Path(memory), jobs=1) as pool:
            team = pool.submit(submissions.single(given.submission)).result()
    except Refusal as refusal:
        terminal.show(str(refusal), stderr=True)
        return 2
    given.output.parent.mkdir(parents=True, exist_ok=True)
    given.output.write_text(formats[given.platform](team), encoding="utf-8", errors="replace")
    terminal.show(team.outcome.problem or terminal.scores(team.result, terms.workspace.course.groups))
    return int(given.platform == "github" and bool(team.outcome.problem or team.result.having("error")))


if __name__ == "__main__":
    sys.exit(main())
