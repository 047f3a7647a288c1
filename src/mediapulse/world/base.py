"""The story's calendar, and the frame in which each group describes its data."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import wraps
from random import Random
from typing import Any, ClassVar, Protocol

from mediapulse.table import Table

LAST_DAY = 5
DAYS = range(1, LAST_DAY + 1)


def clock(day: int) -> datetime:
    """When the sources are loaded on a day of the story. Noon, so that one date spans two loads."""
    return datetime(2026, 3, 1, 12) + timedelta(days=day)


def moment(rng: Random, after: datetime, before: datetime) -> datetime:
    """A whole second strictly between two times."""
    return after + timedelta(seconds=rng.randrange(1, int((before - after).total_seconds())))


class Daily(Protocol):
    def __call__(self, day: int = ...) -> Table: ...


class Slice:
    """One group's part of the world: a clean history, and tables derived from it for each day.

    `@raw` methods give what a faulty source system holds on a day. `@model` methods give the right
    rows of a model, seed or snapshot. Define models upstream first: a step is graded on the right rows
    of the models above its own, and never sees those below it.
    """

    # The sources that a step asks the trainee to declare: {"source.table": "schema.table"}. Other steps
    # are graded as if these were declared correctly.
    sources_to_declare: ClassVar[dict[str, str]] = {}
    # {"model": "column"} for a key that the trainee makes up, so that any unique values are right.
    surrogate_keys: ClassVar[dict[str, str]] = {}

    def __init__(self, seed: int | str | None, scale: int = 1, has_rarities: bool = False) -> None:
        self.seed, self.has_rarities = seed, has_rarities
        self.scale = scale  # multiplies the ordinary rows, not the traps
        self.tables: dict[tuple[str, int], Table] = {}

    def rng(self, topic: str) -> Random:
        """A stream of its own for each topic, so that a new table leaves the others as they were."""
        return Random(f"{self.seed}/{type(self).__name__}/{topic}")

    def listed(self, kind: str) -> dict[str, Daily]:
        methods = vars(type(self)).items()
        return {getattr(m, kind): getattr(self, name) for name, m in methods if hasattr(m, kind)}


def _daily(make: Callable[[Any, int], Table], **labels: str) -> Callable[..., Table]:
    @wraps(make)
    def cached(self: Slice, day: int = LAST_DAY) -> Table:
        key = make.__name__, day
        if key not in self.tables:
            self.tables[key] = make(self, day)
        return self.tables[key]

    vars(cached).update(labels)
    return cached


def raw(name: str) -> Callable[[Callable[[Any, int], Table]], Callable[..., Table]]:
    """Mark a method as the whole content of the source table `schema.table` on a day."""
    return lambda make: _daily(make, raw=name)


def model(make: Callable[[Any, int], Table]) -> Callable[..., Table]:
    """Mark a method as the right rows, on a day, of the dbt node that it is named after."""
    return _daily(make, model=make.__name__)
