"""What really happened at StreamVault: its titles, its subscriptions, and what people watched."""

from datetime import date, datetime, timedelta
from random import Random

from mediapulse.table import Row
from mediapulse.world import words
from mediapulse.world.base import DAYS, LAST_DAY, clock, moment

GENRES = ("drama", "comedy", "science fiction", "documentary", "thriller", "kids & family", "animation")
OPENERS = ("The Last", "Beyond the", "Return to the", "Letters from the", "Night at the", "Zoë and the", "Hello,")
PLACES = (
    "Lighthouse", "Orchard", "Salt Mine", "Café Lumière", "Glacier", "Night Market", "Observatory", "Fjord",
    '"Grand" Hotel', "Ferryman's House", "Bazaar", "Moon Garden",
)  # fmt: skip
RUNTIMES = {"film": (78, 165), "episode": (21, 58), "short": (4, 19)}
FEES = {"basic": 799, "standard": 1299, "premium": 1999}
DEVICES = {"tv": 9, "mobile": 6, "web": 4, "tablet": 2, "console": 1}  # and how popular each is
OPENING = clock(1) - timedelta(days=21)
# (user_id, event_id) pairs that a careless key takes for one: run together, added, swapped, or packed in 1000s.
LOOK_ALIKES = ((1, 23), (12, 3), (3, 12), (11, 11), (1, 111), (2, 3), (1, 103), (1, 1003))
CONSOLE_ONLY, NEVER_WATCHES = 13, 14  # two users


def midnight(day: int) -> datetime:
    """A day's export holds what happened before this."""
    return clock(day).replace(hour=0)


def loads(rng: Random) -> list[datetime]:
    """When the loader ran: once each morning, and never on the hour."""
    days = range((OPENING - clock(0)).days, LAST_DAY + 2)
    return [midnight(day) + timedelta(hours=6, seconds=rng.randrange(600, 3000)) for day in days]


def titles(rng: Random, scale: int) -> list[Row]:
    """The first is live, two share a name, two have no genre, and nobody watches the last three."""
    names = [f"{opener} {place}" for opener in OPENERS for place in PLACES]
    rng.shuffle(names)
    names[2] = names[1]
    rows = []
    for number, content_id in enumerate(rng.sample(range(1000, 1000 + 90 * scale), 40 * scale)):
        kind = list(RUNTIMES)[number % 3] if number else "live"
        rows.append(
            {
                "content_id": content_id,
                "title": names[number % len(names)],
                "genre": None if number in (3, 4, 5, 6) else GENRES[number % len(GENRES)],
                "content_type": kind,
                "runtime_minutes": rng.randint(*RUNTIMES[kind]) if number else None,
                "released_on": date(2026, 1, 15) - timedelta(days=rng.randrange(4000)),
            }
        )
    return rows


def subscriptions(rng: Random, scale: int) -> list[Row]:
    """Every user has one from before the first event. Some end it, and some of those come back."""
    rows: list[Row] = []

    def subscribe(user: int, start: datetime, end: datetime | None) -> None:
        plan = list(FEES)[len(rows) % 3]
        fee = 0 if len(rows) == 20 else FEES[plan] - rng.choice((0, 0, 0, 150, 299)) * (len(rows) > 5)
        rows.append({"user_id": user, "plan": plan, "monthly_fee_cents": fee, "started_at": start, "ended_at": end})

    for user in range(1, 60 * scale + 1):
        start = moment(rng, OPENING - timedelta(days=700), OPENING - timedelta(days=90))
        if user % 5 == 0:
            end = moment(rng, start, OPENING - timedelta(days=30))
            subscribe(user, start, end)
            start = moment(rng, end, OPENING)
        subscribe(user, start, moment(rng, midnight(0), midnight(LAST_DAY)) if user % 4 == 0 and user > 14 else None)
    for day in DAYS:
        # Each day somebody tries it for a few hours, and somebody stays.
        start = moment(rng, midnight(day - 1), clock(day - 1))
        subscribe(60 * scale + 2 * day - 1, start, moment(rng, clock(day - 1), midnight(day)))
        subscribe(60 * scale + 2 * day, moment(rng, clock(day - 1), midnight(day)), None)
    rows.sort(key=lambda row: row["started_at"])
    return [row | {"subscription_id": 50001 + number} for number, row in enumerate(rows)]


def watch_events(rng: Random, catalog: list[Row], subscribed: list[Row]) -> list[Row]:
    live, *watched = catalog[:-3]
    popularity = [words.long_tail(rng, 25) for _ in watched]
    rows: dict[tuple[int, int], Row] = {}

    def watch(user: int, event_id: int, title: Row, at: datetime | None = None, **fields: object) -> None:
        device = "console" if user == CONSOLE_ONLY else rng.choices(list(DEVICES), list(DEVICES.values()))[0]
        rows[user, event_id] = {
            "user_id": user,
            "event_id": event_id,
            "content_id": title["content_id"],
            "device_type": device,
            "watched_at": at or words.busy_moment(rng, OPENING, midnight(1)),
            "watch_seconds": rng.randrange(20, (title["runtime_minutes"] or 240) * 60),
        } | fields

    for row in subscribed:
        user, end = row["user_id"], min(row["ended_at"] or clock(LAST_DAY), midnight(LAST_DAY))
        if row["started_at"] < OPENING < end and user != NEVER_WATCHES:
            times = sorted(words.busy_moment(rng, OPENING, end) for _ in range(words.long_tail(rng, 18)))
            for event_id, at in enumerate(times, 1):
                watch(user, event_id, rng.choices(watched, popularity)[0], at)
    for pair in LOOK_ALIKES:
        watch(*pair, watched[0])
    # One user's events on every device, on a title that shares its name with another.
    for event_id, device in enumerate(DEVICES, 31):
        watch(4, event_id, watched[1], device_type=device)
    # Seen twice to the very end, and once for no time at all.
    whole = watched[0]["runtime_minutes"] * 60
    for event_id, seconds in ((41, whole), (42, whole), (43, 0)):
        watch(5, event_id, watched[0], watch_seconds=seconds, device_type="tv")
    watch(6, 51, live, watch_seconds=rng.randrange(4 * 3600, 5 * 3600))
    for number, title in enumerate(watched[2:6]):
        watch(7, 61 + number, title)
    for day in DAYS:
        watch(CONSOLE_ONLY, 70 + day, watched[day], moment(rng, clock(day - 1), midnight(day)))
    return sorted(rows.values(), key=lambda row: row["watched_at"])
