"""Turns an error of dbt or DuckDB into the cause, and the line of the trainee's own file."""

import re
from difflib import get_close_matches

from mediapulse import database
from mediapulse.engine import lint_yaml
from mediapulse.engine.problems import YAML, place
from mediapulse.files import Files, starter
from mediapulse.nodes import Fault, Runaway

OTHER_DIALECTS = {
    "dateadd": "the_date + interval 7 day",
    "iff": "if(condition, this, that), or case when",
    "iif": "if(condition, this, that), or case when",
    "nvl": "coalesce(this, that)",
    "nvl2": "case when x is not null then this else that end",
    "isnull": "coalesce(this, that)",
    "zeroifnull": "coalesce(x, 0)",
    "to_char": "strftime(the_date, '%Y-%m-%d'), or cast(x as varchar)",
    "to_varchar": "cast(x as varchar)",
    "to_date": "cast(x as date), or strptime(x, '%d/%m/%Y')",
    "to_number": "cast(x as integer)",
    "initcap": "upper(x[1]) || lower(x[2:])",
    "getdate": "current_timestamp",
    "charindex": "strpos(text, part)",
    "regexp_substr": "regexp_extract(text, pattern, group)",
    "safe_cast": "try_cast(x as type)",
    "safe_divide": "a / nullif(b, 0)",
    "div0": "coalesce(a / nullif(b, 0), 0)",
}
NOISE = re.compile(
    r"^\s*(?:(?:Runtime|Compilation|Database|Parsing|Validation) Error\b.*|> (?:in macro|called by) .*|\^+)\s*$|"
    r"Exception on worker thread\.|An error occurred during execution of unit test.*"
)
INVALID = re.compile(r"(?s)config given in .+? @ (\w+): (\{.*\}) - at path (\[.*?\]): (.*)")
SHAPES = {"array": "a list, with `- ` before each item", "object": "keys with values", "string": "text"}
ENDLESS = "Look for a join without a condition, a recursion without an end, or a Jinja loop over a huge range."


def explain(fault: Fault, files: Files) -> tuple[str, int | None]:
    """The cause, with the line of `fault.path` shown if it can be found, and that line's number."""
    if isinstance(fault, Runaway):
        return f"{fault.message} {ENDLESS}", None
    source = files.get(fault.path, b"").decode("utf-8-sig", "replace")
    if fault.path.endswith(YAML) and (found := INVALID.search(fault.message)):
        return _invalid(source, *found.groups())
    message = re.sub(rf'"?{database.INPUTS}"?\.', "", fault.message)
    said, _, excerpt = message.partition("LINE ")
    lines = [line.strip() for line in said.splitlines() if line.strip() and not NOISE.match(line)]
    text = "\n".join(lines[:12])[:1200] or message.strip()[:1200]
    advice, word = _advice(text, source)
    number = _line(source, text, excerpt, word) if fault.path.endswith(".sql") else None
    if number:
        text = re.sub(r"\nline \d+\n.*", "", text, flags=re.DOTALL)
        return f"{advice or text}\n\n  {number} | {source.splitlines()[number - 1].strip()[:200]}", number
    return advice or text, None


def describe(fault: Fault, files: Files) -> str:
    text, line = explain(fault, files)
    return f"{place(fault.path, line)}: {text}" if fault.path in files else text


def _invalid(source: str, section: str, entry: str, path: str, reason: str) -> tuple[str, int | None]:
    """dbt prints the whole YAML entry, and only then what is wrong with it."""
    if found := lint_yaml.no_break_space(source):
        return found[1], found[0]
    parts = [int(place) if place else key for key, place in re.findall(r"\['(.*?)'\]|\[(\d+)\]", path)]
    name = re.search(r"'name': '(.*?)'", entry)
    number = lint_yaml.line_at(source, section, name[1] if name else "", parts)
    keys = [part for part in parts if isinstance(part, str)]
    what = f"`{keys[-1]}`" if keys else "this entry"
    if reason.startswith("None is not"):
        text = f"{what} has no value. Give it one, or delete it."
    elif shape := re.search(rf"is not of type '({'|'.join(SHAPES)})'\s*$", reason):
        text = f"dbt expects {what} to hold {SHAPES[shape[1]]}."
    else:
        text = f"dbt does not accept {what}: {'...' * (len(reason) > 300)}{reason[-300:].strip()}."
    line = "".join(source.splitlines()[number - 1 : number]) if number else ""
    return f"{text}\n\n  {number} | {line[:200]}" if number else text, number


