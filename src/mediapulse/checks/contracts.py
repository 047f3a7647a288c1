"""Tests a model's contract by breaking the model: each break must stop the build."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mediapulse.checks.lesson import paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine.sandbox import Sandbox, Stopped
from mediapulse.errors import Failure


@dataclass(frozen=True)
class Break:
    """A careless edit to a model, as a query in which `{this}` is what the model selects now."""

    what: str  # completes "still builds when ..."
    sql: str
    advice: str = ""
    in_rows: bool = False  # the columns are as promised, so only a constraint can stop it


def retyped(column: str, kind: str) -> Break:
    return Break(f"{column} becomes a {kind}", f"select * replace (cast({column} as {kind}) as {column}) from {{this}}")


def renamed(column: str, name: str) -> Break:
    return Break(f"{column} is renamed to {name}", f"select * rename ({column} as {name}) from {{this}}")


def removed(column: str) -> Break:
    return Break(f"{column} is removed", f"select * exclude ({column}) from {{this}}")


def one_value(column: str, value: str, advice: str = "") -> Break:
    """One row gets `value`, which is SQL. The column keeps its type, or that alone would stop the build."""
    spoilt = f"if(row_number() over () = 1, cast_to_type({value}, {column}), {column})"
    sql = f"select * replace ({spoilt} as {column}) from {{this}}"
    return Break(f"one row's {column} is {value}", sql, advice, in_rows=True)


def shared_key(column: str, advice: str = "") -> Break:
    """Two rows that differ otherwise get one key."""
    spoilt = f"if({column} = max({column}) over (), min({column}) over (), {column})"
    sql = f"select * replace ({spoilt} as {column}) from {{this}}"
    return Break(f"two rows have the same {column}", sql, advice, in_rows=True)


class Contract:
    """Fails the step unless the model builds, under a contract that is enforced."""

    def __init__(self, model: Model) -> None:
        self.model, self.node = model, model.node
        if not self.node.config["contract"]["enforced"]:
            raise Failure(
                f"{model.name} has no enforced contract.\n\n"
                "Until it has, a data_type or a constraint in its YAML is only documentation, and dbt checks neither."
            )
        self.types = model.rows().columns

    def promises(self, types: Mapping[str, str], only: bool = False) -> None:
        """These columns have exactly these types, as DuckDB spells them. With `only`, there are no others."""
        if only and (others := [column for column in self.types if column not in types]):
            raise Failure(f"{self.model.name} has a column that its readers do not expect: {others[0]}.")
        for column, kind in types.items():
            if column not in self.types:
                raise Failure(f"{self.model.name} lacks the column {column}. It has {', '.join(self.types)}.")
            if self.types[column] != kind:
                raise Failure(
                    f"{self.model.name}.{column} is of type {self.types[column]}, and its readers were promised"
                    f" {kind}.\n\nA contract states what was promised. Make the SQL meet it, not the other way round."
                )

    def stops(self, *breaks: Break) -> None:
        """Each of these, alone, makes the model's own build fail."""
        missed = self._building(breaks)
        if not missed:
            return
        first, *others = missed
        advice = first.advice
        if first.in_rows and (kind := self.node.config["materialized"]) in ("view", "ephemeral"):
            advice = f"It is materialized as `{kind}`. Constraints are checked as rows are stored, and it stores none."
        raise Failure(
            paragraphs(
                f"{self.model.name} still builds when {first.what}."
                f" Its contract stops {len(breaks) - len(missed)} of {len(breaks)} breaking changes.",
                advice,
                "\n".join(["It also builds when:", *(f"  {other.what}" for other in others)]) if others else "",
            )
        )

    def allows(self, *edits: Break) -> None:
        """Each of these keeps every promise, and the model still builds."""
        building = self._building(edits)
        for edit in (edit for edit in edits if edit not in building):
            raise Failure(paragraphs(f"{self.model.name} no longer builds when {edit.what}.", edit.advice))

    def _building(self, edits: Sequence[Break]) -> list[Break]:
        sandbox = Sandbox(self.model.project, self.node)
        sandbox.load()
        building = []
        for edit in edits:
            sandbox.call("rewrite", self.node.id, edit.sql.replace("{this}", f"(\n{self.node.code}\n)"))
            try:
                sandbox.run(self.node, full_refresh=True)
            except Stopped:
                raise
            except Failure:
                continue
            building.append(edit)
        return building
