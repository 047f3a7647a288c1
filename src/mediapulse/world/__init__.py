"""The generator. Each module or package here that defines a `Slice` is one group's data."""

import pkgutil
from functools import cached_property
from importlib import import_module
from typing import Any

from mediapulse.world.base import DAYS, LAST_DAY, Daily, Slice, clock

__all__ = ["DAYS", "LAST_DAY", "PRACTICE", "World", "clock"]

# Not an integer, so that no --seed grades on the rows that trainees can see.
PRACTICE = None


class World:
    """All the data for one seed. `world.group2` is that group's slice; rows are made on first use."""

    def __init__(self, seed: int | str | None, scale: int = 1, has_rarities: bool = False) -> None:
        self.seed, self.scale = seed, scale
        self.slices: dict[str, Slice] = {}
        for found in pkgutil.iter_modules(__path__):
            module = import_module(f"{__name__}.{found.name}")
            for kind in Slice.__subclasses__():
                if kind.__module__ == module.__name__:
                    self.slices[found.name] = kind(seed, scale, has_rarities)
        parts = self.slices.values()
        self.raw: dict[str, Daily] = {k: v for part in parts for k, v in part.listed("raw").items()}
        self.models: dict[str, Daily] = {k: v for part in parts for k, v in part.listed("model").items()}
        self.sources_to_declare = {k: v for part in parts for k, v in part.sources_to_declare.items()}
        self.surrogate_keys = {k: v for part in parts for k, v in part.surrogate_keys.items()}

    def __getattr__(self, group: str) -> Any:
        try:
            return vars(self)["slices"][group]
        except KeyError:
            raise AttributeError(group) from None

    @cached_property
    def rare(self) -> "World":
        """The same story with correct rows added, of kinds that the practice data lacks."""
        return World(self.seed, self.scale, has_rarities=True)

    def above(self, name: str) -> dict[str, Daily]:
        """The models whose right rows may be handed to `name`: all but itself and its group's later ones."""
        for part in self.slices.values():
            names = list(part.listed("model"))
            if name in names:
                hidden = names[names.index(name) :]
                return {other: rows for other, rows in self.models.items() if other not in hidden}
        return self.models