def _advice(error: str, source: str) -> tuple[str | None, str]:
    """A better message where the kind of mistake is known, and a pattern that finds its line."""
    trailing = r";\s*(--.*)?$"
    if re.search(r'syntax error at or near "[;)]"', error) and re.search(trailing, source, re.MULTILINE):
        return (
            "Remove the semicolon. dbt wraps your select in a statement of its own, and `;` ends that early.",
            trailing,
        )
    if 'near "```' in error:
        return "These backticks came with the pasted text, and are not SQL. Delete them, above and below.", "^```"
    if re.search("[‘’“”]", error) and re.search("[‘’“”]", source):
        return "Curly quotes, as word processors and chats make them, are not SQL. Type straight ones: '.", "[‘’“”]"
    if re.search(r"must be (a )?strings?, got .*Undefined", error):
        return "The names in ref() and source() are text, so they need quotes: ref('a_model').", r"(ref|source)\([^'\"]"
    if found := re.search(r"Function with name (\w+) does not exist", error):
        form = OTHER_DIALECTS.get(found[1].lower())
        return form and f"DuckDB has no function {found[1]}. Write {form}.", rf"\b{found[1]}\s*\("
    if found := re.search(r'Table with name "?([\w.]+)"? does not exist', error):
        name = found[1].rpartition(".")[2]
        return (
            f"No table or CTE called {found[1]} is in reach. If it is a CTE, check its spelling. If it is a table,"
            " read it with {{ source(...) }} or {{ ref(...) }}: that is how dbt knows what to build first and"
            " where it lives in each environment, so a table name typed by hand finds nothing here.",
            rf"(from|join)\s+[\w.\"]*\b{name}\b",
        )
    if found := re.search(r'Referenced column "([^"]+)" (?:was )?not found', error):
        word = re.escape(found[1])
        if re.search(rf"dateadd\s*\(\s*{word}\b", source, re.IGNORECASE):
            return f"DuckDB has no function dateadd. Write {OTHER_DIALECTS['dateadd']}.", "dateadd"
        if f'"{found[1]}"' in source:
            return f"{error}\nDouble quotes name a column in DuckDB. For text, write '{found[1]}'.", f'"{word}"'
        return None, rf"\b{word}\b"
    if re.search(r"maximum execution time|Out of Memory|INTERRUPT|Range too big", error, re.IGNORECASE):
        return f"The query passed the grader's limit of time or memory and was stopped. {ENDLESS}", ""
    if re.search(r"Permission Error|configuration has been locked|disabled (by|through) configuration", error):
        return "Graded SQL may not read or write files, load extensions or change settings.", ""
    if "expected token ':', got '}'" in error:
        return "Braces do not nest. Inside {{ }} or {% %}, write a variable's name bare, and text in quotes.", ""
    if re.search(r"unsupported operand type.* 'str'", error):
        advice = "Jinja tried to do the arithmetic itself. To hand it to SQL, quote the whole expression: 'a - b'."
        return advice, r"""['"]\s*[-+*/]|[-+*/]\s*['"]"""
    if "'NoneType' object" in error and (found := re.search(r"""\bvar\(\s*['"](\w+)['"]\s*\)""", source)):
        advice = "Unless it is set under `vars:` in dbt_project.yml, var() needs a default as its second argument."
        return f"{error}\nDoes the var {found[1]} have a value? {advice}", rf"\bvar\(\s*.{found[1]}"
    if found := re.fullmatch(r"'model\.\w+\.(\w+)'", error):
        return f"Each version of {found[1]} needs a file of its own, such as {found[1]}_v2.sql. One has none.", ""
    if found := re.search(r"'(\w+)' is undefined", error):
        for path in starter():
            if (package := path.removesuffix(f"/macros/{found[1]}.sql")) != path:
                call = f"{package.removeprefix('dbt_packages/')}.{found[1]}"
                return f"{found[1]} is a package's macro, so it needs the package's name: {call}.", rf"\b{found[1]}\b"
        advice = "Check the spelling, and that text inside {{ }} is in quotes. Hub packages are not installed here."
        return f"Jinja does not know the name {found[1]}. {advice}", rf"\b{found[1]}\b"
    return None, ""


def _line(source: str, error: str, excerpt: str, pattern: str) -> int | None:
    """dbt counts lines in the compiled file, so the line is found again by what it says."""
    lines = [line.strip() for line in source.splitlines()]
    if found := re.search(r"^line (\d+)$", error, re.MULTILINE):  # Jinja counts from the first line with text
        skipped = next((n for n, line in enumerate(lines) if line), 0)
        return min(int(found[1]) + skipped, len(lines))
    quoted = excerpt.partition(":")[2].partition("\n")[0].strip().strip(".")
    matching = [line for line in lines if pattern and not line.startswith("--") and re.search(pattern, line, re.I)]
    best = get_close_matches(quoted, matching or lines, 1, 0 if matching else 0.7)
    return lines.index(best[0]) + 1 if best and best[0] else None
