"""Parses a project with dbt's own loader, starting from the most similar earlier parse."""

import os
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache
from itertools import count
from pathlib import Path
from traceback import walk_tb
from typing import Any, ClassVar

from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS
from dbt.adapters.factory import get_adapter, register_adapter, reset_adapters
from dbt.cli.flags import Flags
from dbt.cli.types import Command
from dbt.compilation import Linker
from dbt.config.runtime import RuntimeConfig
from dbt.context.providers import generate_runtime_macro_context
from dbt.contracts.graph.manifest import Manifest
from dbt.exceptions import AmbiguousAliasError
from dbt.flags import set_flags
from dbt.mp_context import get_mp_context
from dbt.parser.base import RelationUpdate
from dbt.parser.manifest import ManifestLoader, _check_resource_uniqueness
from dbt_common.events.event_manager_client import get_event_manager

from mediapulse import database
from mediapulse.dbt_bridge import guards
from mediapulse.files import Files, digest
from mediapulse.nodes import Fault, Node

PROFILE = """
mediapulse:
  outputs:
    dev: &dev {{type: duckdb, path: {name}.duckdb, schema: main, threads: 1}}
    prod_preview: {{<<: *dev, schema: ci}}  # not in the trainee's profile: any future target, named to look like prod
    prod: {{<<: *dev, schema: prod}}
"""
KEPT_PARSES = 12
DEFINED = re.compile(rb"{%-?\s*(?:macro|test|materialization|snapshot|docs)\s+(\w+)")
BUILT_IN = ("dbt", "dbt_duckdb")
SAVED_PARTS = [f.name for f in fields(Manifest) if not f.name.startswith("_") and f.name != "flat_graph"]
BASE_FLAGS = list(DEFAULT_BASE_BEHAVIOR_FLAGS)
# These differ between two parses of the same files.
VOLATILE = ("created_at", "root_path", "primary_key", "unrendered_database", "unrendered_schema")


@dataclass
class Parsed:
    files: Files
    config: Any  # RuntimeConfig
    manifest: Any  # Manifest
    nodes: list[Node]  # taken at once, since a bench edits the manifest while it is open


@dataclass(frozen=True)
class State:
    """What a partial parse starts from."""

    manifest: bytes
    names: set[str]


class Loader(ManifestLoader):
    """Keeps the saved manifest in memory, and says which file it is at."""

    built_in_macros: ClassVar[dict[str, Any]] = {}

    def __init__(self, config: Any, saved: State | None, at: Callable[[str], None]) -> None:
        self.saved, self.at = saved, at
        super().__init__(config, config.load_dependencies(), get_adapter(config).connections.set_query_header)
        # dbt's own macros are half the cost of a parse, and never change. So their files are read once.
        if self.built_in_macros:
            self.all_projects = {name: project for name, project in self.all_projects.items() if name not in BUILT_IN}

    def read_manifest_for_partial_parse(self) -> Manifest | None:
        if not self.saved:
            return None
        manifest = Manifest(**pickle.loads(self.saved.manifest))
        manifest.macros.update(self.built_in_macros)
        return manifest

    def write_manifest_for_partial_parse(self) -> None:
        pass

    def load_and_parse_macros(self, project_parser_files: Any) -> None:
        self.manifest.macros.update(self.built_in_macros)
        announced = {name: self._announced(ids) for name, ids in project_parser_files.items()}
        super().load_and_parse_macros(announced)  # type: ignore[no-untyped-call]
        self.built_in_macros.update({k: m for k, m in self.manifest.macros.items() if m.package_name in BUILT_IN})
        self.at("")

    def _announced(self, parser_files: dict[str, list[str]]) -> dict[str, list[str]]:
        return {parser: Announced(file_ids, self.at) for parser, file_ids in parser_files.items()}

    def parse_project(self, project: Any, parser_files: Any, parser_types: Any) -> None:
        super().parse_project(project, self._announced(parser_files), parser_types)
        self.at("")


class Announced(list[str]):
    def __init__(self, file_ids: list[str], at: Callable[[str], None]) -> None:
        super().__init__(file_ids)
        self.at = at

    def __iter__(self) -> Any:
        for file_id in super().__iter__():
            package, _, path = file_id.partition("://")
            if package not in BUILT_IN:
                self.at(path.replace("\\", "/"))
            yield file_id


