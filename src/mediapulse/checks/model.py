"""What a check can ask of a model, a seed or an analysis."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mediapulse.checks.lesson import Causes, lesson, paragraphs
from mediapulse.engine.diff import Diff
from mediapulse.engine.problems import place
from mediapulse.engine.reader import Reader, Trace
from mediapulse.engine.sandbox import Given, Sandbox, Stopped, unless_failing
from mediapulse.errors import Failure
from mediapulse.nodes import Node
from mediapulse.table import Table
from mediapulse.world import LAST_DAY

RARE = "With some rare but correct rows, "
PLACEHOLDER = re.compile(
    r"(?i)^\W*(todo|fixme|tbd|tbc|xxx|lorem ipsum|placeholder|fill (me|this) in)\b|\b(TODO|FIXME|TBD)\b"
    r"|^\W*(to do|wip|n/a|coming soon|no description( yet)?|(add|write) (a )?description( here| later)?"
    r"|description (goes )?here|to be (written|done|added|documented|described|filled in)( later| soon)?)\W*$"
)


class Model:
    def __init__(self, project: Reader, node: Node) -> None:
        self.project, self.node, self.name = project, node, node.name

    def upstream(self) -> dict[str, Node]:
        """The sources and course models that it reads, directly or through models of the trainee's own."""
        found: dict[str, Node] = {}
        world, todo, seen = self.project.world, [self.node], set()
        while todo:
            child = todo.pop()
            for parent in self.project.parents(child):
                if parent.kind == "source" or parent.name in world.models:
                    found[parent.name] = parent
                    if parent.kind == "source" and parent.table in world.raw:
                        found[parent.table] = parent
                elif self.project.is_stand_in(parent):
                    raise self.project.broken_reference(child, parent)
                elif parent.id not in seen:
                    seen.add(parent.id)
                    todo.append(parent)
        return found

    def reads_from(self, *names: str) -> None:
        """It reads these through ref(), or through source() for a name such as `news.articles`."""
        upstream = self.upstream()
        for name in names:
            if name not in upstream:
                for node in upstream.values():
                    if node.kind == "source":  # a misspelt one explains more than the missing one
                        self.project.raw_name(self.node, node)
                call = "source('{}', '{}')".format(*name.split(".")) if "." in name else f"ref('{name}')"
                raise Failure(
                    f"{self.name} does not read {name} through {{{{ {call} }}}}.\n\n"
                    "dbt learns the order of its work and the lineage from ref() and source() alone, and they"
                    " point at the right table in each environment. A name typed by hand does neither."
                )

    def built(self, day: int = LAST_DAY, given: Given | None = None) -> tuple[Table, dict[str, Table]]:
        """Its rows after one build in a fresh database, and the inputs that it had."""
        project = self.project
        if day != LAST_DAY or given:
            return self._build(project, day, given)
        key, builds = (self.node.id, project.world, project.own_upstream), project.manifest.builds
        if key not in builds:
            trace = Trace()
            try:
                builds[key] = self._build(replace(project, trace=trace), day, given), trace
            finally:
                project.trace.add(trace)
        built: tuple[Table, dict[str, Table]] = builds[key][0]
        project.trace.add(builds[key][1])
        return built

    def _build(self, project: Reader, day: int, given: Given | None) -> tuple[Table, dict[str, Table]]:
        sandbox = Sandbox(project, self.node)
        sandbox.load(day, given)
        if self.node.kind != "analysis":
            sandbox.run(self.node)
        if self.node.config.get("materialized") == "incremental":  # its second run takes another path
            sandbox.run(self.node)
        return sandbox.rows(self.node), sandbox.inputs

    def rows(self, day: int = LAST_DAY, given: Given | None = None) -> Table:
        return self.built(day, given)[0]

    def has_rows(
        self,
        expected: Table,
        key: str | Sequence[str] = (),
        causes: Causes | None = None,
        *,
        day: int = LAST_DAY,
        given: Given | None = None,
        tolerance: Mapping[str, float] | None = None,
        when: str = "",
        evidence: Given | None = None,
        rare: bool = False,
    ) -> None:
        """It builds exactly these rows. `when` opens the message, as in "With the seed changed, ".

        The example quotes `evidence` in place of the inputs, where no single input row explains a result.
        With `rare`, it is built in `world.rare`.
        """
        model, when = (Model(self.project.rare(), self.node), RARE) if rare else (self, when)
        try:
            got, inputs = model.built(day, given)
        except Stopped:
            raise
        except Failure as failure:
            if (given or rare) and self._is_blameless(failure):
                return
            raise Failure(f"{when}{failure}") from None
        if diff := Diff(expected, got, [key] if isinstance(key, str) else key, tolerance):
            message = lesson(self.name, diff, evidence or inputs, causes, when)
            if self.node.kind == "seed":
                message = paragraphs(Sandbox(self.project).seed_mistake(self.node), message)
            raise Failure(message)

    def _is_blameless(self, failure: Failure) -> bool:
        """Whether it builds on the usual rows, and other ones stop it for a reason that no brief rules out."""
        # Made-up rows lack the columns that the trainee has added upstream.
        lost_column = self.project.own_upstream and "Binder Error" in str(failure)
        return (lost_column or "NOT NULL constraint" in str(failure)) and unless_failing(self.rows) is not None

    def has_integers(self, *columns: str) -> None:
        types = self.rows().columns
        for column in columns:
            if not re.fullmatch(r"u?(tiny|small|big|huge)?int(eger)?|decimal\(\d+, ?0\)", types[column]):
                raise Failure(f"{self.name}.{column} is of type {types[column]}, but should be an integer.")

    def is_documented(self, columns: Sequence[str]) -> None:
        """It and its columns are described. `columns` are those it must have; its own extra ones count too."""
        # If it does not build, the step that owns the SQL reports that.
        rows = None if self.project.is_stand_in(self.node) else unless_failing(self.rows)
        built = list(dict.fromkeys([*columns, *(() if rows is None else rows.columns)]))
        described = {name.lower(): column["description"] for name, column in self.node.data["columns"].items()}
        texts = {self.name: self.node.data["description"]} | {name: described.get(name, "") for name in built}
        where = f" in {place(self.node.yaml_path)}" if self.node.yaml_path else ""
        if blank := [name for name, text in texts.items() if not text.strip()]:
            raise Failure(f"{len(blank)} of {len(texts)} descriptions are missing{where}: {', '.join(blank)}.")
        if stale := [name for name in described if name not in built]:
            raise Failure(
                f"The YAML describes columns that {self.name} does not build: {', '.join(stale)}.\n\n"
                "dbt does not notice, and the docs site would promise them. Remove or rename them."
            )
        seen: dict[str, str] = {}
        for name, text in texts.items():
            words = re.findall(r"[^\W_]+", text.lower())
            if (
                PLACEHOLDER.search(text)
                or not set(words) - {*name.split("_"), "the", "a", "of", "column", "description"}
                or (len(words) < 2 and text.isascii())
            ):
                raise Failure(
                    f"The description of {name} is a placeholder: {text.strip()[:80]!r}.\n\n"
                    "In a few words, tell a reader something that the name does not."
                )
            if (twin := seen.setdefault(" ".join(words), name)) != name:
                raise Failure(
                    f"{twin} and {name} have the same description, so it cannot tell a reader what either is."
                )

    def uses_doc_block(self) -> None:
        if not any(part.get("doc_blocks") for part in (self.node.data, *self.node.data["columns"].values())):
            raise Failure(
                f"No description of {self.name} comes from a doc block.\n\n"
                "Write one between {% docs a_name %} and {% enddocs %} in a .md file under models/,"
                " and use it with description: \"{{ doc('a_name') }}\"."
            )
