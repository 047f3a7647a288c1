"""Group 3: AdConnect."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from mediapulse.table import Row, Table
from mediapulse.world.base import DAYS, LAST_DAY, Slice, clock, model, raw
from mediapulse.world.group3.campaigns import cast, exports
from mediapulse.world.group3.delivery import Ledger
from mediapulse.world.history import history

IMPRESSION = (
    "impression_id varchar, campaign_id varchar, content_id varchar, impression_date date,"
    " impressions_count integer, clicks integer, loaded_at timestamp"
)
REVENUE = (
    "campaign_id varchar, content_id varchar, revenue_date date, impressions_count bigint,"
    " allocated_dollars decimal(18,2), commission_dollars decimal(18,2)"
)
RATES = {
    "display": "0.15",
    "video": "0.2",
    "sponsored_content": "0.3",
    "podcast_host_read": "0.125",
    "newsletter": "0.08",
}
STANDARD_RATE = Decimal("0.1")


def dollars(cents: int | None) -> Decimal | None:
    return None if cents is None else Decimal(cents) / 100


def arrived(figures: Iterable[list[Row]], day: int) -> list[list[Row]]:
    """Each figure's versions so far, oldest first."""
    so_far = ([v for v in versions if v["loaded_at"] <= clock(day)] for versions in figures)
    return [versions for versions in so_far if versions]


def in_whole_cents(amounts: list[Decimal]) -> Iterator[Decimal]:
    """Rounds the running total, so that the rounded amounts add up to the same."""
    exact = paid = Decimal(0)
    for amount in amounts:
        exact += amount
        yield round(exact, 2) - paid
        paid = round(exact, 2)