class Parser:
    def __init__(self, scratch: Path, announce: Callable[[str], None]) -> None:
        self.root = scratch / "project"
        self.root.mkdir(exist_ok=True)
        self.profiles = scratch
        (scratch / "profiles.yml").write_text(PROFILE.format(name=database.NAME))
        self.announce, self.at = announce, ""
        self.on_disk: Files = {}
        self.ticks = count(1_000_000_000)
        self.configs: dict[str, Any] = {}
        self.saved: dict[str, State] = {}  # the last good manifest of each layout

    def parse(self, files: Files, target: str, variables: dict[str, Any]) -> Parsed:
        self._write(files)
        settings = digest([(path, text) for path, text in files.items() if _is_setting(path)], target, variables)
        config = self._configure(settings, target, variables)
        # dbt's partial parse goes wrong when things come and go. It does not revisit a file that called a macro, or
        # described a model, before that existed. So it is trusted only while the files and the names stay the same.
        key = digest(settings, [(path, DEFINED.findall(text)) for path, text in sorted(files.items())])
        saved = self.saved.pop(key, None)
        try:
            try:
                manifest = self._load(config, saved)
            except Fault as fault:
                # An error in a template is certain. Any other may come from the saved state.
                if not saved or (self.at == fault.path and fault.path.endswith(".sql") and "line " in fault.message):
                    raise
                manifest, saved = self._load(config, None), None
            if saved and saved.names != _names(manifest):
                manifest = self._load(config, None)
            saved = _state(manifest) or saved
        finally:
            if saved:
                self.saved[key] = saved
            _trim(self.saved)
        manifest.build_flat_graph()
        return Parsed(files, config, manifest, summary(manifest))

    def activate(self, parsed: Parsed) -> Any:
        """Make dbt's global state that of one parse. Returns the adapter."""
        self._write(parsed.files)
        adapter = _register(parsed.config)
        adapter.set_macro_resolver(parsed.manifest)
        return adapter

    @guards.lifted()
    def _write(self, files: Files) -> None:
        for path in self.on_disk.keys() - files.keys():
            (self.root / path).unlink(missing_ok=True)
            del self.on_disk[path]
            with suppress(OSError):  # an emptied folder may be the name of a file in the next project
                os.removedirs((self.root / path).parent)
        for path, content in files.items():
            if self.on_disk.get(path) != content:
                file = self.root / path
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
                # dbt takes an unchanged time for an unchanged file, and clocks are too coarse for that.
                os.utime(file, (next(self.ticks),) * 2)
                self.on_disk[path] = content

    def _configure(self, settings: str, target: str, variables: dict[str, Any]) -> Any:
        self._now_at("dbt_project.yml")
        try:
            config = self.configs.pop(settings, None) or self._read_config(target, variables)
        except Exception as error:
            raise Fault(str(error), "selectors.yml" if "selector" in str(error).lower() else self.at) from None
        self.configs[settings] = config
        _trim(self.configs)
        _register(config)
        return config

    def _read_config(self, target: str, variables: dict[str, Any]) -> Any:
        options = {
            "project_dir": str(self.root),
            "profiles_dir": str(self.profiles),
            "profile": "mediapulse",
            "target": target,
            "target_path": "target",
            "send_anonymous_usage_stats": False,
            "use_colors": False,
            "write_json": False,
        }
        flags = Flags.from_dict(Command.BUILD, options)
        object.__setattr__(flags, "vars", variables)
        set_flags(flags)
        get_event_manager().loggers.clear()
        config = RuntimeConfig.from_args(flags)
        config.packages_install_path = "dbt_packages"
        for path in (*config.all_source_paths, *config.test_paths, *config.docs_paths):
            if not (self.root / path).resolve().is_relative_to(self.root.resolve()):
                raise ValueError(f"The path {path!r} leads out of the project. Use folders inside it.")
        return config

    def _now_at(self, path: str) -> None:
        self.at = path
        self.announce(path)

    def _load(self, config: Any, saved: State | None) -> Any:
        self._now_at("")
        try:
            manifest = Loader(config, saved, self._now_at).load()
            _check_resource_uniqueness(manifest, config)
            Linker().link_graph(manifest)  # finds cycles
        except Exception as error:
            raise Fault(str(error), self._blame(error)) from None
        naming = manifest.find_generate_macro_by_name("schema", config.project_name)
        for node in manifest.nodes.values():
            # dbt accepts this, and then can build nothing: the macro must go, or every step would fail.
            if naming and naming.package_name not in BUILT_IN and len(node.schema.split()) != 1:
                text = f"for the target {config.target_name} this gives {node.name} the schema {node.schema[:80]!r}."
                advice = "In every case, the macro must give one name and nothing else."
                raise Fault(f"{text} {advice}", naming.original_file_path.replace(os.sep, "/"))
            if ".." in Path(node.path).parts or Path(node.path).is_absolute() or re.search(r"[/\\]", node.name):
                raise Fault(f"The name {node.name!r} is a path. Use a plain name.", node.original_file_path)
        return manifest

    def _blame(self, error: Exception) -> str:
        """The file to set aside: a macro that failed, the one being parsed, or the last one that dbt names."""
        message = str(error).replace("\\", "/")
        named = sorted(
            (p for p in self.on_disk if re.search(rf"(?<![\w-]){re.escape(p)}\b", message)), key=message.rfind
        )
        overriding = self._setting_files(error)
        # Some errors name only models. In a cycle, the staging model is the likeliest to point the wrong way.
        models = re.findall(r"\bmodel\.\w+\.(\w+)", message)
        by_name = [path for name in models for path in self.on_disk if path.endswith(f"/{name}.sql")]
        if "cycle" in message:
            by_name.sort(key=lambda path: ("stg_" not in path, path))
        # Sources are put together after every file has been read, and an error there names none.
        sources = [frame.f_locals.get("unpatched") for frame, _ in walk_tb(error.__traceback__)]
        by_name += [source.original_file_path.replace("\\", "/") for source in sources if source]
        return next(iter([*overriding, *filter(None, [self.at]), *reversed(named), *by_name, ""]))

    def _setting_files(self, error: Exception) -> list[str]:
        """dbt names the model at hand, when the fault is with whatever chose its schema, group or alias."""
        callers = [frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__)]
        if naming := next((caller for caller in callers if isinstance(caller, RelationUpdate)), None):
            pattern = rf"macro\s+generate_{naming.component}_name\b"
        elif found := re.search(r"Invalid group '(.+?)'", str(error)):
            pattern = rf"""\bgroup['"]?\s*[:=]\s*['"]?{re.escape(found[1])}\b"""
        elif isinstance(error, AmbiguousAliasError):
            pattern = rf"""\balias['"]?\s*[:=]\s*['"]?{re.escape(error.node_1.alias)}\b"""
        else:
            return []
        return [path for path, text in self.on_disk.items() if "/" in path and re.search(pattern.encode(), text)]


