"""A class's results for other programs: JSON, a spreadsheet, and imports for Canvas and Moodle."""

import codecs
import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mediapulse.cohort.teams import Cohort, Person, Team

ASSIGNMENT = "MediaPulse"


def results_json(cohort: Cohort) -> Iterator[bytes]:
    """One line a team, so that no large class is ever in memory as text."""
    yield f'{{"warnings": {json.dumps(cohort.warnings)}, "submissions": ['.encode()
    for n, team in enumerate(cohort.teams):
        yield f"{',' if n else ''}\n{json.dumps(team.to_json())}".encode()
    yield b"\n]}\n"


def grades_csv(cohort: Cohort) -> bytes:
    steps = [step.id for step in cohort.steps]
    rows: list[Sequence[object]] = [["name", "emails", "status", "late", "points", "max_points", *steps, "problem"]]
    for team in cohort.teams:
        points = {s.id: s.status if s.status in ("skipped", "error") else s.points for s in team.result.steps}
        total = (team.result.points, team.result.max_points) if team.status == "graded" else ("", "")
        about = [team.name, "; ".join(team.emails), team.status, "late" if team.late else ""]
        rows.append([*about, *total, *(points.get(step, "") for step in steps), team.outcome.problem.split("\n")[0]])
    return codecs.BOM_UTF8 + _csv(rows)  # without the mark, Excel misreads names


def canvas_csv(cohort: Cohort) -> bytes:
    rows: list[Sequence[object]] = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", ASSIGNMENT]]
    rows.append(["Points Possible", "", "", "", "", _possible(cohort)])
    rows += [[p.name, p.id, p.sis_id, p.login, p.section, score] for p, score in _scores(cohort)]
    return _csv(rows)


def moodle_csv(cohort: Cohort) -> bytes:
    return _csv([["Email address", ASSIGNMENT], *([p.email, score] for p, score in _scores(cohort) if p.email)])


def _possible(cohort: Cohort) -> int:
    return max((team.result.max_points for team in cohort.teams), default=0)


def _scores(cohort: Cohort) -> Iterator[tuple[Person, str]]:
    """A score for each person. It is left empty where the mentor has to decide, and never made a zero."""
    entries = [(person, team) for team in cohort.teams for person in _people(team)]
    teams, possible = Counter(person for person, _ in entries), _possible(cohort)
    for person, team in dict(entries).items():
        sure = team.status == "graded" and not team.result.having("error") and teams[person] == 1
        yield person, f"{round(team.share * possible, 2):g}" if sure else ""


def _people(team: Team) -> Iterator[Person]:
    """Canvas matches on its id, which the name of a file from there holds even if the roster does not."""
    for person in team.people or [Person(team.name)]:
        known = person.id or (team.canvas_id if len(team.people) < 2 else "")
        yield Person(**vars(person) | {"id": known, "name": person.name or team.name})


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([map(as_text, row) for row in rows])
    return text.getvalue().encode(errors="replace")


def as_text(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula. Some also start a new cell at a semicolon."""
    if not isinstance(cell, str):
        return cell
    return ";".join(
        f"'{part}" if part.lstrip(' \t\r\n"').startswith(tuple("=+-@")) else part for part in cell.split(";")
    )
