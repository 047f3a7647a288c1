"""What really happened in the newsroom: authors, every saved version of every article, and the views."""

from datetime import datetime, timedelta
from itertools import pairwise
from random import Random
from typing import Any

from mediapulse.table import Row
from mediapulse.world import words
from mediapulse.world.base import DAYS, LAST_DAY, clock, moment

CATEGORIES = ("politics", "world", "business", "technology", "science", "health", "sport", "culture")
UNMAPPED = ("opinion", "weather")
SUBJECTS = (
    "City council", "Rail union", "São Paulo start-up", "Harbour authority", "National orchestra", "Zürich lab",
    "Teachers' panel", "Cycling team", "Energy regulator", "Film festival", "Hospital trust", "Farmers' market",
)  # fmt: skip
EVENTS = (
    "backs late-night trams", "delays its budget, again", 'calls the plan "unworkable"', "names a new chief",
    "bets on heat pumps", "opens its archive", "wins a surprise vote", "cuts fees, keeps jobs",
    "faces an inquiry", "sets a record", "moves to the coast", "tests a four-day week",
)  # fmt: skip
REFERRERS = ("search", "social", "newsletter", "direct")
OPENING = clock(1) - timedelta(days=45)


def authors(rng: Random) -> list[Row]:
    return [
        {
            "author_id": f"W{number:03}",
            "name": name,
            "email": words.email(name, number),
            "joined_at": moment(rng, OPENING - timedelta(days=900), OPENING),
        }
        for number, name in enumerate(words.people(rng, 18), 1)
    ]


