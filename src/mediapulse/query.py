"""Runs the trainee's own queries on the warehouse. ref() and source() are resolved without starting dbt."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml
from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from mediapulse import database, files, warehouse
from mediapulse.engine.explain import explain
from mediapulse.engine.problems import YAML, did_you_mean
from mediapulse.errors import Refusal
from mediapulse.nodes import Fault
from mediapulse.table import Table
from mediapulse.workspace import Workspace

TABLES = """
    select table_schema || '.' || table_name as "table", if(table_type = 'VIEW', 'view', 'table') as kind,
        string_agg(column_name, ', ' order by ordinal_position) as columns
    from information_schema.tables join information_schema.columns using (table_catalog, table_schema, table_name)
    group by all order by 1
"""


class Resolver:
    def __init__(self, workspace: Workspace, tables: list[str]) -> None:
        self.workspace, self.tables = workspace, tables

    def ref(self, *names: str, v: object = None, version: object = None) -> str:
        """Where dbt last said that it builds the node; failing that, a table of that name."""
        name, wanted, nodes = names[-1], v or version, []
        with suppress(OSError, ValueError):
            nodes = json.loads((self.workspace.project / "target" / "manifest.json").read_bytes())["nodes"].values()
        places = [
            f"{node['schema']}.{node['alias']}"
            for node in nodes
            if node["name"] == name and str(node.get("version")) == str(wanted or node.get("latest_version"))
        ]
        for table in [*places, *(t for t in self.tables if t.startswith("main") and t.endswith(f".{name}"))]:
            if table in self.tables:
                return database.quoted(*table.split(".", 1))
        stems = {path.rpartition("/")[2].partition(".")[0] for path, _ in files.walk(self.workspace.project)}
        if name in stems or places:
            raise Refusal(f"{name} is not in your warehouse yet. In {files.PROJECT}/, run `dbt build -s +{name}`.")
        raise Refusal(f"Your project has no model, seed or snapshot called {name}.{did_you_mean(name, stems)}")

    def source(self, source: str, table: str) -> str:
        declared: dict[str, Any] = {}
        for path, content in files.read(self.workspace.project).items():
            if path.endswith(YAML) and b"sources:" in content:
                with suppress(yaml.YAMLError, KeyError, TypeError):  # `check` explains a broken file
                    for entry in yaml.safe_load(content)["sources"]:
                        for t in entry["tables"]:
                            where = entry.get("schema", entry["name"]), t.get("identifier", t["name"])
                            declared[f"{entry['name']}.{t['name']}"] = where
        name = f"{source}.{table}"
        if name not in declared:
            raise Refusal(f"Your project declares no source {name}.{did_you_mean(name, declared)}")
        return database.quoted(*(str(part).strip('"') for part in declared[name]))


def run(workspace: Workspace, sql: str | None, most: int) -> Table:
    """Up to `most` rows of a query, or the list of tables. The warehouse is opened read-only."""
    path = workspace.data / warehouse.FILE
    if not path.exists():
        warehouse.ensure(workspace.data)
    with database.warehouse(path, read_only=True) as connection:
        tables = database.fetch(connection, TABLES, 10_000)
        if not sql:
            return tables
        resolver = Resolver(workspace, [row["table"] for row in tables])
        try:
            template = SandboxedEnvironment(undefined=StrictUndefined).from_string(sql)
            return database.fetch(connection, template.render(ref=resolver.ref, source=resolver.source), most)
        except (TemplateError, TypeError) as error:
            raise Refusal(
                f"{error}. Between {{{{ and }}}} this command knows ref('name') and source('source', 'table').\n"
                'For macros, use `dbt show --inline "..."`.'
            ) from None
        except database.Error as error:
            if "read-only" in str(error):
                raise Refusal("This command only reads. Models and `mediapulse data` change the warehouse.") from None
            plain = re.search("Table with name", str(error))
            raise Refusal(
                str(error) if plain else explain(Fault(str(error), "q.sql"), {"q.sql": sql.encode()})[0]
            ) from None
