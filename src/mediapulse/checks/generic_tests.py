"""Calls a generic test of the trainee's with the grader's own arguments, on the grader's own values."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mediapulse.checks.lesson import cell, paragraphs
from mediapulse.engine.explain import describe
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Sandbox
from mediapulse.errors import Failure
from mediapulse.nodes import Fault, Node, Outcome

MODEL = "grader_readings"


@dataclass(frozen=True)
class Use:
    """One use of the test on a column of numbers. Each value maps to advice for getting it wrong."""

    arguments: Mapping[str, Any]
    accepts: Mapping[float | None, str]
    rejects: Mapping[float | None, str]
    kind: str = "decimal(38, 3)"  # the column's type

    def __str__(self) -> str:
        return " and ".join(f"{name}: {value}" for name, value in self.arguments.items())


class GenericTest:
    def __init__(self, project: Reader, name: str) -> None:
        self.project, self.name = project, name
        macro = project.find(f"test_{name}", "macro")
        if not macro:
            problems = project.problems(name)
            raise Failure(
                problems[0].message
                if problems
                else f"The project has no generic test called {name} yet. dbt looks for"
                f" {{% test {name}(...) %}} blocks in tests/generic/ and in macros/."
            )
        self.macro = macro

    def is_used_on(self, model: str, *columns: str) -> None:
        tests = self.project.children(self.project.subject(model), "test")
        uses = [test.data["test_metadata"] for test in tests if test.data.get("test_metadata")]
        covered = {str(use["kwargs"].get("column_name")).lower() for use in uses if use["name"] == self.name}
        if missing := [column for column in columns if column not in covered]:
            raise Failure(f"{self.name} works, but no YAML puts it on {model}.{missing[0]} yet.")

    def behaves(self, *uses: Use) -> None:
        """In each use it passes on each value that it must accept, and fails on each other."""
        project = self._with(uses)
        model = project.node(MODEL, "model")
        tests = {test.name: test for test in project.children(model, "test")}
        sandbox = Sandbox(project, model)
        for number, use in enumerate(uses):
            for value, advice in {**use.accepts, **use.rejects}.items():
                # The other column is out of any range, in case the test looks at the wrong one.
                row = f"select 1e9 as other, cast({cell(value)} as {use.kind}) as reading"
                sandbox.execute(f"create or replace table {{{MODEL}}} as {row}")
                status = self._status(sandbox, tests[f"{MODEL}_{number}"], use)
                if (status == "pass") != (value in use.accepts):
                    did = "passes" if status == "pass" else "fails"
                    raise Failure(paragraphs(f"With {use}, {self.name} {did} on the value {cell(value)}.", advice))
                if status == "warn":
                    raise Failure(f"With {use}, {self.name} only warns of the value {cell(value)}, and must fail.")

    def _with(self, uses: Sequence[Use]) -> Reader:
        tests = [{self.name: {"name": f"{MODEL}_{n}", "arguments": use.arguments}} for n, use in enumerate(uses)]
        properties = {"models": [{"name": MODEL, "columns": [{"name": "reading", "data_tests": tests}]}]}
        path = f"{self.project.manifest.models_folder}{MODEL}"
        sql = b"{{ config(materialized='table', schema=none) }} select 1 as reading"
        variant = self.project.variant({f"{path}.sql": sql, f"{path}.yml": json.dumps(properties).encode()})
        for problem in variant.problems(MODEL):
            names = ", ".join(dict.fromkeys(name for use in uses for name in use.arguments))
            said = problem.message.partition(": ")[2]
            raise Failure(f"dbt cannot call {self.name} with model, column_name and any of {names}.\n\n{said}")
        return variant

    def _status(self, sandbox: Sandbox, test: Node, use: Use) -> str:
        outcome: Outcome = sandbox.call("probe", test.id, about=self.macro)
        if outcome.status == "error":
            cause = describe(Fault(outcome.message, self.macro.path), self.project.manifest.files)
            raise Failure(f"With {use}, {self.name} cannot run.\n\n{cause}")
        return outcome.status
