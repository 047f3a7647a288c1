"""The `project` that a check receives."""

from mediapulse.checks.data_tests import DataTests
from mediapulse.checks.incremental import Incremental
from mediapulse.checks.microbatch import Microbatch
from mediapulse.checks.model import Model
from mediapulse.checks.snapshot import Snapshot
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Given
from mediapulse.world import LAST_DAY


class Project(Reader):
    """Each of these fails the step, saying why, if the project has no such thing."""

    def model(self, name: str) -> Model:
        return Model(self, self.node(name, "model"))

    def incremental(self, name: str) -> Incremental:
        return Incremental(self, self.node(name, "model"))

    def microbatch(self, name: str, event_time: str, batch_size: str, switch: str) -> Microbatch:
        """A model with these settings that is disabled unless the var `switch` is true."""
        return Microbatch.switched_on(self, name, {"event_time": event_time, "batch_size": batch_size}, switch)

    def properties_of(self, name: str) -> Model:
        """A model whose YAML is graded, whatever the state of its SQL."""
        return Model(self, self.whole(self.subject(name)))

    def seed(self, name: str) -> Model:
        return Model(self, self.node(name, "seed"))

    def analysis(self, name: str) -> Model:
        return Model(self, self.node(name, "analysis"))

    def snapshot(self, name: str) -> Snapshot:
        return Snapshot(self, self.node(name, "snapshot"))

    def tests_on(self, *names: str, day: int = LAST_DAY, given: Given | None = None, but: str = "") -> DataTests:
        """Fails the step if one of the tests fails on correct rows. `but` names a test that another step grades."""
        return DataTests(self, names, day, given, but)
