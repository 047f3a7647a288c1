"""How drift is explained, and the promises that group 3's briefs make about its data."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from hypothesis import example, given, settings
from hypothesis import strategies as st

from mediapulse.checks.drift import Drift, Grain
from mediapulse.engine.diff import Diff
from mediapulse.table import Table
from mediapulse.world import DAYS, PRACTICE, World, clock

GRAIN = Grain(("id",), "day")
days = st.lists(st.integers(0, 5), max_size=12)


def events(numbers, first_id=0):
    return [{"id": n, "day": date(2026, 3, 1) + timedelta(days=d), "n": 1} for n, d in enumerate(numbers, first_id)]


def table(rows):
    return Table.of("id integer, day date, n integer", rows)


def drift(expected, got, before):
    return Drift(Diff(table(expected), table(got), GRAIN.key), table(before), GRAIN)


@given(days, days)
def test_each_row_that_a_filter_on_the_newest_day_loses_is_blamed_on_its_own_cause(first, second):
    before, arrivals = events(first), events(second, len(first))
    taken = [row for row, day in zip(arrivals, second, strict=True) if first and day > max(first)]
    found = drift(before + arrivals, before + taken, before)
    causes = (
        "empty" if not first else "late" if day < max(first) else "tied"
        for day in second
        if not first or day <= max(first)
    )
    assert {kind: len(cases) for kind, cases in found.cases.items()} == Counter(causes)


def test_rows_that_were_held_are_told_apart():
    again, beside, deleted, stale, wrong, extra = before = events(range(6))
    newer = {"n": 2}
    expected = [again, beside | newer, deleted, stale | newer, wrong | newer]
    found = drift(expected, [again, again, beside, beside | newer, stale, wrong | {"n": 3}, extra], before)
    ids = {kind: [case[0][1]["id"] for case in cases] for kind, cases in found.cases.items()}
    assert ids == {"again": [0], "beside": [1], "deleted": [2], "stale": [3], "wrong": [4], "extra": [5]}
    assert "1 row stored twice, 1 row stored beside an outdated version" in found.lesson("m", "")


@settings(max_examples=8)
@example(seed=PRACTICE)
@given(seed=st.integers())
def test_impressions_arrive_as_the_brief_says(seed):
    ads = World(seed).group3
    rows = ads.impressions().rows
    lateness = {(row["loaded_at"].date() - row["impression_date"]).days for row in rows}
    assert lateness == set(range(8))
    assert len({(r["impression_id"], r["campaign_id"], r["impression_date"]) for r in rows}) == len(
        ads.stg_ads__impressions()
    )
    for day in DAYS:
        assert len(ads.impressions(day)) == sum(row["loaded_at"] <= clock(day) for row in rows)
    # Two versions never tie on their load time, unless they are copies.
    for source, key in ((rows, ["impression_id"]), (ads.spend().rows, ["campaign_id", "spend_date"])):
        versions = {tuple(row.values()) for row in source}
        assert len(versions) == len({tuple(row[name] for name in (*key, "loaded_at")) for row in source}) < len(source)


@settings(max_examples=8)
@example(seed=PRACTICE, day=1)
@given(seed=st.integers(), day=st.sampled_from(DAYS))
def test_the_right_revenue_reconciles(seed, day):
    ads = World(seed).group3
    paid = defaultdict(int)
    for row in ads.revenue_by_content(day):
        assert row["allocated_dollars"] * 100 % 1 == 0
        paid[row["campaign_id"], row["revenue_date"]] += row["allocated_dollars"]
    assert paid == {
        (row["campaign_id"], row["spend_date"]): row["net_spend_dollars"] for row in ads.stg_ads__spend(day)
    }
    assert min(paid.values()) == 0
    # The brief says that content has a count of 0 only on a day without impressions.
    assert all(row["impressions_count"] for row in ads.revenue_by_content(day) if row["content_id"])
