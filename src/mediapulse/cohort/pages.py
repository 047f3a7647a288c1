"""The mentor's report and each team's feedback, as HTML that needs no other file."""

import hashlib
import re
from collections import Counter
from datetime import datetime
from functools import cache
from itertools import groupby
from statistics import median
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mediapulse.cohort import mistakes
from mediapulse.cohort.teams import Cohort, Team

STATES = {
    "passed": ("✓", "passed"),
    "failed": ("✗", "tried, failing"),
    "blocked": ("…", "blocked"),
    "unstarted": ("", "not started"),
    "skipped": ("–", "skipped"),
    "error": ("!", "grader's fault"),
}
CELLS = {state: Markup(f"<td class={state}>{mark}</td>") for state, (mark, _) in STATES.items()}
RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # not file names on Windows


@cache
def _templates() -> Environment:
    loader = PackageLoader("mediapulse", "templates/cohort")
    return Environment(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
        auto_reload=False,
    )


def _render(template: str, **values: Any) -> bytes:
    return _templates().get_template(template).render(states=STATES, **values).encode(errors="replace")


def file_name(team: Team) -> str:
    """Safe on every system, and different for names that differ only in case or punctuation."""
    slug = re.sub(r"\W+", "-", team.name.lower()).strip("-")[:50]
    if slug != team.name or RESERVED.fullmatch(slug):
        slug += "-" + hashlib.sha256(team.name.encode()).hexdigest()[:8]
    return f"{slug.lstrip('-')}.html"


def feedback(team: Team, cohort: Cohort) -> bytes:
    return _render("feedback.html", team=team, titles=cohort.course.groups)


def report(cohort: Cohort, live: bool) -> bytes:
    ranked = list(cohort.ranked())
    graded = [team for _, team in ranked]
    teams = graded + cohort.having("not graded") + cohort.having("not submitted")
    numbers = {id(team): n for n, team in enumerate(teams)}
    states = {s.id: Counter(t.state(t.steps[s.id]) for t in graded if s.id in t.steps) for s in cohort.steps}
    return _render(
        "report.html",
        cohort=cohort,
        ranked=ranked,
        number=lambda team: numbers[id(team)],
        cell=_cell,
        groups=[(group, list(steps)) for group, steps in groupby(cohort.steps, lambda step: step.group)],
        counts=states,
        median=median([team.share for team in graded] or [0]),
        mistakes=mistakes.by_step(cohort),
        data=_data(teams),
        live=live,
        now=datetime.now(),
    )


def _cell(team: Team, step_id: str) -> Markup:
    """Empty if the step is not one of this team's."""
    return CELLS[team.state(team.steps[step_id])] if step_id in team.steps else Markup("<td></td>")


def _data(teams: list[Team]) -> dict[str, Any]:
    """Every team's feedback. Most verdicts are shared, so each is listed once and teams refer to it."""
    verdicts: dict[tuple[object, ...], int] = {}
    listed = []
    for team in teams:
        steps = [(s.id, s.title, team.state(s), s.points, s.max_points, s.message) for s in team.result.steps]
        people = [" ".join(filter(None, [person.name, person.email])) for person in team.people]
        listed.append(
            {
                "name": team.name,
                "about": " · ".join(filter(None, [team.source, "late" if team.late else "", *people])),
                "score": f"{team.result.points} / {team.result.max_points}" if steps else team.status,
                "notes": [*filter(None, [team.outcome.problem]), *team.result.notes],
                "steps": [verdicts.setdefault(step, len(verdicts)) for step in steps],
            }
        )
    return {"teams": listed, "verdicts": list(verdicts), "states": STATES}
