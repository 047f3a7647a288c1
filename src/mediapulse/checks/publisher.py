"""Runs the trainee's publisher against PostgreSQL, and works out all that a reader could have seen.

Nothing here depends on timing. A trigger notes each table's size under the transaction that changed it, so
every state that was ever committed is known afterwards.
"""

from collections.abc import Mapping
from pathlib import Path

import psycopg

from mediapulse import database
from mediapulse.capstone import calls, child, postgres
from mediapulse.capstone.backend import App, fetch
from mediapulse.checks.lesson import Causes, count, grid, lesson, paragraphs
from mediapulse.engine.diff import Diff
from mediapulse.errors import Failure
from mediapulse.table import Table

Tables = Mapping[str, Table]
NOT_COMMITTED = "The table is as it was before. Was the transaction committed?"
WATCH = """
    grant usage, create on schema analytics to {pipeline};
    grant usage on schema analytics to {backend};
    grant select on all tables in schema analytics to {backend};
    create schema audit;
    create table audit.changes (number serial, transaction text, name text, size bigint);
    create table audit.trouble (name text);
    create function audit.note() returns trigger language plpgsql security definer as $$
    declare size bigint;
    begin
        execute 'select count(*) from ' || tg_relid::regclass into size;
        if tg_op = 'INSERT' and tg_table_name in (select name from audit.trouble) then
            raise disk_full using message = 'could not extend ' || tg_table_name || ': no space left on device';
        end if;
        insert into audit.changes values (default, pg_current_xact_id(), tg_table_name, size);
        return null;
    end $$;
"""


class Publisher:
    def __init__(self, folder: Path, app: App, published: Tables, process: child.Child) -> None:
        self.folder, self.app, self.published = folder, app, dict(published)
        self.watched, self.process = list(published), process
        app.start_with(published)
        app.run("owner", WATCH)
        for name in published:
            app.run(
                "owner",
                f"create trigger note after insert or update or delete or truncate on analytics.{name}"
                " execute function audit.note()",
            )
            app.run("backend", f"create view app.{name} as select * from analytics.{name}")

    def _run(self, tables: Tables, unreadable: str | None = None) -> None:
        warehouse = self.folder / "warehouse.duckdb"
        with database.warehouse(warehouse) as connection:
            for name, table in tables.items():
                database.load(connection, ("main", name), table)
        self.app.run("owner", "delete from audit.changes")
        relations = {name: f"warehouse.main.{name}" for name in tables}
        if unreadable:
            relations[unreadable] += " where error('could not read a block of the file')"
        try:
            self.process.call(calls.publish, self.folder, warehouse, self.app.url("pipeline"), relations)
        except child.Raised as error:
            raise child.Raised(str(error).replace(f"{self.app.name}_", "")) from None

    def publishes(self, tables: Tables, when: str, advice: str = "") -> None:
        """PostgreSQL ends up with exactly these rows, and no reader could have seen anything in between."""
        with postgres.connect(self.app.url("backend")) as reader:
            # A long report: it has its snapshot, and comes to the tables only after the publish.
            reader.execute("begin isolation level repeatable read; select 1")
            try:
                self._run(tables)
            except child.Raised as error:
                raise Failure(
                    paragraphs(f"{when}, the publisher stopped with an exception.", str(error), advice)
                ) from None
            self._holds(tables, f"{when}, ", advice)
            self._same_tables()
            self._one_commit(tables)
            for name in self.watched:
                seen = fetch(reader, f"select * from analytics.{name}")
                if Diff(self.published[name], seen):
                    raise Failure(
                        f"A report that began before the publish finds {count(len(seen), 'row')} in analytics.{name},"
                        f" where there were {len(self.published[name])}.\n\n"
                        "In a repeatable-read transaction it should go on seeing the old rows. PostgreSQL keeps old"
                        " rows for such readers, unless a statement throws the table's whole file away."
                    )
        self.published |= tables

    def survives_failure(self, tables: Tables) -> None:
        """When the last table cannot be stored, or read, the publisher raises, and every table keeps its old rows."""
        last = list(tables)[-1]
        self.app.run("owner", f"insert into audit.trouble values ('{last}')")
        self._fails(tables, f"When PostgreSQL runs out of space for analytics.{last}, ")
        self.app.run("owner", "delete from audit.trouble")
        # PostgreSQL knows nothing of this one, and would accept a commit.
        self._fails(tables, f"When the warehouse cannot read {last}, ", unreadable=last)

    def _fails(self, tables: Tables, when: str, unreadable: str | None = None) -> None:
        try:
            self._run(tables, unreadable)
        except child.Raised:
            self._holds(self.published, f"{when}the old rows should stay, but ", "Undo everything if anything fails.")
        else:
            raise Failure(
                f"{when}the publisher ends as if all were well.\n\n"
                "Airflow would show a green run while the jobs grow stale. Let the exception out."
            )

    def _holds(self, tables: Tables, when: str, advice: str) -> None:
        for name, expected in tables.items():
            try:
                got = self.app.query("owner", f"select * from analytics.{name}")
            except psycopg.Error as error:
                raise Failure(paragraphs(f"{when}PostgreSQL says: {self.app.said(error)}.", advice)) from None
            if diff := Diff(expected, got, ["job_id"] if name == "jobs" else []):
                before = self.published.get(name, expected)
                unchanged = len(expected) and before is not expected and not Diff(before, got)
                causes: Causes = {
                    "A publish replaces the rows. Those that have left the warehouse must leave PostgreSQL too.":
                        lambda d: (d.extra or d.repeated) and not d.missing,
                    "Values must arrive as they are: NULL is not '', and text may hold quotes, commas and line breaks.":
                        lambda d: d.changed and not d.missing,
                }  # fmt: skip
                text = lesson(f"analytics.{name}", diff, {}, {NOT_COMMITTED: bool} if unchanged else causes)
                raise Failure(paragraphs(f"{when}{text}", advice))

    def _same_tables(self) -> None:
        for name in self.watched:
            table = f"'analytics.{name}'::regclass"
            [kept] = self.app.query(
                "owner",
                self.app.named(
                    f"select has_table_privilege('{{backend}}', {table}, 'select') as grant,"
                    f" exists (select from pg_depend join pg_rewrite on objid = oid where refobjid = {table}) as view,"
                    f" exists (select from pg_trigger where tgrelid = {table} and tgenabled = 'O') as trigger"
                ),
            ).rows
            if lost := [what for what, is_kept in kept.items() if not is_kept]:
                raise Failure(
                    f"The rows are right, but analytics.{name} has lost the backend's {' and '.join(lost)}.\n\n"
                    "These belong to a table, not to its name. A new table under the old name has none of them."
                )

    def _one_commit(self, tables: Tables) -> None:
        changes = self.app.query("owner", "select * from audit.changes order by number").rows
        sizes = {name: len(self.published[name]) for name in self.watched}
        states = {"before": dict(sizes)}
        for number, transaction in enumerate(dict.fromkeys(change["transaction"] for change in changes), 1):
            sizes |= {change["name"]: change["size"] for change in changes if change["transaction"] == transaction}
            states[f"commit {number}"] = dict(sizes)
        if len(states) > 2:
            raise Failure(
                paragraphs(
                    f"The publisher changes the rows in {len(states) - 1} commits, and a reader can come between them.",
                    grid(self.watched, list(states.items()), title="Rows that a reader finds"),
                    "Others see a transaction's work only when it commits, and then all of it at once. The backend"
                    " joins these tables, so they must change together.",
                )
            )
