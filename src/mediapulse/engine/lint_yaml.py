"""Mistakes in a properties file that dbt passes over in silence, or reports without a usable place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import yaml

from mediapulse.engine.problems import nearest

_SHARED = "name description config meta tags docs"
_TESTED = f"{_SHARED} data_tests tests"
_FRESH = "freshness loaded_at_field loaded_at_query quoting"
CONFIG_KEYS = """
    access alias batch_size begin check_cols column_types concurrent_batches contract database dbt_valid_to_current
    delimiter docs enabled error_if event_time fail_calc fast freshness full_refresh grants group hard_deletes
    incremental_predicates incremental_strategy indexes invalidate_hard_deletes limit loaded_at_field loaded_at_query
    lookback materialized merge_exclude_columns merge_update_columns meta on_configuration_change on_schema_change
    persist_docs post-hook post_hook pre-hook pre_hook predicates quote_columns quoting schema severity
    snapshot_meta_column_names sql_header store_failures store_failures_as strategy tags target_database
    target_schema unique_key updated_at warn_if where
""".split()  # noqa: SIM905
KEYS = {
    "file": "version models seeds snapshots analyses sources macros exposures groups unit_tests data_tests metrics"
    " semantic_models saved_queries functions anchors",
    "node": f"{_TESTED} columns access group constraints versions latest_version deprecation_date relation time_spine",
    "version": f"{_TESTED} v defined_in columns access constraints deprecation_date",
    "source": f"{_SHARED} {_FRESH} database schema loader tables overrides",
    "table": f"{_TESTED} {_FRESH} identifier columns external",
    "column": f"{_TESTED} data_type quote constraints granularity include exclude",
    "config": " ".join(CONFIG_KEYS),
    "freshness": "warn_after error_after filter build_after",
}
NODE_SECTIONS = ("models", "seeds", "snapshots", "analyses")
BELOW = dict.fromkeys(NODE_SECTIONS, "node") | {"sources": "source", "tables": "table", "columns": "column"}
BELOW |= {"versions": "version", "config": "config", "freshness": "freshness"}
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
MAX_DEPTH, MAX_VALUES = 60, 500_000
NO_BREAK = "this line has a no-break space, as text from a web page may. YAML needs plain spaces."
COLUMN_TESTS = ("unique", "not_null", "accepted_values", "relationships")


@dataclass
class Properties:
    """What one file says. If it is not `readable`, dbt would stop on it."""

    readable: bool = True
    mistakes: list[tuple[int, str]] = field(default_factory=list)  # line, text
    defines: set[str] = field(default_factory=set)  # snapshots, versioned models and `source.table`s
    describes: list[tuple[int, str, str]] = field(default_factory=list)  # line, section, name


def misspelt(key: str, known: list[str]) -> str | None:
    """Only a near miss counts: a key of the trainee's own, such as `owner`, does no harm."""
    real = None if key in known else nearest(key, known, 0.8)
    return real and f"dbt does not know the key `{key}` and ignores it. Did you mean `{real}`?"


@lru_cache(maxsize=1024)
def read(text: str) -> Properties:
    try:
        if line := _too_large_at(text):
            return Properties(readable=False, mistakes=[(line, "this YAML is nested or repeated past the limit.")])
        root = yaml.compose(text, Loader=LOADER)
    except yaml.YAMLError as error:
        return Properties(readable=False, mistakes=[_syntax(text, error)])
    found = Properties(mistakes=list(_mistakes(root, "file", set())))
    for section in NODE_SECTIONS:
        for entry in _items(_get(root, section)):
            if name := _name(entry):
                if _get(entry, "relation") or _get(entry, "versions"):
                    found.defines.add(name)
                else:
                    found.describes.append((entry.start_mark.line + 1, section, name))
    for source in _items(_get(root, "sources")):
        found.defines |= {f"{_name(source)}.{_name(table)}" for table in _items(_get(source, "tables"))}
    return found


def _too_large_at(text: str) -> int | None:
    """Deep nesting crashes the C loader, and a few lines of aliases can stand for a billion values."""
    count, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, Loader=LOADER):
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = count - before
        if len(opened) > MAX_DEPTH or count > MAX_VALUES:
            return event.start_mark.line + 1 if event.start_mark else 1
    return None


