"""What the campaigns really cost and showed, and when each version of each figure reached the warehouse."""

from datetime import date, datetime, time, timedelta
from random import Random

from mediapulse.table import Row
from mediapulse.world.base import DAYS, clock, moment
from mediapulse.world.group3.campaigns import flight, on

MOST_DAYS_LATE = 7
# The scripted campaign's days: the spend in cents, and the impressions of each piece of content.
SCRIPT: tuple[tuple[int | None, tuple[int, ...]], ...] = (
    (10_000, (4_000,) * 3),  # thirds, which round down
    (20_000, (7_500,) * 3),  # thirds, which round up
    (10_000, (1_200,) * 7),  # three cents to settle, which is too much for one row
    (18_450, ()),  # billed, and nothing was shown
    (9_900, (0, 0)),  # the same, but the ad server sent rows
    (None, (3_100, 800)),  # shown, and never billed
    (0, (2_600, 1_900)),  # free of charge
    (31_007, (19_000, 40, 3)),
    (12_345, (5_000,)),
    (7_001, (900, 900)),  # half a cent each
)
# The same for days after its end date, by their distance from day 1.
OVERRUN: dict[int, tuple[int, tuple[int, ...]]] = {
    -8: (23_456_757, ()),  # a sponsorship paid in one sum, with too many digits for a 32-bit float
    -7: (0, ()),  # nothing billed, and nothing shown
    -6: (40, (9_000, 3)),  # a share of far less than a cent
    -4: (1_500, (0,)),  # a total of 0, on a day that is backfilled
}