class Advertising(Slice):
    @cached_property
    def _cast(self) -> dict[str, Row]:
        return cast(self.rng("campaigns"), self.scale)

    @cached_property
    def _exports(self) -> dict[int, list[Row]]:
        return exports(self._cast)

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self.rng("delivery"), self._cast)

    def _as_sent(self, figures: list[list[Row]], day: int) -> list[Row]:
        rows = [version for versions in arrived(figures, day) for version in versions]
        resent = set(map(id, self._ledger.resent))
        rows += [row for row in rows if id(row) in resent]
        self.rng(f"order/{day}").shuffle(rows)
        return rows

    @raw("ads.campaigns")
    def campaigns(self, day: int) -> Table:
        return Table.of(
            "campaign_id varchar, campaign_name varchar, advertiser varchar, campaign_type varchar,"
            " budget_cents integer, start_date date, end_date date, exported_at timestamp",
            (row | {"campaign_type": row["typed_as"]} for row in self._exports[day]),
        )

    @raw("ads.spend")
    def spend(self, day: int) -> Table:
        return Table.of(
            "campaign_id varchar, spend_date date, spend_cents integer, platform_fee_cents integer,"
            " loaded_at timestamp",
            self._as_sent(self._ledger.spend, day),
        )

    @raw("ads.impressions")
    def impressions(self, day: int) -> Table:
        return Table.of(IMPRESSION, self._as_sent(self._ledger.impressions, day))

    @model
    def commission_lookup(self, day: int) -> Table:
        rows = ({"campaign_type": kind, "commission_rate": Decimal(rate)} for kind, rate in RATES.items())
        return Table.of("campaign_type varchar, commission_rate double", rows)

    @model
    def stg_ads__campaigns(self, day: int) -> Table:
        return Table.of(
            "campaign_id varchar, campaign_name varchar, advertiser varchar, campaign_type varchar,"
            " budget_dollars decimal(18,2), start_date date, end_date date, exported_at timestamp",
            (row | {"budget_dollars": dollars(row["budget_cents"])} for row in self._exports[day]),
        )

    @model
    def stg_ads__spend(self, day: int) -> Table:
        rows = []
        for *_, row in arrived(self._ledger.spend, day):
            spend, fee = row["spend_cents"], row["platform_fee_cents"] or 0
            amounts = {"spend_dollars": spend, "fee_dollars": fee, "net_spend_dollars": spend - fee}
            rows.append(row | {name: dollars(cents) for name, cents in amounts.items()})
        return Table.of(
            "campaign_id varchar, spend_date date, spend_dollars decimal(18,2), fee_dollars decimal(18,2),"
            " net_spend_dollars decimal(18,2)",
            rows,
        )

    @model
    def stg_ads__impressions(self, day: int) -> Table:
        rows = [versions[-1] for versions in arrived(self._ledger.impressions, day)]
        rates = (row["clicks"] / row["impressions_count"] if row["impressions_count"] else None for row in rows)
        return Table.of(
            f"{IMPRESSION}, click_through_rate double",
            (row | {"click_through_rate": rate} for row, rate in zip(rows, rates, strict=True)),
        )

    @model
    def fct_ad_impressions(self, day: int) -> Table:
        return self.stg_ads__impressions(day)

    @model
    def ad_delivery_daily(self, day: int) -> Table:
        totals: dict[Any, Row] = {}
        for row in self.stg_ads__impressions(day):
            total = totals.setdefault(
                (row["campaign_id"], row["impression_date"]), row | {"impressions_count": 0, "clicks": 0}
            )
            total["impressions_count"] += row["impressions_count"]
            total["clicks"] += row["clicks"]
        return Table.of(
            "campaign_id varchar, impression_date date, impressions_count bigint, clicks bigint", totals.values()
        )

    @model
    def revenue_by_content(self, day: int) -> Table:
        """One of the many right ways to settle the cents. Checks of the model itself use `exact_revenue`."""
        exact = list(self._shares(day=day))
        settled = zip(exact, in_whole_cents([row["allocated_dollars"] for row in exact]), strict=True)
        rows = (
            r | {"allocated_dollars": a, "commission_dollars": round(r["commission_dollars"], 2)} for r, a in settled
        )
        return Table.of(REVENUE, rows)

    @model
    def snap_campaign_budgets(self, day: int) -> Table:
        return history(self.stg_ads__campaigns, day, key="campaign_id", tracked=["budget_dollars"])

    @cached_property
    def _punctual(self) -> dict[int, Table]:
        final = self.stg_ads__impressions()
        rows = [
            row | {"loaded_at": datetime.combine(row["impression_date"] + timedelta(days=1), time(3, n % 60))}
            for n, row in enumerate(final)
        ]
        return {day: final.with_rows(row for row in rows if row["loaded_at"] <= clock(day)) for day in DAYS}

    def punctual_impressions(self, day: int = LAST_DAY) -> Table:
        """The staging model if each date arrived whole on the next morning, and was never corrected."""
        return self._punctual[day]

    def archived_impressions(self, day: int = LAST_DAY) -> Table:
        """The staging model in an environment that also holds the ad server's very first row."""
        usual = self.stg_ads__impressions(day)
        first = {"impression_id": "I1", "impression_date": date(2005, 1, 1), "loaded_at": datetime(2005, 1, 2, 3)}
        return usual.with_rows([usual.rows[0] | first, *usual])

    def with_impressions(self, rows: Table) -> dict[str, Table]:
        """The source, the staging model and the fact table, if these were all the impressions."""
        source = self.impressions().with_rows(rows)
        return {"ads.impressions": source, "stg_ads__impressions": rows, "fct_ad_impressions": rows}

    def _shares(self, rates: Table | None = None, day: int = LAST_DAY) -> Iterator[Row]:
        """The mart's rows before any rounding. Those of one campaign's day come together."""
        rate_of = {row["campaign_type"]: row["commission_rate"] for row in rates or self.commission_lookup(day)}
        booked = self.stg_ads__campaigns(day).by("campaign_id")
        shown: dict[Any, Counter[str]] = defaultdict(Counter)
        for row in self.stg_ads__impressions(day):
            shown[row["campaign_id"], row["impression_date"]][row["content_id"]] += row["impressions_count"]
        for bill in self.stg_ads__spend(day):
            counts = shown[bill["campaign_id"], bill["spend_date"]]
            kind, total, net = booked[bill["campaign_id"]]["campaign_type"], counts.total(), bill["net_spend_dollars"]
            for content_id, count in counts.items() if total else [(None, 0)]:
                share = net * count / total if total else net
                yield bill | {
                    "content_id": content_id,
                    "revenue_date": bill["spend_date"],
                    "impressions_count": count,
                    "allocated_dollars": share,
                    "commission_dollars": share * rate_of.get(kind, STANDARD_RATE),
                    "campaign_type": kind,
                    "impressions": f"{count:,} of {total:,}",
                }

    def exact_revenue(self, rates: Table | None = None) -> Table:
        """The mart to a hundredth of a cent, for any content of the seed."""
        amounts = ("allocated_dollars", "commission_dollars")
        return Table.of(REVENUE, (row | {a: float(round(row[a], 4)) for a in amounts} for row in self._shares(rates)))

    def revenue_workings(self) -> Table:
        """What each row of the mart is worked out from."""
        return Table.of(
            "campaign_id varchar, content_id varchar, revenue_date date, campaign_type varchar,"
            " net_spend_dollars decimal(18,2), impressions varchar",
            self._shares(),
        )

    def without_idle_days(self) -> dict[str, Table]:
        """The mart's inputs, less the days on which a campaign was billed and showed nothing."""
        idle = {(row["campaign_id"], row["revenue_date"]) for row in self.exact_revenue() if not row["content_id"]}
        spend = {
            name: table.where(lambda row: (row["campaign_id"], row["spend_date"]) not in idle)
            for name, table in (("ads.spend", self.spend()), ("stg_ads__spend", self.stg_ads__spend()))
        }
        return spend | self.with_impressions(self.stg_ads__impressions().where(lambda row: row["impressions_count"]))

    def revised_rates(self) -> Table:
        """The seed after finance has changed one rate, dropped one, waived one and added one."""
        rates = RATES | {"display": "0.175", "video": "0", "homepage_takeover": "0.4"}
        del rates["sponsored_content"]
        rows = ({"campaign_type": kind, "commission_rate": Decimal(rate)} for kind, rate in rates.items())
        return self.commission_lookup().with_rows(rows)
