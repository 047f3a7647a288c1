"""Groups a class's failures by their cause."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from mediapulse.cohort.teams import Cohort, Team
from mediapulse.results import StepResult

PLACE = re.compile(r"^\S+\.\w+(:\d+)?: ")


@dataclass(frozen=True)
class Mistake:
    cause: str
    teams: list[Team]


@lru_cache(maxsize=10_000)
def cause(message: str) -> str:
    """A failure gives the symptom, an example, and last of all the cause if it is known."""
    paragraphs = [text for text in message.split("\n\n") if text.strip()]
    prose = [text for text in paragraphs if not text.startswith((" ", "Also, ", "Work in ", "Brief "))]
    return PLACE.sub("", (prose or [message])[-1].partition("\n")[0])


def by_step(cohort: Cohort) -> list[tuple[StepResult, list[Mistake]]]:
    """The steps on which teams are stuck, the worst first, each with its commonest mistake first."""
    found = []
    for step in cohort.steps:
        alike: dict[str, list[Team]] = defaultdict(list)
        for team in cohort.teams:
            if (own := team.steps.get(step.id)) and team.state(own) == "failed":
                alike[re.sub(r"\b\d[\d,.]*", "#", cause(own.message))].append(team)
        mistakes = [Mistake(cause(teams[0].steps[step.id].message), teams) for teams in alike.values()]
        if mistakes:
            found.append((step, sorted(mistakes, key=lambda mistake: -len(mistake.teams))))
    return sorted(found, key=lambda entry: -sum(len(mistake.teams) for mistake in entry[1]))
