"""Grades each submission as the bug hunt that it is, and notices one that was not handed out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mediapulse import hunt_file
from mediapulse.cohort.teams import Team
from mediapulse.errors import Refusal
from mediapulse.files import Files
from mediapulse.hunt_file import Hunt


def hunt_of(project: Files, handed_out: Sequence[Hunt]) -> Hunt | None:
    """None for work on the course. If hunts were handed out, nothing else is graded."""
    hunt = hunt_file.in_files(project)
    if not hunt and len(handed_out) > 1:
        raise Refusal(f"It has no {hunt_file.FILE}, which says whose hunt it is. Copy that back from the team's hunt.")
    if hunt and handed_out and hunt not in handed_out:
        raise Refusal(f"It is {hunt.label}, and that is not a hunt that was handed out.")
    return hunt or next(iter(handed_out), None)


def doubts(teams: Sequence[Team], handed_out: Sequence[Hunt]) -> Iterator[str]:
    by_hunt = defaultdict(list)
    for team in teams:
        if team.outcome.hunt:
            by_hunt[team.outcome.hunt].append(team.name)
    if by_hunt and not handed_out:
        yield "Nothing checks that these are the hunts that were handed out. Name their folder with --hunts DIR."
    owners = {hunt.team.casefold(): hunt.label for hunt in handed_out if hunt.team}
    for label, names in by_hunt.items():
        swapped = any(owners.get(name.casefold(), label) != label for name in names)
        if not handed_out or swapped or (len(names) > 1 and label in owners.values()):
            yield f"{', '.join(names)} handed in {label}."
