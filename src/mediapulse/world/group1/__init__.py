"""Group 1: StreamVault, and its help desk."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from hashlib import md5
from typing import ClassVar

from mediapulse.table import Row, Table
from mediapulse.world.base import LAST_DAY, Slice, clock, model, raw
from mediapulse.world.group1 import streamvault
from mediapulse.world.group1.streamvault import midnight

TITLE = (
    "content_id integer, title varchar, genre varchar, content_type varchar, runtime_minutes integer, released_on date"
)
EVENT = (
    "event_id integer, user_id integer, content_id integer, device_type varchar, watched_at timestamp,"
    " watch_seconds integer"
)
LOADED = "_loaded_at timestamp"
NEVER = "9999-12-31 00:00:00"
ANSWERS = {
    "reason": ("too expensive", "nothing to watch", "moving abroad", "buffering, all the time"),
    "next_service": ("flickbox", "ciné club", "public library"),
    "country": ("côte d'ivoire", "new zealand", "norway", "brazil", "south korea"),
}
BLANK_ANSWERS = {"reason": "unknown", "next_service": "none", "country": "unknown"}


def untidy(label: str | None, number: int) -> str | None:
    """A label as people type it. Any seven numbers in a row give every form."""
    if label is None:
        return (None, "", "   ", None)[number % 4]
    forms = (label, label.title(), f" {label}", label.upper(), f"{label.title()}  ", label, f"  {label.upper()} ")
    return forms[number % len(forms)]


def grouped(rows: Table, column: str) -> dict[int, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def minutes(events: Sequence[Row]) -> float:
    return float(sum(event["watch_seconds"] for event in events) / 60)


def look_alikes() -> list[tuple[int, int]]:
    """(user_id, event_id) pairs with large ids, of which a careless key takes two for one."""
    # Whatever power of 10 or of 2 a key multiplies one part by, one of these meets (2, 3).
    pairs = [(2, 3), *((1, 3 + 10**n) for n in range(2, 10)), *((1, 3 + 2**n) for n in range(8, 31))]
    # With its mirror image, each of these defeats a separator that is made of digits.
    pairs += [(1, int(f"1{digit * n}1")) for digit in "09" for n in range(1, 9)]
    # The largest integers, which differ only in the digit that padding cuts off or a float rounds away.
    pairs += [(1, 2**31 - 1), (1, 2**31 - 2), (2**31 - 1, 2)]
    return pairs + [(second, first) for first, second in pairs]


def engagement(titles: Table, events: Table) -> Table:
    by_title, rows = grouped(events, "content_id"), []
    for title in titles:
        plays = by_title[title["content_id"]]
        rows.append(
            title
            | {"plays": len(plays), "viewers": len({play["user_id"] for play in plays})}
            | {"total_minutes": minutes(plays), "avg_minutes_per_play": minutes(plays) / len(plays) if plays else None}
        )
    columns = "content_id integer, title varchar, genre varchar, plays bigint, viewers bigint"
    return Table.of(f"{columns}, total_minutes double, avg_minutes_per_play double", rows)


def minutes_on(devices: Sequence[str], events: Table) -> Table:
    rows = [
        {"user_id": user, "total_minutes": minutes(plays)}
        | {f"{device}_minutes": minutes([p for p in plays if p["device_type"] == device]) for device in devices}
        for user, plays in sorted(grouped(events, "user_id").items())
    ]
    return Table.of(", ".join(["user_id integer", *(f"{name}_minutes double" for name in (*devices, "total"))]), rows)


def keyed(event: Row) -> Row:
    key = md5(f"{event['user_id']}-{event['event_id']}".encode(), usedforsecurity=False).hexdigest()
    return event | {"watch_event_key": key}


class Streaming(Slice):
    sources_to_declare: ClassVar[dict[str, str]] = {
        "streaming.content_catalog": "streaming.content_catalog",
        "streaming.subscriptions": "streaming.subscriptions",
        "streaming.watch_events": "streaming.playback_log_v2",
    }
    surrogate_keys: ClassVar[dict[str, str]] = {"stg_streaming__watch_events": "watch_event_key"}

    @cached_property
    def _loads(self) -> list[datetime]:
        return streamvault.loads(self.rng("loads"))

    @cached_property
    def _titles(self) -> list[Row]:
        return streamvault.titles(self.rng("titles"), self.scale)

    @cached_property
    def _subscriptions(self) -> list[Row]:
        return streamvault.subscriptions(self.rng("subscriptions"), self.scale)

    @cached_property
    def _events(self) -> list[Row]:
        return streamvault.watch_events(self.rng("events"), self._titles, self._subscriptions)

    @cached_property
    def _surveys(self) -> list[Row]:
        """What those who left answered. Each question is skipped in every way by the first few."""
        rng = self.rng("surveys")
        return [
            {"survey_id": 7001 + number, "subscription_id": row["subscription_id"], "answered_at": row["ended_at"]}
            | {
                question: None if number // 4 == place or (number > 19 and rng.random() < 0.1) else rng.choice(choices)
                for place, (question, choices) in enumerate(ANSWERS.items())
            }
            for number, row in enumerate(self._ended)
        ]

    @cached_property
    def _ended(self) -> list[Row]:
        return sorted((row for row in self._subscriptions if row["ended_at"]), key=lambda row: row["ended_at"])

    def _load_after(self, at: datetime) -> datetime:
        return next(load for load in self._loads if load.date() > at.date())

    def _subscribed(self, day: int) -> list[Row]:
        """The subscriptions as they stood when the day's export was made."""
        known = (row for row in self._subscriptions if row["started_at"] < midnight(day))
        return [
            row if row["ended_at"] and row["ended_at"] < midnight(day) else row | {"ended_at": None} for row in known
        ]

    @raw("streaming.content_catalog")
    def content_catalog(self, day: int) -> Table:
        # Titles of one genre are seven apart, so each genre is spelt in several ways.
        rows = [
            row | {"genre": untidy(row["genre"], number + number // 7), "_loaded_at": self._loads[0]}
            for number, row in enumerate(self._titles)
        ]
        return Table.of(f"{TITLE}, {LOADED}", sorted(rows, key=lambda row: row["content_id"]))

    @raw("streaming.subscriptions")
    def subscriptions(self, day: int) -> Table:
        rows = []
        for row in self._subscribed(day):
            # The old billing system had no NULL, and its subscriptions were moved over as they were.
            no_end = NEVER if row["user_id"] % 3 == 1 and row["started_at"] < streamvault.OPENING else None
            times = {"started_at": str(row["started_at"]), "ended_at": str(row["ended_at"] or "") or no_end}
            rows.append(row | times | {"_loaded_at": self._load_after(row["ended_at"] or row["started_at"])})
        columns = "subscription_id integer, user_id integer, plan varchar, monthly_fee_cents integer"
        return Table.of(f"{columns}, started_at varchar, ended_at varchar, {LOADED}", rows)

    @raw("streaming.playback_log_v2")
    def watch_events(self, day: int) -> Table:
        known = (row for row in self._events if row["watched_at"] < midnight(day))
        return Table.of(f"{EVENT}, {LOADED}", (r | {"_loaded_at": self._load_after(r["watched_at"])} for r in known))

    def reloaded_events(self) -> Table:
        """The events after a full reload: in another order, corrected, some gone, and some new."""
        rng = self.rng("reload")
        kept = self.watch_events(LAST_DAY).rows[10:]
        corrected = [
            row
            | {"content_id": other["content_id"], "device_type": other["device_type"], "_loaded_at": clock(LAST_DAY)}
            | {
                "watch_seconds": row["watch_seconds"] + 1,
                "watched_at": row["watched_at"] - timedelta(days=400, seconds=3661),
            }
            for row, other in zip(kept, reversed(kept), strict=True)
        ]
        new = {pair: rng.choice(corrected) | {"user_id": pair[0], "event_id": pair[1]} for pair in look_alikes()}
        rows = list((new | {(row["user_id"], row["event_id"]): row for row in corrected}).values())
        rng.shuffle(rows)
        return self.watch_events(LAST_DAY).with_rows(rows)

    @raw("helpdesk.exit_surveys")
    def exit_surveys(self, day: int) -> Table:
        rows = [
            row | {question: untidy(row[question], number) for question in ANSWERS}
            for number, row in enumerate(self._surveys)
            if row["answered_at"] < midnight(day)
        ]
        return self.stg_helpdesk__exit_surveys(day).with_rows(rows)

    @raw("helpdesk.refunds")
    def refunds(self, day: int) -> Table:
        rng, rows = self.rng("refunds"), []
        for number, row in enumerate(ended for ended in self._ended if ended["monthly_fee_cents"]):
            charged = row["monthly_fee_cents"]
            used = {0: 0, 1: charged, 2: None}.get(number, charged * rng.randrange(1, 30) // 30)
            amounts = {"charged_cents": charged, "used_cents": used}
            rows.append(row | amounts | {"refund_id": 9001 + number, "requested_at": row["ended_at"]})
        columns = "refund_id integer, subscription_id integer, requested_at timestamp"
        known = (row for row in rows if row["requested_at"] < midnight(day))
        return Table.of(f"{columns}, charged_cents integer, used_cents integer", known)

    @model
    def stg_streaming__content_catalog(self, day: int) -> Table:
        return Table.of(TITLE, (row | {"genre": row["genre"] or "unknown"} for row in self._titles))

    @model
    def stg_streaming__subscriptions(self, day: int) -> Table:
        return Table.of(
            "subscription_id integer, user_id integer, plan varchar, monthly_fee_dollars decimal(12,2),"
            " started_at timestamp, ended_at timestamp, is_open boolean",
            (
                row | {"monthly_fee_dollars": row["monthly_fee_cents"] / 100, "is_open": row["ended_at"] is None}
                for row in self._subscribed(day)
            ),
        )

    @model
    def stg_streaming__watch_events(self, day: int) -> Table:
        rows = map(keyed, self.watch_events(day))
        # A failure shows the first few columns of an input, so those that the marts read come first.
        shown_first = ("user_id", "content_id", "device_type", "watch_seconds", "event_id", "watched_at")
        return Table.of(f"watch_event_key varchar, {EVENT}", rows).select(*shown_first, "watch_event_key")

    def with_rare_events(self) -> Table:
        """The staged events, and some that are correct but seldom seen."""
        events = self.stg_streaming__watch_events(LAST_DAY)
        some, newcomer = events.rows[0], self._subscribed(LAST_DAY)[-1]
        rare = [
            # A second play that only its id tells from the first, and one on a new device with tv in its name.
            some | {"event_id": 9001},
            some | {"event_id": 9002, "device_type": "tv_stick"},
            # The only play of its user and of its title lasts no time at all.
            some
            | {"user_id": newcomer["user_id"], "watched_at": newcomer["started_at"]}
            | {"content_id": self._titles[-1]["content_id"], "watch_seconds": 0},
        ]
        return events.with_rows([*map(keyed, rare), *events])

    @model
    def stg_helpdesk__exit_surveys(self, day: int) -> Table:
        return Table.of(
            "survey_id integer, subscription_id integer, answered_at timestamp, reason varchar,"
            " next_service varchar, country varchar",
            (
                row | {question: row[question] or blank for question, blank in BLANK_ANSWERS.items()}
                for row in self._surveys
                if row["answered_at"] < midnight(day)
            ),
        )

    @model
    def stg_helpdesk__refunds(self, day: int) -> Table:
        def dollars(row: Row) -> Row:
            charged, used = row["charged_cents"], row["used_cents"]
            return {
                "charged_dollars": charged / 100,
                "refund_dollars": None if used is None else (charged - used) / 100,
            }

        return Table.of(
            "refund_id integer, subscription_id integer, requested_at timestamp, charged_dollars decimal(12,2),"
            " refund_dollars decimal(12,2)",
            (row | dollars(row) for row in self.refunds(day)),
        )

    @model
    def title_engagement(self, day: int) -> Table:
        return engagement(self.stg_streaming__content_catalog(day), self.watch_events(day))

    @model
    def minutes_by_device(self, day: int) -> Table:
        return minutes_on(("tv", "mobile", "web"), self.watch_events(day))
