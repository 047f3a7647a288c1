"""Reads a roster as spreadsheets and platforms save it, and matches its people to submissions."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from mediapulse.cohort.teams import Outcome, Person, Team
from mediapulse.errors import Refusal

# Without case, spaces or punctuation. Where a roster has several, the first here is used.
HEADINGS = {
    "team": ("team", "teamname", "group", "groupname", "groups"),
    "name": ("fullname", "studentname", "student", "name", "trainee", "participant"),
    "first": ("firstname", "givenname", "first"),
    "last": ("lastname", "surname", "familyname", "last"),
    "email": ("email", "emailaddress", "mail", "studentemail"),
    "id": ("canvasuserid", "canvasid", "id"),
    "sis_id": ("sisuserid",),
    "login": ("sisloginid", "loginid", "login", "username", "github"),
    "section": ("section", "sections"),
}
IDENTIFYING = {"team", "name", "last", "email"}
NOT_PEOPLE = {"pointspossible", "studenttest"}  # rows of Canvas's gradebook
MAX_BYTES = 10_000_000


def plain(text: str) -> str:
    """What two spellings of a name share: `Zoë O'Neil` is `zoe-oneil`, and `Team 01` is `team1`."""
    words = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKD", text).casefold())
    return (
        "".join(f"{word.lstrip('0')}." if word.isdigit() else word for word in words).removesuffix(".") or text.strip()
    )


def read(path: Path) -> list[Person]:
    if not path.is_file():
        raise Refusal(f"The roster {path} is not a file.")
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"The roster {path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Refusal(f'The roster {path} is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".')
    try:
        # The delimiter and the header are those under which most headings are known.
        tables = [
            list(csv.reader(io.StringIO(text, newline=None), delimiter=d, skipinitialspace=True)) for d in ",;\t|"
        ]
    except csv.Error as error:
        raise Refusal(f"The roster {path} cannot be read as CSV: {error}.") from None
    headers = [(_columns(row), rows, n) for rows in tables for n, row in enumerate(rows[:30])]
    columns, rows, start = max(headers, key=lambda header: len(header[0]), default=({}, [], 0))
    if not IDENTIFYING & columns.keys():
        raise Refusal(f"The roster {path} needs a row of headings with Team, Name or Email among them.")
    people = []
    for line, row in enumerate(rows[start + 1 :], start + 2):
        cells = {key: " ".join(row[n].split()) if n < len(row) else "" for key, n in columns.items()}
        # A spreadsheet may have turned the id 12 into 12.0.
        cells = {key: re.sub(r"^(\d+)[.,]0$", r"\1", cell) for key, cell in cells.items()}
        first, last = cells.pop("first", ""), cells.pop("last", "")
        cells["name"] = cells.get("name") or ", ".join(filter(None, [last, first]))
        person = Person(**cells)
        if not (person.team or person.name or person.email) or plain(person.name) in NOT_PEOPLE:
            continue
        if _columns(row) == columns or re.fullmatch(r"[-=`_|: ]+", "".join(row)):
            continue  # the headings again, or a ruled line
        if any(cell.strip() for cell in row[len(rows[start]) :]):
            raise Refusal(f"{path}, row {line}: more cells than headings. Put quotes around a name with a comma.")
        if any(
            "\n" in row[n].strip() and "@" in row[n] for key, n in columns.items() if key != "email" and n < len(row)
        ):
            raise Refusal(f"{path}, row {line}: a quote is opened and never closed.")
        if person.email and "@" not in person.email:
            raise Refusal(f"{path}, row {line}: {person.email!r} is not an email address. Mend it or leave it empty.")
        people.append(person)
    if not people:
        raise Refusal(f"The roster {path} has headings, but nobody below them.")
    return list(dict.fromkeys(people))


def _columns(row: list[str]) -> dict[str, int]:
    cells = [plain(cell) for cell in row]
    found = {key: [cells.index(name) for name in names if name in cells] for key, names in HEADINGS.items()}
    return {key: places[0] for key, places in found.items() if places}


def _spellings(person: Person) -> set[str]:
    """What a submission of theirs may be called. Canvas puts the last name first, and Moodle the first."""
    words = person.name.split(",") if "," in person.name else person.name.split()
    turned = ["".join(words[n:] + words[:n]) for n in range(len(words))]
    return {plain(text) for text in (*turned, person.email, person.email.partition("@")[0], person.login)} - {""}


def match(teams: list[Team], people: list[Person]) -> tuple[list[Team], list[str]]:
    """The teams with their people, then those who have not submitted; and what could not be matched."""
    # Somebody without a team is a team of one.
    groups: dict[str | Person, list[Person]] = defaultdict(list)
    for person in people:
        groups[plain(person.team) or person].append(person)
    by_id: dict[str, set[str | Person]] = defaultdict(set)
    by_name: dict[str, set[str | Person]] = defaultdict(set)
    for key, members in groups.items():
        for person in members:
            by_id[person.id].add(key)
            for spelling in _spellings(person):
                by_name[spelling].add(key)
    matched, warnings, claimed = [], [], defaultdict(list)
    for team in teams:
        # Two submissions of one name are told apart by an id in brackets, or by `.zip`.
        names = [plain(team.name), plain(re.sub(r" \(\d+\)$|\.zip$", "", team.name))]
        candidates = [by_id[team.canvas_id]] if team.canvas_id else []
        candidates += [{name} for name in names if name in groups]
        candidates += [by_name[name] for name in names]
        keys = next((found for found in candidates if found), set())
        if len(keys) == 1:
            (key,) = keys
            claimed[key].append(team.name)
            team = replace(team, people=tuple(groups[key]))
        else:
            warnings.append(f"{team.name} matches {'several people' if keys else 'nobody'} in the roster.")
        matched.append(team)
    for key, members in groups.items():
        name = members[0].team or members[0].name or members[0].email
        if key not in claimed:
            matched.append(Team(name, Outcome(problem="Nothing was submitted."), people=tuple(members)))
        elif len(claimed[key]) > 1:
            warnings.append(f"{name} has several submissions ({', '.join(claimed[key])}), so the imports hold none.")
    return matched, warnings
