"""Tests the trainee's unit tests: they must pass on the course's model, and fail on each mutant of it."""

import re
from dataclasses import dataclass

from mediapulse import files
from mediapulse.checks.lesson import count, paragraphs
from mediapulse.engine.explain import describe
from mediapulse.engine.problems import place
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Sandbox
from mediapulse.errors import Failure
from mediapulse.nodes import Fault, Node, Outcome

COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Mutant:
    """One small edit that makes a model wrong."""

    what: str  # completes "No unit test fails when ..."
    old: str
    new: str
    advice: str = ""


class UnitTests:
    """The unit tests of a shipped model. They run on its shipped SQL, whatever the trainee has done to that."""

    def __init__(self, project: Reader, path: str) -> None:
        shipped = files.starter()[path]
        self.name, self.code = path.rpartition("/")[2].removesuffix(".sql"), shipped.decode()
        self.node = project.whole(project.subject(self.name))
        self.tests = project.children(self.node, "unit_test")
        if not self.tests:
            raise Failure(
                f"dbt finds no unit test of {self.name}.\n\n"
                "They go under `unit_tests:`, at the top level of a YAML file in models/, and name their `model:`."
            )
        if project.file(self.node.path) != shipped:
            project = project.variant({self.node.path: shipped})
            self.node = project.node(self.name, "model")
        self.sandbox = Sandbox(project, self.node)
        self.sandbox.load()
        for test in self.tests:
            self._passes(test)

    def _outcome(self, test: Node) -> Outcome:
        outcome: Outcome = self.sandbox.call("test", test.id, about=test)
        return outcome

    def _passes(self, test: Node) -> None:
        outcome = self._outcome(test)
        said = COLOUR.sub("", outcome.message).strip()
        if outcome.status == "error":
            cause = describe(Fault(said, test.path), self.sandbox.project.manifest.files)
            raise Failure(f"The unit test {test.name} cannot run. {cause}")
        if outcome.status != "pass":
            raise Failure(
                paragraphs(
                    f"The unit test {test.name} fails on {self.name} as it was shipped, which is correct.",
                    "\n".join(f"  {line}" for line in said.splitlines()[:14] if line.strip()),
                    f"Work the expected rows out again from the brief's rules. See {place(test.path)}.",
                )
            )

    def catch(self, *mutants: Mutant) -> None:
        """Each mutant, alone, makes some unit test fail."""
        missed = [mutant for mutant in mutants if not self._caught(mutant)]
        if missed:
            first, *others = missed
            raise Failure(
                paragraphs(
                    f"No unit test fails when {first.what}. With {count(len(self.tests), 'unit test')} you catch"
                    f" {len(mutants) - len(missed)} of {len(mutants)} wrong versions of {self.name}.",
                    first.advice,
                    "\n".join(["Also missed:", *(f"  {other.what}" for other in others)]) if others else "",
                )
            )

    def _caught(self, mutant: Mutant) -> bool:
        if self.code.count(mutant.old) != 1:
            raise ValueError(f"{self.name} must hold {mutant.old!r} once")
        self.sandbox.call("rewrite", self.node.id, self.code.replace(mutant.old, mutant.new))
        for number, test in enumerate(self.tests):
            if self._outcome(test).status == "fail":
                # Tests tend to follow the order of the rules, as mutants do, so the next search starts here.
                self.tests = self.tests[number:] + self.tests[:number]
                return True
        return False
