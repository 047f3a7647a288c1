"""What a check can ask of the sources that a trainee declares."""

import re

from mediapulse import database
from mediapulse.checks.lesson import paragraphs
from mediapulse.engine.problems import place, plain_name
from mediapulse.engine.reader import Reader
from mediapulse.errors import Failure
from mediapulse.nodes import Node


def declared(project: Reader, name: str) -> Node:
    """The source `source.table`, one of the world's `sources_to_declare`. It must lead to its raw table."""
    table = project.world.sources_to_declare[name]
    found = project.find(name, "source")
    # dbt tells `Shop` from `shop` in source(), although the database does not.
    if not found or project.is_stand_in(found) or found.name != name:
        raise _undeclared(project, name, table)
    source = project.node(name, "source")
    if not _leads_to(source, table):
        raise Failure(
            paragraphs(
                f"{_call(name)} does not lead to the table {table}.",
                f"  expected  {database.quoted(database.NAME, *table.split('.'))}\n"
                f"  got       {source.data['relation_name']}",
                f"{_why_astray(source, table)} See {place(source.path)}.",
            )
        )
    return source


def _call(name: str) -> str:
    return "source('{}', '{}')".format(*name.split("."))


def _leads_to(source: Node, table: str) -> bool:
    """Judged by the name that dbt writes into SQL, so that every setting which shapes it counts."""
    catalog, schema, name = (f'(?:{part}|"{part}")' for part in map(re.escape, (database.NAME, *table.split("."))))
    return bool(re.fullmatch(rf"(?:{catalog}\.)?{schema}\.{name}", str(source.data["relation_name"]), re.IGNORECASE))


def _why_astray(source: Node, table: str) -> str:
    data, (schema, name) = source.data, table.split(".")
    if "external_location" in repr([data.get("meta"), data.get("source_meta"), source.config]):
        return "An `external_location` reads a file, and not the table that is loaded each day."
    if data["database"].lower() != database.NAME:
        return "A database holds schemas, and a schema holds tables. There is one database here, and it is the default."
    if "." in data["schema"] + data["identifier"]:
        return "dbt quotes each part of a name, so a dot inside one does not separate a schema from a table."
    if data["schema"] == data["source_name"] != schema:
        return "Unless a source is given a `schema`, dbt looks in the schema that has the source's own name."
    if data["schema"].lower() != schema:
        return "The source's `schema` is the one that the raw table is in, whatever schema dbt builds in."
    if data["identifier"] == data["name"] != name:
        return "Unless a table is given an `identifier`, dbt takes its `name` for its name in the warehouse."
    return "A table's `identifier` is its name in the warehouse, letter for letter."


def _undeclared(project: Reader, name: str, table: str) -> Failure:
    if problems := [problem for problem in project.problems(name) if problem.in_yaml]:
        return Failure(problems[0].message)
    headline = f"{_call(name)} is not declared."
    source_name, table_name = name.split(".")
    own = [source for source in project.nodes("source") if source.name not in project.world.sources_to_declare]
    for source in own:
        if _leads_to(source, table) or source.data["name"].lower() in (table_name, table.partition(".")[2]):
            return Failure(
                paragraphs(
                    f"{headline} {place(source.path)} declares {_call(source.name)}.",
                    "The two names in source() are the source's `name` and the table's `name`, letter for letter."
                    " `schema` and `identifier` say where the table really is.",
                )
            )
    read = {source.path for source in project.nodes("source")}
    for path in project.paths():
        if plain_name(path).endswith(".yml") and path not in read:
            text = project.file(path) or b""
            if re.search(rb"(?m)^\W*sources:", text) and table_name.encode() in text:
                advice = "dbt reads sources from YAML files under models/, each table as a `- name:` under `tables:`."
                return Failure(paragraphs(f"{headline} {place(path)} mentions it, to no effect.", advice))
    if siblings := [source for source in own if source.data["source_name"] == source_name]:
        return Failure(f"{headline} {place(siblings[0].path)} declares {_call(siblings[0].name)}: is that a typo?")
    return Failure(
        paragraphs(headline, "dbt knows only the raw tables that a YAML file under models/ lists under `sources:`.")
    )
