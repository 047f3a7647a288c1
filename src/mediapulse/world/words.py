"""People and habits that several groups' data share."""

import unicodedata
from datetime import datetime
from random import Random

from mediapulse.world.base import moment

FIRST_NAMES = (
    "Amara", "Björn", "Chloé", "Dmitri", "Elif", "Farid", "Grace", "Hana", "Iñigo", "Jun", "Kwame", "Leila",
    "Mateo", "Noor", "Oisín", "Priya", "Quentin", "Rosa", "Søren", "Tomás", "Uma", "Wei", "Yusuf", "Zoë",
)  # fmt: skip
LAST_NAMES = (
    "Abara", "Brandt", "Castaño", "Dubois", "Eriksen", "Fofana", "Gupta", "Haddad", "Ito", "Jansen", "Kovač",
    "Lindqvist", "Müller", "Nguyễn", "O'Brien", "Petrov", "Quispe", "Rossi", "Silva", "Tanaka", "van Dijk",
)  # fmt: skip


def people(rng: Random, count: int) -> list[str]:
    """Full names, all different until they run out."""
    names = [f"{first} {last}" for first in FIRST_NAMES for last in LAST_NAMES]
    rng.shuffle(names)
    return [names[n % len(names)] for n in range(count)]


def email(name: str, number: int) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return f"{plain.lower().replace(' ', '.').replace(chr(39), '')}{number}@example.com"


def long_tail(rng: Random, most: int) -> int:
    """How many people came: usually a few, now and then a crowd."""
    return min(most, int(rng.paretovariate(1.1) * 2))


def busy_moment(rng: Random, after: datetime, before: datetime) -> datetime:
    """A moment that favours evenings and weekends, as audiences do."""
    tries = [moment(rng, after, before) for _ in range(2)]
    return max(tries, key=lambda at: (at.hour >= 7) + (at.hour >= 18) + (at.weekday() >= 5))
