"""What a check can ask of a microbatch model."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Self

from mediapulse.checks.incremental import strategy_of
from mediapulse.checks.lesson import Causes, lesson
from mediapulse.checks.model import Model
from mediapulse.engine.diff import Diff, plain
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Sandbox
from mediapulse.errors import Failure
from mediapulse.table import Row
from mediapulse.world.base import Daily


class Microbatch(Model):
    @classmethod
    def switched_on(cls, project: Reader, name: str, settings: Mapping[str, str], switch: str) -> Self:
        """Microbatch ignores the story's clock, so such a model must stay out of a plain `dbt build`."""
        node = project.find(name, "model")
        if not node or project.is_stand_in(node):
            raise project.missing(name, "model")
        flag = f'--vars "{{{switch}: true}}"'
        if node.enabled:
            raise Failure(
                f"{name} is enabled in a plain `dbt build`. Without a window, microbatch runs a batch for every day"
                f" from `begin` to the real today. It must be enabled only with {flag}."
            )
        variant = project.variant(variables={switch: True})
        if (found := variant.find(name, "model")) and not found.enabled:
            raise Failure(f"{name} stays disabled with {flag}, so it can never be built.")
        node = variant.node(name, "model")
        if (strategy := strategy_of(node)) != "microbatch":
            raise Failure(f"{name} uses the {strategy} strategy, and the brief asks for microbatch.")
        for key, wanted in settings.items():
            if str(node.config[key]).strip('"').lower() != wanted:
                raise Failure(f"The {key} of {name} is {node.config[key]}, and the brief asks for {wanted}.")
        return cls(variant, node)

    def begins_by(self, first: date) -> None:
        if (begin := str(self.node.config["begin"])[:10]) > first.isoformat():
            raise Failure(f"{self.name} begins on {begin}, so a full refresh would leave out the days from {first}.")

    def backfills(
        self, expected: Daily, key: Sequence[str], *runs: tuple[int, datetime, datetime], causes: Causes | None = None
    ) -> None:
        """Each run is a day of the story, and a window from a start up to an end. It replaces that window alone."""
        column = self.node.config["event_time"].strip('"').lower()
        sandbox = Sandbox(self.project, self.node)
        held: list[Row] = []
        for day, start, end in runs:
            sandbox.load(day)
            sandbox.run(self.node, window=(start, end))
            held = [row for row in held if not start <= plain(row[column]) < end]
            held += [row for row in expected(day) if start <= plain(row[column]) < end]
            if diff := Diff(expected(day).with_rows(held), sandbox.rows(self.node), key):
                when = f"After a backfill on day {day}, from {start:%Y-%m-%d} up to {end:%Y-%m-%d}, "
                raise Failure(lesson(self.name, diff, sandbox.inputs, causes, when))
