"""AdConnect's campaigns, and how their budgets change from day to day."""

from datetime import date, timedelta
from random import Random

from mediapulse.table import Row
from mediapulse.world.base import DAYS, LAST_DAY, clock

ADVERTISERS = (
    "Café Lumière", "Northwind Rail", "Brandt & Söhne", "Pixel, Pen & Paper", "O'Hara Outdoors", "Tidewater Bank",
    "Señor Verde", "Kite Mobile", "Fjällbo Furniture", "Halcyon Air",
)  # fmt: skip
THEMES = (
    "Winter clearance", "New year, new you", "Spring preview", 'The "big switch"', "Weekend deals", "Brand awareness",
    "Early bird", "Members first", "Back by demand", "Launch week", "Two for one", "Last call",
)  # fmt: skip
# Each role: its type, that type as somebody typed it, and its first and last day, counted from day 1.
ROLES: dict[str, tuple[str | None, str | None, int, int | None]] = {
    "evergreen": ("display", "Display", -45, None),
    "scripted": ("video", "video ", -22, -13),
    "flat": ("sponsored_content", "Sponsored Content", -9, 12),
    "flagship": ("video", "VIDEO", -12, 20),
    "host": ("podcast_host_read", "Podcast Host Read", -44, -33),
    "letter": ("newsletter", " Newsletter", -30, -21),
    "unknown": ("homepage_takeover", " homepage takeover ", -5, 9),
    "untyped": (None, None, -16, -11),
    "planned": ("sponsored_content", "sponsored_content", 14, 40),
    "newcomer": ("display", "display", 3, 30),
}
ORDINARY = ("flagship", "host", "letter")


def on(offset: int) -> date:
    """The date this many days after day 1."""
    return clock(1).date() + timedelta(days=offset)


def cast(rng: Random, scale: int) -> dict[str, Row]:
    """The campaigns as they stand on day 1, by the role that each plays."""
    roles = ROLES | {f"{role} {n}": ROLES[role] for n in range(1, scale) for role in ORDINARY}
    numbers = rng.sample(range(100, 900 * scale), len(roles))
    themes = rng.sample(THEMES, len(THEMES))
    found: dict[str, Row] = {
        role: {
            "campaign_id": f"C{numbers[n]}",
            "campaign_name": themes[n % len(themes)],
            "advertiser": rng.choice(ADVERTISERS),
            "campaign_type": kind,
            "typed_as": typed,
            "budget_cents": rng.randrange(24, 80) * 50_000,
            "start_date": on(first),
            "end_date": None if last is None else on(last),
        }
        for n, (role, (kind, typed, first, last)) in enumerate(roles.items())
    }
    found["evergreen"]["budget_cents"] = None  # no cap
    found["flagship"]["budget_cents"] = 98_765_429  # too many digits for a 32-bit float
    found["host"]["budget_cents"] += 99
    found["flat"]["budget_cents"] += 1
    found["letter"] |= {name: found["host"][name] for name in ("campaign_name", "advertiser")}  # booked again
    return found


def flight(campaign: Row) -> list[date]:
    """The dates on which it runs, as far as the story goes."""
    last = min(campaign["end_date"] or date.max, clock(LAST_DAY).date())
    return [campaign["start_date"] + timedelta(days=n) for n in range((last - campaign["start_date"]).days + 1)]


def exports(campaigns: dict[str, Row]) -> dict[int, list[Row]]:
    """Each day's export. Edits overwrite the row."""
    flat, flagship = (campaigns[role]["budget_cents"] for role in ("flat", "flagship"))
    edits: dict[int, dict[str, Row]] = {
        2: {
            "flat": {"budget_cents": flat + 250_000},
            "unknown": {"campaign_name": "Front page, all week "},
            "planned": {"start_date": on(15)},
        },
        3: {"evergreen": {"budget_cents": 7_500_000}, "flagship": {"end_date": on(27)}},
        4: {
            "flat": {"budget_cents": flat},
            "flagship": {"budget_cents": flagship - 1},
            "host": {"advertiser": "Kite"},
            "unknown": {"budget_cents": 0},  # paused, which is the opposite of tomorrow's no cap
        },
        5: {
            "unknown": {"budget_cents": None},
            "untyped": {"budget_cents": 0},
            "planned": {"campaign_type": "tv_4k_pre-roll", "typed_as": "TV 4K Pre-Roll"},
        },
    }
    absent = {1: {"newcomer"}, 2: {"newcomer"}, 3: {"planned"}}  # the export drops the planned one for a day
    days = {}
    for day in DAYS:
        campaigns = {role: row | edits.get(day, {}).get(role, {}) for role, row in campaigns.items()}
        listed = [
            row | {"exported_at": clock(day)} for role, row in campaigns.items() if role not in absent.get(day, ())
        ]
        days[day] = sorted(listed, key=lambda row: row["campaign_id"])
    return days
