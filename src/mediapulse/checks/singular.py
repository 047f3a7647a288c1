"""Tests one singular test, whatever the state of the other tests on its models."""

from collections.abc import Callable, Mapping

from mediapulse.checks.data_tests import Change, DataTests
from mediapulse.checks.lesson import paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Stopped
from mediapulse.errors import Failure
from mediapulse.nodes import Node, Outcome


class SingularTest(DataTests):
    """It must read `models` through ref(). `causes` are tests of the number of correct rows that it returns."""

    def __init__(
        self, project: Reader, name: str, models: tuple[str, ...], causes: Mapping[str, Callable[[int], object]]
    ) -> None:
        self.test, self.causes = project.node(name, "test"), causes
        Model(project, self.test).reads_from(*models)
        super().__init__(project, models)

    def _tests_of(self, model: Node) -> list[Node]:
        return [self.test]

    def _all_pass(self, tests: list[Node], when: str) -> None:
        try:
            super()._all_pass(tests, when)
        except Stopped:
            raise
        except Failure as failure:
            returned = self.outcome(self.test).failures
            cause = next((text for text, holds in self.causes.items() if returned and holds(returned)), "")
            raise Failure(paragraphs(str(failure), cause)) from None

    def _why_missed(self, defect: Change, outcomes: list[tuple[Node, Outcome]]) -> str:
        if outcomes[0][1].status != "pass":
            return super()._why_missed(defect, outcomes)
        return f"{self.test.name} returns no row for it. Look at its comparison and units, and at what it filters out."
