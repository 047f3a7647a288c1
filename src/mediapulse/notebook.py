'''The kit that notebooks use: a throwaway dbt project and warehouse, with real dbt kept warm.

    from mediapulse.notebook import Scratch

    lab = Scratch()                                 # no models yet; every source table, on day 1
    lab.write("seeds/desks.csv", """
        desk,floor
        sport,2
    """)                                            # the indent and the first line break are dropped
    lab.dbt("seed --select desks")                  # prints dbt's output, trimmed; stops the cell if dbt fails
    lab.dbt("run --select oops", fails=True)        # for a failure that is the lesson
    lab.sql("select * from desks")                  # a table when it ends a cell; any SQL, inserts too
    lab.sql("select * from desks").column("floor")  # [2]; iterating gives a dict for each row
    lab.show("target/run/mediapulse/models/x.sql")  # prints a file, such as the SQL that dbt ran
    lab.advance()                                   # the sources and the clock move to the next day

The project has the shipped dbt_project.yml (models/marts/ are tables, the rest views), profile and story clock.
Each `Scratch()` starts afresh in a temporary folder, and no connection outlives a call.

`lineage("group2")` is the exception: it reads the trainee's own project, to draw it. It changes nothing.
'''

import os
import re
import shlex
import shutil
import tempfile
import weakref
from dataclasses import dataclass
from html import escape
from itertools import count
from pathlib import Path
from textwrap import dedent
from typing import Any

import yaml

from mediapulse import database, files, last_result, warehouse
from mediapulse.course import BUNDLE
from mediapulse.errors import Refusal
from mediapulse.lineage.picture import Picture, pictures
from mediapulse.session import grader_for
from mediapulse.table import Table
from mediapulse.workspace import Workspace
from mediapulse.world import LAST_DAY, clock

SHIPPED = ("dbt_project.yml", "macros/story_clock.sql")
MAX_ROWS = 100_000
NUMBER = r"u?(tiny|small|big|huge)?int(eger)?|float|double|decimal\(.*\)"
# dbt's events that say nothing about the project.
CHATTER = re.compile(
    r"MainReportVersion|AdapterRegistered|FoundStats|ConcurrencyLine|Formatting|FinishedRunningStats|LogStartLine"
    r"|LogStartBatch|UnableToPartialParse|UnusedResourceConfigPath|MainStackTrace|EndOfRunSummary|SQLCompiledPath"
)