class Ledger:
    """`spend` and `impressions` hold the versions of each figure, oldest first. `resent` ones arrive twice."""

    def __init__(self, rng: Random, campaigns: dict[str, Row]) -> None:
        self.rng = rng
        self.spend: list[list[Row]] = []
        self.impressions: list[list[Row]] = []
        self.resent: list[Row] = []
        self._ids: set[str] = set()
        self.content = [f"A{n:04}" for n in rng.sample(range(1, 900), 12)]
        self.content += [f"E{n:04}" for n in rng.sample(range(1, 200), 6)]
        for role, campaign in campaigns.items():
            if role != "scripted":
                self._ordinary(campaign, flat=role == "flat")
        evergreen = campaigns["evergreen"]["campaign_id"]
        self._scripted(campaigns["scripted"], evergreen)
        self._restate(evergreen, campaigns["flagship"]["campaign_id"])
        self._tie(evergreen)
        for day in DAYS:
            self._disturb(evergreen, on(day - 1))
        for offset, (cents, counts) in OVERRUN.items():
            self._play(campaigns["scripted"]["campaign_id"], on(offset), cents, counts)
        self._restate_again(campaigns["host"]["campaign_id"])
        self._oddities(evergreen)

    def at(self, day: date, hour: int, later: int = 0) -> datetime:
        """A moment within an hour, `later` days after a date."""
        start = datetime.combine(day + timedelta(days=later), time(hour))
        return moment(self.rng, start, start + timedelta(hours=1))

    def bill(self, campaign_id: str, day: date, cents: int, fee: int | None) -> None:
        row = {"campaign_id": campaign_id, "spend_date": day, "spend_cents": cents, "platform_fee_cents": fee}
        self.spend.append([row | {"loaded_at": self.at(day, 6, 1)}])

    def show(self, campaign_id: str, day: date, loaded_at: datetime, **fields: object) -> list[Row]:
        while (impression_id := f"I{self.rng.getrandbits(28):07x}") in self._ids:
            pass
        self._ids.add(impression_id)
        shown = int(min(self.rng.paretovariate(1.6), 12) * (3_400 if day.weekday() >= 5 else 2_500))
        row: Row = {
            "impression_id": impression_id,
            "campaign_id": campaign_id,
            "content_id": self.rng.choice(self.content),
            "impression_date": day,
            "impressions_count": shown,
            "loaded_at": loaded_at,
        } | fields
        row.setdefault("clicks", int(row["impressions_count"] * self.rng.uniform(0.002, 0.03)))
        self.impressions.append([row])
        return self.impressions[-1]

    def correct(self, versions: list[Row], loaded_at: datetime, by: float, **fields: object) -> None:
        counts = {name: int(versions[-1][name] * by) for name in ("impressions_count", "clicks")}
        versions.append(versions[-1] | counts | fields | {"loaded_at": loaded_at})

    def _ordinary(self, campaign: Row, flat: bool) -> None:
        rng, campaign_id = self.rng, campaign["campaign_id"]
        placed = rng.sample(self.content, 5)
        for day in flight(campaign):
            cents = 25_000 if flat else rng.randrange(9_000, 60_000 if day.weekday() >= 5 else 42_000)
            self.bill(campaign_id, day, cents, None if flat else cents * rng.randrange(3, 9) // 100)
            for n, content_id in enumerate(rng.sample(placed, rng.randint(2, 3))):
                late = rng.randint(2, MOST_DAYS_LATE) if n and rng.random() < 0.1 else 1
                versions = self.show(campaign_id, day, self.at(day, 3, late), content_id=content_id)
                if rng.random() < 0.05:
                    self.correct(versions, self.at(day, 8, rng.randint(late, MOST_DAYS_LATE)), rng.uniform(0.7, 0.95))

    def _scripted(self, campaign: Row, rival: str) -> None:
        for day, (cents, counts) in zip(flight(campaign), SCRIPT, strict=True):
            self._play(campaign["campaign_id"], day, cents, counts)
            self._twins(rival, day)  # another campaign runs on the same content

    def _play(self, campaign_id: str, day: date, cents: int | None, counts: tuple[int, ...]) -> None:
        if cents is not None:
            self.bill(campaign_id, day, cents, 0)
        for n, (content_id, shown) in enumerate(zip(self.content, counts, strict=False)):
            # Without impressions, one row has no click and the next has one: 0/0 and 1/0.
            fields = {"content_id": content_id, "impressions_count": shown} | ({} if shown else {"clicks": n})
            self.show(campaign_id, day, self.at(day, 3, 1), **fields)

    def _twins(self, campaign_id: str, day: date) -> None:
        """Two slots on one page, whose figures happen to be equal."""
        (first,) = self.show(campaign_id, day, self.at(day, 3, 1), content_id=self.content[0])
        twin = {name: first[name] for name in ("content_id", "impressions_count", "clicks")}
        self.show(campaign_id, day, first["loaded_at"], **twin)

    def _restate(self, campaign_id: str, other_id: str) -> None:
        days = {v[0]["spend_date"]: v for v in self.spend if v[0]["campaign_id"] == campaign_id}
        others = {v[0]["spend_date"]: v for v in self.spend if v[0]["campaign_id"] == other_id}

        def restate(day: date, loaded_at: datetime, change: int, **fields: object) -> None:
            last = days[day][-1]
            days[day].append(last | {"spend_cents": last["spend_cents"] + change, "loaded_at": loaded_at} | fields)

        # Restated on the date of the first statement: enough of them that no tie-break gets all right by luck.
        for day in map(on, range(-45, -21)):
            restate(day, self.at(day, 17, 1), self.rng.choice((-1, 1)) * self.rng.randrange(100, 900))
        restate(on(-20), self.at(on(-20), 9, 3), 1_250)
        restate(on(-20), self.at(on(-20), 9, 4), -1_250)  # and back again
        restate(on(-19), self.at(on(-19), 9, 2), 0, platform_fee_cents=None)  # the fee is waived
        restate(on(-18), self.at(on(-18), 9, 5), 2_075)
        for load in DAYS:
            restate(on(load - 5), self.at(on(load - 1), 9), -self.rng.randrange(500, 4_000))
        self.resent += [days[on(-18)][-1], days[on(-17)][-1]]
        # Two campaigns that cost the same on the same day.
        others[on(-10)][0] |= {name: days[on(-10)][0][name] for name in ("spend_cents", "platform_fee_cents")}

    def _restate_again(self, campaign_id: str) -> None:
        """Statements replaced a second later, again enough to rule out luck, and one replaced after a month."""
        days = [versions for versions in self.spend if versions[0]["campaign_id"] == campaign_id]
        for n, versions in enumerate(days):
            (first,) = versions
            first["loaded_at"] = first["loaded_at"].replace(second=20)
            wait = timedelta(seconds=1) if n else timedelta(days=35)
            cents = first["spend_cents"] + (300 if n % 2 else -300)
            versions.append(first | {"spend_cents": cents, "loaded_at": first["loaded_at"] + wait})

    def _oddities(self, campaign_id: str) -> None:
        day, page = on(-3), self.content[0]  # a day that is backfilled
        self._twins(campaign_id, day)
        self.show(campaign_id, day, self.at(day, 3, 1), impressions_count=3, clicks=4)  # a rate above 1
        struck_out, reclicked = (self.show(campaign_id, day, self.at(day, 3, 1), content_id=page) for _ in range(2))
        self.correct(struck_out, self.at(on(3), 8), 0)
        self.correct(reclicked, self.at(on(3), 8), 1, clicks=1)
        # The last row of one load, and the first of the next.
        for seconds in (0, 1):
            self.show(campaign_id, on(2), clock(4) + timedelta(seconds=seconds))

    def _tie(self, campaign_id: str) -> None:
        """Impressions corrected on the date on which they arrived, again enough to rule out luck."""
        for day in map(on, range(-45, -21)):
            versions = self.show(campaign_id, day, self.at(day, 3, 1))
            self.correct(versions, self.at(day, 15, 1), self.rng.choice((0.8, 1.2)))

    def _disturb(self, campaign_id: str, today: date) -> None:
        """What the load at noon today brings, besides yesterday's rows. It has all since noon yesterday."""

        def ago(days: int) -> date:
            return today - timedelta(days=days)

        # This morning's first figures. The rest of the date follows tomorrow.
        self.resent += self.show(campaign_id, today, self.at(today, 11), clicks=0)
        for days in range(2, MOST_DAYS_LATE + 1):
            self.show(campaign_id, ago(days), self.at(today, 7))
        for days in (1, 3, MOST_DAYS_LATE + 1):
            self.show(campaign_id, ago(days), self.at(ago(1), 16))
        lower, higher, moved = (
            self.show(campaign_id, ago(days), self.at(ago(days), 3, 1), content_id=self.content[1])
            for days in (MOST_DAYS_LATE + 1, 3, 5)
        )
        self.correct(lower, self.at(ago(1), 19), 0.6)
        self.correct(higher, self.at(today, 8), 1.3)
        self.correct(moved, self.at(today, 9), 1, content_id=self.content[2])
        self.resent.append(higher[-1])
