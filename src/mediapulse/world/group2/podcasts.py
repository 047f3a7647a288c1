"""What really happened at PodcastHub: shows, the episodes on offer each day, and the listens."""

from datetime import timedelta
from random import Random

from mediapulse.table import Row
from mediapulse.world import words
from mediapulse.world.base import DAYS, LAST_DAY, clock, moment

SHOWS = (
    ("The Morning Ledger", "Business"), ("Cold Case Café", "True Crime"), ("Bits, Bytes & Biscuits", "Technology"),
    ("Extra Time", "Sport"), ("Mostly Improvised", "Comedy"), ("Yesterday, Explained", "History"),
    ("Petri Dish", "Science"), ("The Lobby", "Politics"),
)  # fmt: skip
OPENERS = ("Inside", "The trouble with", "Rethinking", "A short history of", "Live:", "Your questions on")
TOPICS = (
    "night trains", "sourdough", "the offside rule", "Malmö's bridges", '"smart" fridges', "luck, skill and dice",
    "small claims", "deep-sea cables", "the four-day week", "lost luggage", "piñatas", "queueing",
)  # fmt: skip
OPENING = clock(1) - timedelta(days=120)


def shows(rng: Random) -> list[Row]:
    hosts = words.people(rng, len(SHOWS))
    return [
        {
            "show_id": f"P{number:02}",
            "show_name": name,
            "host_name": hosts.pop(),
            "category": category,
            "launched_at": moment(rng, OPENING - timedelta(days=2000), OPENING),
        }
        for number, (name, category) in enumerate(rng.sample(SHOWS, len(SHOWS)), 1)
    ]


def episodes_by_day(rng: Random, all_shows: list[Row], scale: int) -> dict[int, list[Row]]:
    numbers = rng.sample(range(1, 200 * scale), 100 * scale)
    slots = [(season, episode) for season in range(1, 13) for episode in range(1, 20 * scale)]
    rng.shuffle(slots)

    def release(day: int, show: Row, slot: tuple[int, int] | None = None) -> Row:
        season, episode = slot or slots.pop()
        return {
            "episode_id": f"E{numbers.pop():04}",
            "show_id": show["show_id"],
            "title": f"{rng.choice(OPENERS)} {rng.choice(TOPICS)}",
            "season_number": season,
            "episode_number": episode,
            "duration_seconds": rng.randrange(600, 4800),
            "published_at": moment(rng, clock(day - 1), clock(day)) if day > 1 else moment(rng, OPENING, clock(0)),
        }

    edited = [release(1, rng.choice(all_shows)) for _ in range(10)]
    retitled, recut, redated, renumbered, moved, undone, gone, gone_late, back, _ = edited
    steady = [release(1, show) for show in all_shows for _ in range(4 * scale)]
    for slot in ((1, 1), (2, 10), (10, 3), (12, 11), (3, 104)):
        steady.append(release(1, rng.choice(all_shows), slot))
    # A repeat: the same show, title and time under another id.
    steady.append(release(1, all_shows[0]) | {k: steady[0][k] for k in ("title", "published_at")})

    def changed(row: Row, **fields: object) -> dict[str, Row | None]:
        return {row["episode_id"]: row | fields}

    other_show = next(show["show_id"] for show in all_shows if show["show_id"] != moved["show_id"])
    changes: dict[int, dict[str, Row | None]] = {
        2: changed(retitled, title=f"{retitled['title']} (extended)")
        | changed(redated, published_at=redated["published_at"] - timedelta(days=1))
        | changed(undone, title=f"Bonus: {undone['title']}")
        | {gone["episode_id"]: None},
        3: changed(recut, duration_seconds=recut["duration_seconds"] - 7)
        | changed(renumbered, season_number=13, episode_number=renumbered["episode_number"] + 1)
        | {back["episode_id"]: None},
        4: changed(undone) | changed(moved, show_id=other_show),
        5: changed(back) | changed(retitled, duration_seconds=5000) | {gone_late["episode_id"]: None},
    }
    state: dict[str, Row | None] = {row["episode_id"]: row for row in edited + steady}
    days = {}
    for day in DAYS:
        if day > 1:
            state |= changes[day] | changed(release(day, rng.choice(all_shows)))
        days[day] = [row for _, row in sorted(state.items()) if row]
    return days


def rare_episodes(day: int, like: Row, show: Row) -> list[Row]:
    """Correct episodes of `show` that a careless pattern or filter would spoil."""
    oddities: list[Row] = [
        {"season_number": 0, "episode_number": 0, "published_at": show["launched_at"] - timedelta(days=7)},
        {"season_number": 101, "episode_number": 120},
        {"season_number": 1, "episode_number": 8, "episode_code": "S01E08"},
        {"duration_seconds": 0},
        {"duration_seconds": None},
        {"duration_seconds": 30_000},
        {"published_at": None},
        {"published_at": clock(LAST_DAY) + timedelta(days=3, milliseconds=200)},
        # The smallest changes that there can be.
        {"title": "Ask us anything" if day < 2 else "Ask Us Anything"},
        {"duration_seconds": 1800 if day < 4 else 1801},
    ]
    usual = like | {"show_id": show["show_id"]}
    return [usual | {"episode_id": f"E9{number:04}"} | fields for number, fields in enumerate(oddities)]


def rare_listens(like: Row) -> list[Row]:
    """Listens that count like any other. The first two differ from `like` only in the id that they will get."""
    lengths: list[Row] = [{"listen_duration_seconds": seconds} for seconds in (0, None, 100_000)]
    oddities: list[Row] = [{}, {}, *lengths, {"user_id": None}, {"platform": None}, {"listened_at": OPENING}]
    return [like | fields for fields in oddities]


def listens(rng: Random, days: dict[int, list[Row]]) -> list[Row]:
    episodes = {row["episode_id"]: row for day in reversed(DAYS) for row in days[day]}
    always = [row for row in days[1] if all(row in rows for rows in days.values())]
    favourite, *unheard = (row["episode_id"] for row in rng.sample(always, 4))
    rows = []
    for episode_id, episode in episodes.items():
        if episode_id in unheard:
            continue
        start = episode["published_at"] - timedelta(seconds=1)
        plays = [
            (f"U{rng.randrange(1, 90):04}", words.busy_moment(rng, start, clock(LAST_DAY) + timedelta(hours=1)))
            for _ in range(words.long_tail(rng, 40))
        ]
        if episode_id == favourite:
            plays += [("U0007", moment(rng, clock(0), clock(1))) for _ in range(3)]
        rows += [
            {
                "episode_id": episode_id,
                "user_id": user,
                "listened_at": at,
                "listen_duration_seconds": rng.randrange(5, episode["duration_seconds"] - 10),
                "platform": rng.choice(("ios", "android", "web", "smart_speaker")),
            }
            for user, at in plays
        ]
    return rows
