"""Why a seed did not load as its author meant. Asked only after it has gone wrong."""

import csv
import io
import re
from collections import Counter

from mediapulse.engine.problems import place

SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas"}


def diagnose(path: str, content: bytes, delimiter: str) -> str | None:
    text = content.decode("utf-8-sig")
    lines = text.splitlines()
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter[:1] or ",")
    try:
        rows = [(reader.line_num, row) for row in reader if row]
    except csv.Error as error:
        return f"{place(path, reader.line_num)}: this is not valid CSV ({error})."
    if not rows:
        return f"{place(path)} is empty."

    def at(number: int, advice: str) -> str:
        shown = "".join(lines[number - 1 : number]).replace(" ", "·").replace("\xa0", "<nbsp>").replace("\t", "<tab>")
        return f"{place(path, number)}: {advice}\n\n  {number} | {shown[:200]}"

    first, header = rows[0]
    if first > 1:
        return at(1, "dbt takes line 1 for the column names, and it is blank. Delete it.")
    if lines[0].strip('"').lower().startswith("sep="):
        return at(1, "dbt takes this line, which is meant for Excel, for the column names. Delete it.")
    for mark, name in SEPARATORS.items():
        if len(header) == 1 and mark != delimiter and mark in header[0] and text.count(mark) > len(rows) / 2:
            wanted = SEPARATORS.get(delimiter, repr(delimiter))
            advice = f"Save it with {wanted}, or set the seed's `delimiter`."
            return at(1, f"the file was saved with {name} between its columns, so dbt reads one column. {advice}")
    usual = Counter(sum(map(bool, row)) for _, row in rows).most_common(1)[0][0]
    if sum(map(bool, header)) < usual:
        return at(1, "dbt takes line 1 for the column names, and this looks like a title. Delete it.")
    for number, row in rows:
        if not any(cell.strip() for cell in row):
            return at(number, "this line holds no values, and dbt loads it as a row of NULLs. Delete it.")
        if len(row) > len(header):
            advice = 'If a value holds a comma, put it in double quotes: "like, this".'
            return at(number, f"this line has {len(row)} values for {len(header)} columns. {advice}")
        if len(row) < len(header):
            return at(number, f"this line has {len(row)} of the {len(header)} values that the header promises.")
        if any(cell != cell.strip() for cell in row):
            return at(number, "dbt keeps the spaces around a value (shown as ·), so it matches nothing. Delete them.")
        if any("\xa0" in cell for cell in row):
            return at(number, "a no-break space, as web pages have, is not a space to a join. Type it again.")
        if any(re.fullmatch(r"-?\d+,\d+", cell) for cell in row):
            return at(number, "DuckDB cannot load a number with a comma in it. Write a decimal point, as in 1234.5.")
        if any(re.fullmatch(r"-?[\d.]+%|[$€£]-?[\d.]+", cell) for cell in row):
            return at(number, "DuckDB cannot load a number with a percent sign or a currency sign. Write it plain.")
    if not all(header):
        return at(1, "a column has no name. Delete the spare separator at the end of each line.")
    if len(set(re.findall(r"\r\n?|\n", text))) > 1:
        advice = "Have your editor convert them all to LF, or all to CRLF."
        return f"{place(path)}: its lines end in more than one way, and DuckDB cannot load that. {advice}"
    return None