def _syntax(text: str, error: yaml.YAMLError) -> tuple[int, str]:
    mark = getattr(error, "problem_mark", None)
    number = mark.line + 1 if mark else 1
    line = "".join(text.splitlines()[number - 1 : number])
    if found := no_break_space(text):
        return found
    if line.startswith("```"):
        advice = "these backticks came with the pasted text, and are not YAML. Delete them, above and below."
    elif "\t" in line:
        advice = "this line has a tab, and YAML allows only spaces for indentation."
    elif "{{" in line and not any(quote in line.partition("{{")[0] for quote in "'\""):
        advice = "a value that starts with {{ must be put in quotes."
    else:
        advice = (
            f"this is not valid YAML ({getattr(error, 'problem', error)}). Compare the indentation of this line"
            " with the lines above it, and quote any text that holds a colon."
        )
    return number, f"{advice}\n\n  {number} | " + line[:200].replace("\t", "<tab>")


def no_break_space(text: str) -> tuple[int, str] | None:
    """The first that stands where YAML needs a space. One inside a description does no harm."""
    for number, line in enumerate(text.splitlines(), 1):
        if re.match(r" *(- *)?(\w+:)?\xa0", line):
            return number, f"{NO_BREAK}\n\n  {number} | {line[:200]}".replace("\xa0", "<nbsp>")
    return None


def line_at(text: str, section: str, name: str, path: list[str | int]) -> int | None:
    """The line of a value, by the keys and positions that lead to it from a named entry."""
    entries = _items(_get(yaml.compose(text, Loader=LOADER), section))
    node = next((entry for entry in entries if _name(entry) == name), None)
    for part in path:
        node = (_get(node, part) if isinstance(part, str) else next(iter(_items(node)[part:]), None)) or node
    return node.start_mark.line + 1 if node else None


def _get(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((value for name, value in reversed(pairs) if name.value == key), None)


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _name(node: yaml.Node) -> str:
    name = _get(node, "name")
    return name.value if isinstance(name, yaml.ScalarNode) else ""


def _mistakes(node: yaml.Node | None, level: str, visited: set[int]) -> Iterator[tuple[int, str]]:
    if id(node) in visited:  # anchors can repeat a node, or nest it in itself
        return
    visited.add(id(node))
    for item in _items(node):
        yield from _mistakes(item, level, visited)
    known, seen = KEYS[level].split(), set()
    for name, value in node.value if isinstance(node, yaml.MappingNode) else []:
        key, line = str(name.value), name.start_mark.line + 1
        if "\xa0" in key:
            yield line, f"{NO_BREAK}\n\n  {line} | {key[:200]}:".replace("\xa0", "<nbsp>")
        elif key in seen and key != "<<":
            yield (
                line,
                f"`{key}` appears twice here, and dbt keeps only the last. Merge them, or check the indentation.",
            )
        elif level == "node" and key in CONFIG_KEYS and key not in known:
            yield line, f"dbt ignores `{key}` here. Indent it under `config:`."
        elif mistake := misspelt(key, known):
            yield line, mistake
        elif key in ("data_tests", "tests") and level != "file":
            yield from _test_mistakes(value, line, level == "column", visited)
        elif key in ("warn_after", "error_after") and level == "freshness" and not _is_threshold(value):
            yield line, f"write `{key}: {{count: 12, period: hour}}`: a whole number, and minute, hour or day."
        elif key == "freshness" and value.tag.endswith(":bool"):
            yield line, "freshness is not true or false. Give it thresholds, or turn it off with `freshness: null`."
        elif key in BELOW and key in known:
            yield from _mistakes(value, BELOW[key], visited)
        seen.add(key)


def _is_threshold(node: yaml.Node) -> bool:
    """A part may be left out, since a table's threshold is merged with its source's."""
    if not isinstance(node, yaml.MappingNode):
        return str(node.tag).endswith(":null")
    period = _get(node, "period")
    text = str(period.value) if period and not period.tag.endswith(":null") else "day"
    return text in ("minute", "hour", "day") or "{{" in text


def _test_mistakes(tests: yaml.Node, line: int, on_column: bool, visited: set[int]) -> Iterator[tuple[int, str]]:
    for test in _items(tests):
        name, body = test.value[0] if isinstance(test, yaml.MappingNode) and test.value else (test, None)
        names_column = _get(body, "column_name") or _get(_get(body, "arguments"), "column_name")
        if name.value in COLUMN_TESTS and not on_column and not names_column:
            advice = "Check the indentation: the tests belong under the column's `- name:`."
            yield line, f"`{name.value}` needs a column, but here it is attached to the whole table. {advice}"
        yield from _mistakes(_get(body, "config"), "config", visited)
