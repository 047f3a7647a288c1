"""What a check can ask about versions, groups, access, exposures and schemas. All of it is in the manifest."""

from collections.abc import Mapping, Sequence

from mediapulse.checks.lesson import paragraphs
from mediapulse.checks.model import Model
from mediapulse.engine.reader import Reader
from mediapulse.errors import Failure
from mediapulse.nodes import Node

ACCESS = {
    "private": "only models of its own group may ref() it",
    "protected": "any model of this project may ref() it, and no other project",
    "public": "anybody may ref() it, other projects too",
}


class Versions:
    """Fails the step unless the model is versioned, and a plain ref() leads to `latest`."""

    def __init__(self, project: Reader, name: str, latest: int) -> None:
        self.project, self.name = project, name
        node = project.node(name, "model")
        if node.data["version"] is None:
            raise Failure(
                f"dbt knows no versions of {name}.\n\nA file whose name ends in _v{latest} is just another model"
                f" until the YAML of {name} lists its versions."
            )
        self.model(latest)
        if str(node.data["latest_version"]) != str(latest):
            raise Failure(f"The latest version of {name} is {node.data['latest_version']}, and should be {latest}.")

    def model(self, version: int) -> Model:
        found = self.project.find(f"{self.name}_v{version}", "model")
        if not found or found.data["version"] is None:
            raise Failure(f"The YAML of {self.name} lists no version {version}.")
        return Model(self.project, self.project.node(found.name, "model"))

    def keep_tables(self, tables: Mapping[int, str], custom_schema: str) -> None:
        """Each version can be queried by this name. The schema's real name is another step's business."""
        stale = (
            "A reader outside dbt knows only where a table is and what it is called. If that changes, the old table"
            " stays behind and quietly goes stale."
        )
        for version, table in tables.items():
            node, which = self.model(version).node, f"Version {version} of {self.name}"
            if node.config["materialized"] == "ephemeral":
                raise Failure(f"{which} is ephemeral, so dbt builds nothing for it.\n\n{stale}")
            if (alias := node.data["alias"]).lower() != table:
                raise Failure(
                    f"{which} is built as the table {alias}, and must be {table}.\n\n"
                    f"{stale} A model's `alias` is the name of its table."
                )
            if node.config["schema"] != custom_schema:
                raise Failure(f"{which} has left the custom schema {custom_schema}.\n\n{stale}")

    def pin(self, reader: Model, version: int) -> None:
        """`reader` asks for this version, and for no other."""
        read = {node.data["version"] for node in reader.upstream().values() if node.data["name"] == self.name}
        if {str(other) for other in read} != {str(version)}:
            raise Failure(
                f"{reader.name} must read version {version} of {self.name} through ref(), and no other.\n\n"
                "A ref() that names no version follows the latest, so a release changes what it reads. It takes the"
                " model's name, not a file's, and the version as an argument of its own."
            )


class Governed:
    def __init__(self, project: Reader, name: str) -> None:
        self.project, self.name, self.node = project, name, project.subject(name)
        self.group = self.node.data["group"] or self.node.config["group"]

    def has(self, group: str, email: str, access: str) -> None:
        """It is in a group whose owner has this email, with this access."""
        declared = self.project.find(group, "group")
        if not declared:
            raise self.project.missing(group, "group")
        _owned_by(declared, email, "That is where other teams ask for access.")
        if self.group != group:
            raise Failure(f"{self.name} belongs in the group {group}, and is in {self.group or 'none'}.")
        if (actual := self.node.data["access"]) != access:
            raise Failure(f"{self.name} is {actual}: {ACCESS[actual]}. It should be so that {ACCESS[access]}.")

    def is_outside(self, group: str) -> None:
        if self.group == group:
            raise Failure(
                f"{self.name} is in the group {group}, but belongs to another team.\n\n"
                "Joining the group silences dbt, and leaves the dependency that the group was made to prevent."
            )


class Exposure:
    def __init__(self, project: Reader, name: str) -> None:
        self.project, self.name, self.node = project, name, project.node(name, "exposure")

    def has(self, kind: str, email: str, reads: Sequence[str]) -> None:
        if self.node.data["type"] != kind:
            raise Failure(f"The exposure {self.name} has the type {self.node.data['type']}, and is a {kind}.")
        _owned_by(self.node, email, "That is where a warning of a change goes.")
        parents = self.project.parents(self.node)
        for parent in parents:
            if parent.name not in reads and self.project.is_stand_in(parent):
                raise self.project.broken_reference(self.node, parent)
        if (names := sorted({parent.name for parent in parents})) != sorted(reads):
            raise Failure(
                f"{self.name} depends on {', '.join(names) or 'nothing'}, but reads {' and '.join(reads)}.\n\n"
                "List what it reads itself, and no more. dbt works out what lies behind those."
            )


def _owned_by(node: Node, email: str, why: str) -> None:
    given = node.data["owner"].get("email") or []
    emails = [given] if isinstance(given, str) else given
    if email not in (one.strip().lower() for one in emails):
        has = f"the email {', '.join(emails)}" if emails else "no email"
        raise Failure(f"The owner of the {node.kind} {node.name} has {has}, and should have {email}. {why}")


def lands_in(project: Reader, name: str, schema: str, advice: str, kind: str = "") -> None:
    """For the target that `project` was parsed for, dbt builds a node in this schema."""
    for problem in project.problems("generate_schema_name"):  # set aside, which leaves dbt's own in charge
        raise Failure(problem.message)
    node, target = project.node(name, kind) if kind else project.subject(name), project.manifest.target
    if (actual := node.data["schema"]) != schema:
        custom = f"custom schema: {node.config['schema']}" if node.config["schema"] else "no custom schema"
        headline = f"For the target {target}, {name} ({custom}) lands in {actual!r}, and belongs in {schema!r}."
        raise Failure(paragraphs(headline, advice))
