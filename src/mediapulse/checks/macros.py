"""What a check can ask of a macro: that its SQL is right for the grader's arguments, and that a model uses it."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from mediapulse.checks.lesson import grid, paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine.diff import Diff, kind, same
from mediapulse.engine.problems import nearest
from mediapulse.engine.reader import Reader
from mediapulse.engine.sandbox import Sandbox, Stopped, unless_failing
from mediapulse.errors import Failure
from mediapulse.table import Table

Case = tuple[Any, ...]  # a value for each column, then the expected result


class Macro:
    """Fails the step, saying why, if the project has no macro of that name."""

    def __init__(self, project: Reader, name: str) -> None:
        self.project, self.name = project, name
        if not project.find(name, "macro") and (near := nearest(name, (m.name for m in project.nodes("macro")), 0.85)):
            raise Failure(f"The project has no macro called {name}. There is one called {near}: is that a typo?")
        self.node = project.node(name, "macro")

    @cached_property
    def _sandbox(self) -> Sandbox:
        return Sandbox(self.project)

    def gives(self, call: str, columns: str, cases: Sequence[Case], cause: str = "") -> None:
        """`call` is an expression as in a model, `{{ half('a - b') }}`, over `columns` such as "a int, b int".

        Calls share one sandbox, so make them all before building a model.
        """
        types = Table.of(columns, []).columns
        values = ", ".join(f"({', '.join(map(_literal, case[:-1], types.values()))})" for case in cases)
        compiled = ""
        try:
            # The words after the call share its line, as they would in a model.
            sql = self._sandbox.call("render", f"{call} as result")
            compiled = f"  {call} compiles to:\n" + _indented(sql.removesuffix(" as result"))
            got = self._sandbox.query(f"select {sql}\nfrom (values {values}) as cases({', '.join(types)})")
        except Stopped:
            raise
        except Failure as failure:
            advice = "A macro is pasted into a select list, so it must be one expression: no `as name`, comma or `;`."
            syntax = compiled and "syntax error" in str(failure)
            raise Failure(
                paragraphs(f"{call} does not run.", compiled, str(failure), advice if syntax else cause)
            ) from None
        if list(got.columns) != ["result"] or len(got) != len(cases):
            advice = "It must be one expression, with one value for each row. Look for a stray comma or comment."
            raise Failure(paragraphs(f"{call} does not make a single column.", compiled, advice))
        wrong = [
            dict(zip((*types, "expected", "got"), (*case, row["result"]), strict=True))
            for case, row in zip(cases, got, strict=True)
            if not same(case[-1], row["result"])
        ]
        if wrong:
            headline = f"{call} is wrong for {len(wrong)} of {len(cases)} test values."
            want, have = wrong[0]["expected"], wrong[0]["got"]
            if None not in (want, have) and kind(want) != kind(have):
                headline = f"{call} gives {kind(have)}, but should give {kind(want)}."
            raise Failure(paragraphs(headline, grid(list(wrong[0]), [("", row) for row in wrong]), compiled, cause))

    def caller(self, name: str) -> Model:
        """A model that should call the macro. If it does not run, the failure says how a call is written."""
        model = Model(self.project, self.project.node(name, "model"))
        try:
            model.rows()
        except Stopped:
            raise
        except Failure as failure:
            advice = (
                f"A call goes between {{{{ and }}}}, with each piece of SQL or text in one pair of quotes:"
                f" {{{{ {self.name}('a_column') }}}}. Without them, Jinja looks for a variable and pastes nothing."
                f" `dbt compile -s {name}` shows the SQL that was written."
            )
            raise Failure(paragraphs(str(failure), advice if self.name in model.node.code else "")) from None
        return model

    def computes(self, model: Model, key: str, columns: Sequence[str], marker: str) -> None:
        """With the macro changed to return `marker`, which is SQL, each column follows, and nothing else shapes it."""
        before = model.rows().select(key, *columns)
        opening = rf"{{%[-+]?\s*macro\s+{self.name}\s*\(.*?%}}".encode()
        early_return = f"{{{{ return({marker!r}) }}}}".encode()
        source = self.project.file(self.node.path) or b""
        edited = re.sub(opening, lambda found: found[0] + early_return, source, flags=re.DOTALL)
        variant = self.project.variant({self.node.path: edited})
        changed = Model(variant, variant.node(model.name, "model"))
        if (after := unless_failing(changed.rows)) is None:
            return  # it ran before and only the macro has changed, so it uses it: say, in a cast to an ENUM
        diff = Diff(before, after, [key])
        if unmoved := [name for name in columns if name not in diff.columns]:
            raise Failure(
                f"{model.name} does not get {', '.join(unmoved)} from {self.name}.\n\n"
                f"The grader changed the macro to return {marker}, and the values stayed as they were. A rule that"
                " lives in a macro is changed in one place, but only for the columns that call it."
            )
        if mixed := [name for name in columns if len({row[name] for row in after} - {None}) > 1]:
            raise Failure(
                f"{model.name} gets only a part of {', '.join(mixed)} from {self.name}.\n\n"
                f"The grader changed the macro to return {marker}, and the values still differ from row to row. So"
                " some of the rule is written out in the model, where a change to the macro will not reach it."
            )


def _literal(value: Any, sql_type: str) -> str:
    text = "null" if value is None else "'" + str(value).replace("'", "''") + "'"
    return f"cast({text} as {sql_type})"


def _indented(sql: str, most: int = 12) -> str:
    lines = [line.strip()[:200] for line in sql.splitlines() if line.strip()] or ["(nothing)"]
    return "\n".join(f"    {line}" for line in lines[:most])
