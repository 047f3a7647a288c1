"""The two job boards: every version of every posting, and the JSON in which each board sends one."""

from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from mediapulse.table import Row
from mediapulse.world.base import LAST_DAY, clock, moment

BOARDS = ("bylines", "greenroom")
FIRST_LOAD = -8  # the pipeline had been running for some days before the story starts
ROLES: dict[str, dict[str, tuple[str, ...]]] = {
    "bylines": {
        "Data Journalist": ("sql", "python", "fact-checking", "data visualisation"),
        "Analytics Engineer": ("sql", "dbt", "python", "airflow"),
        "Copy Editor, Weekends": ("editing", "fact-checking", "seo"),
        "Podcast Producer": ("audio editing", "interviewing", "editing"),
        "Audience Analyst": ("sql", "seo", "data visualisation"),
        'Reporter, "Money & Work"': ("interviewing", "fact-checking", "français"),
        "Video Editor": ("video editing", "colour grading", "editing"),
    },
    "greenroom": {
        "Sound Recordist": ("boom operation", "audio editing", "field recording"),
        "Video Editor": ("video editing", "colour grading", "motion graphics"),
        "Podcast Producer": ("audio editing", "interviewing", "field recording"),
        "Subtitler": ("editing", "français", "subtitling"),
        "Graphics Operator, Live": ("motion graphics", "data visualisation", "python"),
    },
}
COMPANIES = (
    "NewsNow", "StreamVault", "PodcastHub", "AdConnect", "Harbour & Vine", "Éditions du Phare", "Kestrel Audio",
    "O'Malley Pictures", "Nordlys Studio", "Third Rail, Ltd", "Paper Lantern", "Blue Heron Films", "Tidewater Post",
)  # fmt: skip
CITIES = {
    "Amsterdam": "NL", "Berlin": "DE", "Lisbon": "PT", "Dublin": "IE", "Kraków": "PL", "Malmö": "SE",
    "Den Haag": "NL", "Saint-Étienne": "FR",
}  # fmt: skip
COUNTRIES = CITIES | {"Tromsø": "NO"}  # no ordinary posting is in Tromsø


def _posting(rng: Random, board: str, posted_at: datetime) -> Row:
    title = rng.choice(list(ROLES[board]))
    skills = ROLES[board][title]
    salary = rng.randrange(32_000, 70_000, 500) if board == "bylines" and rng.random() < 0.8 else None
    return {
        "title": title,
        "company": rng.choices(COMPANIES, [1 / n for n in range(2, len(COMPANIES) + 2)])[0],
        "city": rng.choices([*CITIES, None], [9, 7, 5, 4, 3, 2, 2, 1, 5])[0],
        "salary_min": salary,
        "salary_max": salary and salary + rng.randrange(4_000, 18_000, 500),
        "day_rate_cents": rng.randrange(18_000, 65_000, 250),
        "skills": [
            rng.choice((skill, skill, skill.title(), skill.upper()))
            for skill in rng.sample(skills, rng.randint(1, len(skills)))
        ],
        "is_open": True,
        "posted_at": posted_at,
        "updated_at": posted_at,
        "sent_twice": False,
    }


def _traps(rng: Random) -> dict[str, list[Row]]:
    """Postings that are never edited, so that they bite on every day."""

    def old(board: str, **values: Any) -> Row:
        return _posting(rng, board, moment(rng, clock(FIRST_LOAD - 20), clock(FIRST_LOAD - 1))) | values

    paid = {"salary_min": 41_500, "salary_max": 52_000, "city": "Berlin", "company": "NewsNow"}
    on_both = old("bylines", title="Video Editor", skills=["video editing"], **paid)
    remote = {"city": None, "company": "Kestrel Audio"}
    return {
        "bylines": [
            on_both,
            dict(on_both),  # two vacancies of one kind
            old("bylines", title="Analytics Engineer", skills=["SQL", "dbt", "sql ", " Python", ""], **paid),
            old("bylines", skills=[], sent_twice=True, salary_min=38_000, salary_max=45_500),
            old("bylines", skills=["editing", "health, safety and risk"], salary_min=None, salary_max=None, **remote),
        ],
        "greenroom": [
            on_both | {"salary_min": None, "salary_max": None},  # under the same id, too
            old("greenroom", title="Sound Recordist", skills=["Boom Operation", "boom operation", ""], **remote),
            old("greenroom", skills=[], sent_twice=True, day_rate_cents=32_550, city="Den Haag"),
            old("greenroom", company="Lighthouse Crew", city="Tromsø"),  # a company and a city with no salary
        ],
    }