class Stop(Exception):
    """Ends a cell with a message. IPython shows no traceback for it."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


@dataclass(frozen=True, repr=False)
class Rows(Table):
    """A query's result. It shows its first rows, and holds them all."""

    shown: int = 20

    def column(self, name: str) -> list[Any]:
        return [row[name] for row in self]

    def _count(self) -> str:
        if len(self) > self.shown:
            return f"The first {self.shown} of {len(self):,} rows"
        return "1 row" if len(self) == 1 else f"{len(self)} rows"

    def __repr__(self) -> str:
        lines = [list(self.columns), *([_text(cell) for cell in row.values()] for row in self.rows[: self.shown])]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        return "\n".join([*("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), self._count()])

    def _repr_html_(self) -> str:
        sides = ["right" if re.fullmatch(NUMBER, kind) else "left" for kind in self.columns.values()]

        def line(tag: str, cells: Any) -> str:
            texts = ("<i>NULL</i>" if cell is None else escape(_text(cell)) for cell in cells)
            styled = zip(sides, texts, strict=True)
            return "".join(f'<{tag} style="text-align:{s};white-space:pre-wrap">{t}</{tag}>' for s, t in styled)

        body = "".join(f"<tr>{line('td', row.values())}</tr>\n" for row in self.rows[: self.shown])
        # The classes keep text between two dollar signs from being typeset as mathematics.
        return (
            '<table class="tex2jax_ignore mathjax_ignore" style="margin-left:0">\n'
            f"<thead><tr>{line('th', self.columns)}</tr></thead>\n<tbody>\n{body}</tbody></table>\n"
            f"<small>{self._count()}</small>"
        )


def _text(cell: object) -> str:
    return "NULL" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)


class Scratch:
    """A dbt project and a warehouse that last as long as this object."""

    def __init__(self) -> None:
        root = Path(tempfile.mkdtemp(prefix="mediapulse-notebook-")).resolve()
        weakref.finalize(self, shutil.rmtree, root, ignore_errors=True)
        self.project, self.data = root / files.PROJECT, root / "data"
        self._ticks = count(1_000_000_000)
        shipped = files.starter()
        profiles = yaml.safe_load(shipped["profiles.yml"])
        for output in profiles["mediapulse"]["outputs"].values():
            output["path"] = str(self.data / warehouse.FILE)
        files.write(self.project, {path: shipped[path] for path in SHIPPED})
        self.write("profiles.yml", yaml.safe_dump(profiles))
        shutil.copytree(BUNDLE / "data" / "raw", self.data / "raw")
        self.day = warehouse.ensure(self.data)

    def __repr__(self) -> str:
        return f"Day {self.day} of {LAST_DAY}: {clock(self.day):%A %d %B %Y, %H:%M}"

    def write(self, path: str, text: str) -> None:
        """Create or replace a file of the project."""
        file = self._file(path)
        files.replace(file, (dedent(text).strip("\n") + "\n").encode())
        # dbt takes an unchanged time for an unchanged file, and clocks are too coarse for that.
        os.utime(file, (next(self._ticks),) * 2)

    def remove(self, path: str) -> None:
        self._file(path).unlink(missing_ok=True)

    def show(self, path: str) -> None:
        """Print a file of the project, without the blank lines that Jinja leaves."""
        if not self._file(path).is_file():
            raise Stop(f"The scratch project has no file {path}.")
        lines = self._file(path).read_text(encoding="utf-8").splitlines()
        print(self._local(dedent("\n".join(line.rstrip() for line in lines if line.strip()))))

    def dbt(self, command: str, fails: bool = False, quiet: bool = False) -> None:
        """Run `dbt COMMAND`. `fails` says that it should fail; `quiet` prints only a surprise."""
        from mediapulse.dbt_bridge.commands import invoke

        command = command.strip().removeprefix("dbt ")
        try:
            arguments = shlex.split(command)
        except ValueError as error:
            raise Stop(f"{error} in `dbt {command}`.") from None
        succeeded, events = invoke(self.project, arguments)
        if not quiet or succeeded == fails:
            told = (_trimmed(text) for name, text in events if not CHATTER.fullmatch(name))
            print(self._local("\n".join([f"$ dbt {command}", *filter(None, told)])))
        if succeeded and fails:
            raise Stop("dbt succeeded, where this cell expects it to fail. To start again, run the first cell.")
        if not succeeded and not fails:
            raise Stop("dbt failed: its message is above. To start again, run the first cell.")

    def sql(self, query: str, rows: int = 20) -> Rows | None:
        """Run SQL on the warehouse. The result shows `rows` rows. A statement that selects nothing gives None."""
        try:
            with database.warehouse(self.data / warehouse.FILE) as connection:
                connection.execute("set TimeZone = 'UTC'")
                statements = connection.extract_statements(query)
                table = database.fetch(connection, query, MAX_ROWS + 1) if statements else None
        except (database.Error, Refusal) as error:
            advice = "\nThis is plain SQL, not a dbt model: use the table's name, not ref() or source()."
            raise Stop(self._local(str(error)) + (advice if "{{" in query else "")) from None
        if table is None or statements[-1].type.name not in ("SELECT", "EXPLAIN"):
            return None
        if len(table) > MAX_ROWS:
            raise Stop(f"The result is past the limit of {MAX_ROWS:,} rows. Add a `limit`, or aggregate.")
        return Rows(table.columns, table.rows, rows)

    def advance(self) -> None:
        """Load the next day into the story's sources, and move the clock. Your own tables stay as they are."""
        if self.day == LAST_DAY:
            raise Stop(f"Day {LAST_DAY} is the last day of the story. To go back to day 1, run the first cell.")
        self.day = warehouse.advance(self.data)
        print(self)

    def _file(self, path: str) -> Path:
        file = (self.project / path).resolve()
        if self.project not in file.parents:
            raise Stop(f"{path} is not a file inside the scratch project. Use a path such as models/orders.sql.")
        return file

    def _local(self, text: str) -> str:
        """Text without the temporary folder's path."""
        for folder in (self.project, self.project.parent):
            text = text.replace(f"{folder}{os.sep}", "").replace(f"{folder.as_posix()}/", "")
        return text


def lineage(*selectors: str) -> list[Picture]:
    """Grade the project of the workspace that the notebook is in, and draw it: one picture for each group."""
    try:
        workspace = Workspace.here()
        steps, project = workspace.course.select(selectors), files.read(workspace.project)
        known = None if selectors else last_result.load(workspace, project)
        with grader_for(workspace, trusted=True) as grader:
            return list(pictures(grader, project, known or grader.grade(project, steps)).values())
    except Refusal as refusal:
        raise Stop(str(refusal)) from None


def _trimmed(text: str) -> str:
    """One of dbt's messages without timings, leaders, zero counts and blank lines."""
    text = re.sub(r"^(\d+ of \d+ .*?)[ .]* \[(.+?)(?: in [\d.]+s)?\]$", r"\1  [\2]", text)
    if text.startswith("Done. "):
        text = re.sub(r" (WARN|ERROR|SKIP|NO-OP)=0", "", text)
    return "\n".join(line.rstrip() for line in text.splitlines() if line.strip())
