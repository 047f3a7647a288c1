"""Tries the trainee's selector on pull requests to a small project."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mediapulse.checks.lesson import paragraphs
from mediapulse.engine.explain import describe
from mediapulse.engine.problems import did_you_mean, place
from mediapulse.engine.reader import Reader
from mediapulse.engine.worker import WorkerDied
from mediapulse.errors import Failure
from mediapulse.files import Files
from mediapulse.nodes import Fault

FILE = "selectors.yml"


@dataclass(frozen=True)
class PullRequest:
    """`changed` and `downstream` name the nodes that must be built, and no others may be."""

    what: str  # completes "For a pull request that ..."
    files: Mapping[str, str] = field(default_factory=dict)
    changed: tuple[str, ...] = ()
    downstream: tuple[str, ...] = ()
    advice: str = ""  # for a change that goes unnoticed


class Selector:
    """One entry of selectors.yml, applied to `production` so that no other step's work changes what it finds."""

    def __init__(self, project: Reader, name: str, production: Mapping[str, str]) -> None:
        self.project, self.name = project, name
        self.production = _encoded(production)
        if project.file(FILE) is None:
            raise Failure(f"{place(FILE)} is missing. dbt reads selectors only from there, under exactly that name.")
        self.defaults: dict[str, bool] = project.worker.call("selectors", project.manifest.request)
        if name not in self.defaults:
            raise Failure(f"{place(FILE)} has no selector called {name}.{did_you_mean(name, self.defaults)}")

    def leaves_plain_builds_alone(self) -> None:
        for name in (name for name, is_default in self.defaults.items() if is_default):
            raise Failure(f"{name} is the default selector, so it would narrow every plain `dbt build` as well.")

    def builds_exactly(self, *requests: PullRequest) -> None:
        for request in requests:
            got, wanted = self._selected(request), {*request.changed, *request.downstream}
            if got == wanted:
                continue
            if set(request.changed) - got:
                cause = request.advice or "The selector does not notice this change."
            elif wanted - got:
                cause = "A change can break whatever comes after it, however far down, and tests are how you find out."
            else:
                cause = (
                    "Production has those already. With --defer, a ref() to a model that is not selected reads"
                    " production's table, so nothing unchanged needs building."
                )
            listed = {"leaves out": wanted - got, "also builds": got - wanted}
            raise Failure(
                paragraphs(
                    f"For a pull request that {request.what}, {self.name} selects {len(got)} where it should"
                    f" select {len(wanted)}.",
                    "\n".join(f"  It {label}: {_some(names)}" for label, names in listed.items() if names),
                    cause,
                )
            )

    def _selected(self, request: PullRequest) -> set[str]:
        project, after = self.project, self.production | _encoded(request.files)
        try:
            ids = project.worker.call("select", project.manifest.request, self.name, self.production, after)
        except WorkerDied:
            raise
        except Fault as fault:
            raise Failure(f"dbt cannot use {self.name}. {describe(fault, project.manifest.files)}") from None
        # A unit test's id has its model's name before its own.
        return {node_id.split(".")[3 if node_id.startswith("unit_test.") else 2] for node_id in ids}


def _some(names: set[str], most: int = 8) -> str:
    return ", ".join(sorted(names)[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _encoded(files: Mapping[str, str]) -> Files:
    return {path: text.encode() for path, text in files.items()}
