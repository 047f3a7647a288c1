"""Group 1's traps are in the data for every seed, on the first day and on the graded one.
And a slip in its sources costs no other step."""

from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mediapulse.world import DAYS, LAST_DAY, PRACTICE, clock
from mediapulse.world.group1 import ANSWERS, NEVER, Streaming


def any_world(test):
    sampled = given(seed=st.integers(), day=st.sampled_from([1, LAST_DAY]), scale=st.sampled_from([1, 3]))
    return settings(max_examples=20)(example(seed=PRACTICE, day=1, scale=1)(sampled(test)))


@any_world
def test_labels_are_untidy_in_every_way(seed, day, scale):
    world = Streaming(seed, scale)
    for table, column in [(world.content_catalog(day), "genre"), *((world.exit_surveys(day), q) for q in ANSWERS)]:
        labels = {row[column] for row in table}
        assert {None, "", "   "} <= labels
        typed = [label for label in labels if label and label.strip()]
        assert any(label != label.lstrip() for label in typed)
        assert any(label != label.rstrip() for label in typed)
        assert any(label != label.lower() for label in typed)


@any_world
def test_subscriptions_are_open_in_two_ways(seed, day, scale):
    rows = Streaming(seed, scale).subscriptions(day).rows
    assert {None, NEVER} < {row["ended_at"] for row in rows}
    assert {0, 1999} <= {row["monthly_fee_cents"] for row in rows}
    assert max(Counter(row["user_id"] for row in rows).values()) == 2


@any_world
def test_events_hold_their_traps_and_break_no_rule(seed, day, scale):
    world = Streaming(seed, scale)
    events, titles = world.watch_events(day).rows, world.content_catalog(day).by("content_id")
    keys = {(row["user_id"], row["event_id"]) for row in events}
    assert len(keys) == len(events)
    assert {(1, 23), (12, 3)} <= keys
    assert {row["user_id"] for row in events} < {row["user_id"] for row in world.subscriptions(day)}
    assert {row["content_id"] for row in events} < titles.keys()
    runtimes = [(row["watch_seconds"], titles[row["content_id"]]["runtime_minutes"]) for row in events]
    assert max(seconds - minutes * 60 for seconds, minutes in runtimes if minutes) == 0
    assert any(minutes is None for _, minutes in runtimes)
    assert any(row["total_minutes"] and not row["tv_minutes"] for row in world.minutes_by_device(day))


@settings(max_examples=10)
@example(seed=PRACTICE)
@given(seed=st.integers())
def test_every_day_has_a_fresh_load_that_is_hours_newer_than_its_events(seed):
    world = Streaming(seed)
    for day in DAYS:
        for table in (world.subscriptions(day), world.watch_events(day)):
            loaded = max(row["_loaded_at"] for row in table)
            assert timedelta(0) < clock(day) - loaded < timedelta(hours=6)
        assert loaded - max(row["watched_at"] for row in world.watch_events(day)) > timedelta(hours=6)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("26, period: hour", "26, period: hours", "_streaming__sources.yml:7: write `warn_after"),
        ("{count: 48, period: hour}", "48 hours", "_streaming__sources.yml:8: write `error_after"),
        ("freshness: null", "freshness: false", "`freshness: null`"),
        ("count: 26", "count: many", "_streaming__sources.yml"),
    ],
)
def test_a_threshold_that_dbt_refuses_costs_only_the_steps_on_its_file(old, new, says, grader, solved):
    path = "models/staging/streaming/_streaming__sources.yml"
    solved[path] = solved[path].replace(old.encode(), new.encode())
    steps = grader.course.select(["group1/sources", "group1/freshness", "group1/catalog"])
    sources, freshness, catalog = grader.grade(solved, steps).steps
    assert (sources.status, freshness.status, catalog.status) == ("failed", "blocked", "passed")
    assert says in sources.message