def _edit(rng: Random, number: int, last: Row) -> Row:
    """The nth change of a day. Every day has every kind."""
    changes: list[Row] = [
        {"title": "Senior " + last["title"].removeprefix("Senior ")},
        {"is_open": False},
        {"salary_min": None, "salary_max": None, "city": None},
        {"city": rng.choice([city for city in CITIES if city != last["city"]])},
        {"is_open": False},
        {"skills": [*last["skills"][1:], "Teamwork"], "day_rate_cents": last["day_rate_cents"] - 1_250},
    ]
    return changes[number % len(changes)]


def postings(rng: Random, scale: int) -> dict[str, list[list[Row]]]:
    """For each board, each posting's versions, oldest first. Both boards number theirs from 1001."""
    result = {}
    for board, traps in _traps(rng).items():
        start = clock(FIRST_LOAD - 20), clock(FIRST_LOAD)
        ordinary = [[_posting(rng, board, moment(rng, *start))] for _ in range(30 * scale)]
        for day in range(FIRST_LOAD + 1, LAST_DAY + 1):
            today = clock(day - 1), clock(day)
            still_open = [versions for versions in ordinary if versions[-1]["is_open"]]
            closed = [versions for versions in ordinary if not versions[-1]["is_open"]]
            edits = [(v, _edit(rng, n, v[-1])) for n, v in enumerate(rng.sample(still_open, 6 * scale))]
            for versions, change in [*edits, *((versions, {"is_open": True}) for versions in closed[:1])]:
                versions.append(versions[-1] | change | {"updated_at": moment(rng, *today)})
            ordinary += [[_posting(rng, board, moment(rng, *today))] for _ in range(rng.randint(6, 8) * scale)]
            # Just after a load, and just before the next: a loader that compares dates loses or repeats these.
            for at in (today[0] + timedelta(seconds=1), today[1] - timedelta(seconds=rng.randint(1, 900))):
                ordinary.append([_posting(rng, board, at)])
        numbered = enumerate([*([trap] for trap in traps), *ordinary], 1001)
        result[board] = [[version | {"posting_id": str(n)} for version in versions] for n, versions in numbered]
    return result


def tags(posting: Row) -> str:
    comma = "," if posting["posting_id"].endswith("7") else ", "  # employers type these themselves
    return comma.join(posting["skills"])


def as_sent(board: str, posting: Row) -> Row:
    if board == "bylines":
        ended = "filled" if int(posting["posting_id"]) % 2 else "closed"
        return {
            "id": int(posting["posting_id"]),
            "title": posting["title"],
            "company": posting["company"],
            "city": posting["city"],
            "salary": posting["salary_min"] and {"min": posting["salary_min"], "max": posting["salary_max"]},
            "skills": posting["skills"],
            "status": "open" if posting["is_open"] else ended,
            "posted_at": posting["posted_at"].isoformat(),
            "updated_at": posting["updated_at"].isoformat(),
        }
    return {
        "ref": posting["posting_id"],
        "role": posting["title"],
        "employer": {"name": posting["company"]},
        "location": f"{posting['city']}, {COUNTRIES[posting['city']]}" if posting["city"] else "Remote",
        "day_rate_cents": posting["day_rate_cents"],
        "tags": tags(posting),
        "active": posting["is_open"],
        "published": int(posting["posted_at"].replace(tzinfo=UTC).timestamp()),
        "updated_at": posting["updated_at"].isoformat(),
    }