class Newsroom:
    """`articles` maps an id to its versions, oldest first. `resent` versions reach the warehouse twice."""

    def __init__(self, rng: Random, staff: list[Row], scale: int) -> None:
        self.rng = rng
        self.writers = [author["author_id"] for author in rng.sample(staff, len(staff) - 3)]
        self.numbers = rng.sample(range(1, 400 * scale), 399 * scale)
        self.articles: dict[str, list[Row]] = {}
        self.resent: list[Row] = []
        self.views: list[Row] = []
        self._ordinary(50 * scale)
        self._traps_that_stay()
        self._edits_between_loads()

    def _write(self, at: datetime | None = None, **fields: Any) -> list[Row]:
        rng = self.rng
        at = at or moment(rng, OPENING, clock(1) - timedelta(days=12))
        first = {
            "article_id": f"A{self.numbers.pop():04}",
            "title": f"{rng.choice(SUBJECTS)} {rng.choice(EVENTS)}",
            "author_id": rng.choice(self.writers),
            "category": rng.choice(CATEGORIES),
            "status": "published",
            "word_count": rng.randrange(300, 2400),
            "published_at": at,
            "updated_at": at,
        } | fields
        return self.articles.setdefault(first["article_id"], [first])

    def _edit(self, versions: list[Row], at: datetime | None = None, **fields: Any) -> Row:
        last = versions[-1]
        at = at or moment(self.rng, last["updated_at"], last["updated_at"] + timedelta(days=3))
        words_now = max(100, last["word_count"] + self.rng.choice((-1, 1)) * self.rng.randrange(5, 90))
        versions.append(last | {"updated_at": at, "word_count": words_now} | fields)
        return versions[-1]

    def _recategorise(self, versions: list[Row], at: datetime) -> None:
        self._edit(versions, at, category=self.rng.choice([c for c in CATEGORIES if c != versions[-1]["category"]]))

    def _view(self, versions: list[Row], at: datetime, user: str | None) -> None:
        article_id, referrer = versions[0]["article_id"], self.rng.choice(REFERRERS)
        self.views.append({"article_id": article_id, "user_id": user, "viewed_at": at, "referrer_source": referrer})

    def _audience(self, versions: list[Row]) -> None:
        rng, start = self.rng, versions[0]["updated_at"]
        for _ in range(words.long_tail(rng, 60)):
            user = None if rng.random() < 0.25 else f"U{rng.randrange(1, 90):04}"
            since = rng.choice((start, max(start, clock(0))))
            self._view(versions, words.busy_moment(rng, since, clock(LAST_DAY)), user)

    def _ordinary(self, count: int) -> None:
        rng = self.rng
        for _ in range(count):
            versions = self._write(moment(rng, OPENING, clock(LAST_DAY) - timedelta(hours=1)))
            for _ in range(rng.choice((0, 0, 1, 2))):
                self._edit(versions)
            self._audience(versions)

    def _traps_that_stay(self) -> None:
        """Finished before day 1 and never edited again, so that they bite on every day."""
        rng = self.rng
        for edits in (0, 0, 1, 2):
            versions = self._write()
            for _ in range(edits):
                self._edit(versions)
            self.resent.append(versions[-1])
            self._audience(versions)
        # Enough pairs that no way of breaking a tie on the date gets them all right by luck.
        for _ in range(24):
            versions = self._write()
            morning = versions[0]["updated_at"].replace(hour=9) + timedelta(days=1)
            self._edit(versions, morning)
            self._edit(versions, moment(rng, morning, morning + timedelta(hours=rng.choice((1, 8)))))
        for category in (*CATEGORIES, *UNMAPPED, None):
            self._audience(self._write(category=category))
        for title in ("Analysis: {}", "Update: {}"):
            versions = self._write()
            self._edit(versions, title=title.format(versions[0]["title"]), author_id=rng.choice(self.writers))
            self._edit(self._write(), status="archived")
            self._write(status="draft", published_at=None)
        draft = self._write(status="draft", published_at=None)
        live = self._edit(draft, status="published")
        live["published_at"] = live["updated_at"]
        # A NULL in the newest version must not be filled in from an older one.
        self._edit(self._write(), status="draft", published_at=None)
        self._edit(self._write(), category=None)
        handed_over = self._write(author_id=self.writers[0])
        self._edit(handed_over, author_id=self.writers[1])
        twin = self._write()[0]
        self._write(twin["updated_at"], **{name: twin[name] for name in ("title", "author_id", "category")})

        early = clock(1) - timedelta(days=2)
        anonymous, loyal, uncategorised = self._write(), self._write(), self._write(category=None)
        for _ in range(3):
            self._view(anonymous, moment(rng, early, clock(1)), None)
            self._view(loyal, early, "U0007")
            self._view(uncategorised, moment(rng, early, clock(1)), "U0011")
        # Read before the version that the first snapshot finds.
        rewritten = self._write()
        self._recategorise(rewritten, early)
        self._view(rewritten, early - timedelta(minutes=5), "U0012")

    def add_rarities(self) -> None:
        """Correct rows that a careless filter or cast would spoil."""
        rng, tick = self.rng, timedelta(milliseconds=200)
        oddities: list[Row] = [
            {"word_count": 0},
            {"word_count": None},
            {"word_count": 30_000},
            {"title": None, "author_id": None, "status": "draft", "published_at": None},
            {"status": "archived"},
            {"published_at": clock(LAST_DAY) + timedelta(days=3) + tick},
        ]
        for fields in oddities:
            versions = self._write()
            self.resent.append(self._edit(versions, **fields))
            self._view(versions, clock(1), "U0015")
        self._write(category="world cup")  # not in the seed, though "world" is
        self._view(self._write(category="obituaries"), clock(1), None)
        self._edit(self._write(author_id=self.writers[0]), clock(2) + tick, author_id=self.writers[1])
        for _ in range(12):  # saved again and again within one second
            versions = self._write()
            for _ in range(4):
                self._edit(versions, versions[-1]["updated_at"] + tick)
            self.resent += versions
        moved, at = self._write(category="sport"), moment(rng, clock(2), clock(3)) + 2 * tick
        self._edit(moved, at, category="health")
        for ticks in (-1, 1, 1):
            self._view(moved, at + ticks * tick, "U0016")
        popular = self._write()
        for number in range(400):
            self._view(popular, moment(rng, clock(0), clock(LAST_DAY)), f"U{number:04}")
        self.views[-1]["referrer_source"] = None

    def _edits_between_loads(self) -> None:
        rng = self.rng
        for before, after in pairwise(map(clock, DAYS)):
            # Edited on both sides of one load: two versions with the same date.
            versions = self._write()
            self._edit(versions, before - timedelta(hours=2))
            self._edit(versions, before + timedelta(hours=3), title=f"Corrected: {versions[0]['title']}")
            self._edit(self._write(), moment(rng, before, after), status="archived")
            self._edit(self._write(), moment(rng, before, after))
            self.resent.append(self._edit(self._write(), moment(rng, before, after)))
            self._write(moment(rng, before, after), status="draft", published_at=None)
        moved_often = self._write()
        for day in DAYS[1:]:
            self._recategorise(moved_often, moment(rng, clock(day - 1), clock(day)))
            self._view(moved_often, clock(day) - timedelta(seconds=1), "U0013")
        # 1, 2 and 4 views at the very moment of a move: no misplaced set of them can cancel out.
        for count, day in ((1, 2), (2, 2), (4, 3)):
            versions, at = self._write(), moment(rng, clock(day - 1) + timedelta(hours=1), clock(day))
            self._recategorise(versions, at)
            self._view(versions, at - timedelta(seconds=1), "U0014")
            for n in range(count):
                self._view(versions, at, f"U{20 + n:04}")