def summary(manifest: Any) -> list[Node]:
    """Every entry of the manifest, apart from dbt's own macros and docs."""
    entries = [node for nodes in manifest.disabled.values() for node in nodes]
    for kind in ("nodes", "sources", "unit_tests", "exposures", "groups", "functions", "macros", "docs"):
        entries += getattr(manifest, kind).values()
    nodes = []
    for entry in sorted(entries, key=lambda entry: entry.unique_id):
        if entry.package_name not in BUILT_IN:
            data = entry.to_dict(omit_none=False)
            if entry.resource_type == "macro":
                data["known_to_dbt"] = entry.name in _words_in_dbts_macros()
            nodes.append(Node(entry.unique_id, {key: data[key] for key in data if key not in VOLATILE}))
    return nodes


@cache
def _words_in_dbts_macros() -> frozenset[str]:
    """A project's macro with such a name may be called in place of dbt's own."""
    code = re.sub(r"(?s){#.*?#}", "", " ".join(macro.macro_sql for macro in Loader.built_in_macros.values()))
    return frozenset(re.findall(r"\w+", code))


def _names(manifest: Any) -> set[str]:
    """What can be referred to. A snapshot counts twice, since a YAML file can lose track of its own."""
    nodes = [key for key, node in manifest.nodes.items() if node.resource_type != "test"]
    listed = [f"{key} {name}" for key, file in manifest.files.items() for name in getattr(file, "snapshots", ())]
    return {*nodes, *listed, *manifest.sources, *manifest.groups}


def _state(manifest: Any) -> State | None:
    """None if it would mislead the next parse."""
    # dbt never forgets a disabled source, even after its file is gone.
    if any(node_id.startswith("source.") for node_id in manifest.disabled):
        return None
    # These hold the YAML entries that this parse had to read. Kept, they would bring deleted entries back.
    for file in manifest.files.values():
        if hasattr(file, "pp_dict"):
            file.pp_dict = file.pp_test_index = None
    parts = {part: getattr(manifest, part) for part in SAVED_PARTS}
    parts["macros"] = {key: macro for key, macro in manifest.macros.items() if macro.package_name not in BUILT_IN}
    parts["files"] = {key: file for key, file in manifest.files.items() if file.project_name not in BUILT_IN}
    return State(pickle.dumps(parts), _names(manifest))


def _register(config: Any) -> Any:
    set_flags(config.args)
    reset_adapters()
    DEFAULT_BASE_BEHAVIOR_FLAGS[:] = BASE_FLAGS  # each adapter adds its own to this list, and would slow the next
    register_adapter(config, get_mp_context())
    adapter: Any = get_adapter(config)
    adapter.set_macro_context_generator(generate_runtime_macro_context)
    return adapter


def _is_setting(path: str) -> bool:
    return path == "selectors.yml" or path.endswith("dbt_project.yml")


def _trim(recent: dict[str, Any]) -> None:
    for key in list(recent)[:-KEPT_PARSES]:
        del recent[key]
