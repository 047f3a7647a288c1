"""What visitors do in the Careers app."""

from datetime import timedelta
from random import Random

from mediapulse.table import Row
from mediapulse.world.base import LAST_DAY, clock, moment
from mediapulse.world.words import busy_moment

FIRST_LOAD = -7


def app_events(rng: Random, job_ids: list[str], scale: int) -> list[Row]:
    """Numbered as they reach the backend. `loaded_at` is the first run of the pipeline after that."""
    events: list[Row] = []
    weights = [1 / n for n in range(1, len(job_ids) + 1)]
    for day in range(FIRST_LOAD, LAST_DAY + 1):
        now = clock(day)
        new: list[Row] = [
            {
                "job_id": rng.choices(job_ids, weights)[0],
                "event_type": rng.choices(("view", "save", "apply"), (8, 1, 1))[0],
                "user_id": f"U{rng.randrange(30 * scale):04}",
                "occurred_at": busy_moment(rng, clock(day - 1), now),
            }
            for _ in range(30 * scale)
        ]
        new += [event | {"event_type": "view", "user_id": None} for event in new[:5]]
        # A visitor who comes back: once on each side of the noon load, on the same date.
        regular = {"job_id": job_ids[0], "event_type": "view", "user_id": "U0001"}
        for load in (clock(day - 1) + timedelta(hours=6), now):
            new.append(regular | {"occurred_at": moment(rng, load - timedelta(hours=6), load)})
        new.append(regular | {"job_id": job_ids[-1 - day % 5], "event_type": "save", "occurred_at": now})
        # Phones that were offline. The oldest events of all get company too, so that no lookback is enough.
        for earlier in [*events[:1], *rng.sample(events, min(3, len(events)))]:
            new.append(earlier | {"event_type": "view"})
            new.append(earlier | {"event_type": "apply", "user_id": f"U9{day % 100:03}"})
        events += [event | {"loaded_at": now} for event in sorted(new, key=lambda event: event["occurred_at"])]
    return [event | {"event_id": number} for number, event in enumerate(events, 1)]
