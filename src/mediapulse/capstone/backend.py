"""The Careers app's database: its roles, its own tables, and the queries that its pages send."""

import itertools
import re
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import psycopg
from psycopg.conninfo import make_conninfo

from mediapulse.capstone import postgres
from mediapulse.engine.problems import place
from mediapulse.errors import Failure
from mediapulse.table import Table

# `owner` runs grants.sql. It is a member of `pipeline` and `backend`, and no superuser.
ROLES = ("owner", "pipeline", "backend", "analyst")
GRANTS = "pipeline/grants.sql"
GRANT_SECONDS = 10
QUERIES = {
    "The newest jobs": "select title, company, city, source from analytics.jobs order by posted_at desc limit 5",
    "A search for the skill sql": (
        "select title, company, city from analytics.jobs join analytics.job_skills using (job_id)"
        " where skill = 'sql' order by posted_at desc limit 5"
    ),
    "Jobs by city": "select city, open_jobs from analytics.jobs_by_city order by open_jobs desc, city limit 5",
}
SETUP = """
    revoke all on database {database} from public;
    grant connect on database {database} to {pipeline}, {backend}, {analyst};
    grant temporary on database {database} to {pipeline};
    revoke all on schema public from public;
    create schema analytics authorization {owner};
    create schema app authorization {backend};
    set role {backend};
    create table app.users (user_id text, email text, password_hash text);
    create table app.app_events (
        event_id bigint, job_id text, event_type text, user_id text, occurred_at timestamp
    );
    reset role;
"""
_numbers = itertools.count(1)


@dataclass
class App:
    name: str
    server: str = field(repr=False)
    passwords: dict[str, str] = field(repr=False)
    stack: ExitStack
    sessions: dict[str, psycopg.Connection] = field(default_factory=dict)

    def role(self, role: str) -> str:
        """Roles belong to a whole server, so each database's have its name in front."""
        return f"{self.name}_{role}"

    def url(self, role: str) -> str:
        return make_conninfo(self.server, dbname=self.name, user=self.role(role), password=self.passwords[role])

    def session(self, role: str) -> psycopg.Connection:
        """Logged in as that role, so that what is refused is refused by PostgreSQL."""
        if role not in self.sessions:
            self.sessions[role] = self.stack.enter_context(postgres.connect(self.url(role)))
        return self.sessions[role]

    def named(self, statements: str) -> str:
        return statements.format(database=self.name, **{role: self.role(role) for role in ROLES})

    def run(self, role: str, statements: str) -> None:
        """Our own SQL, in which `{backend}` is that role."""
        self.session(role).execute(self.named(statements))

    def query(self, role: str, select: str) -> Table:
        return fetch(self.session(role), select)

    def said(self, error: psycopg.Error) -> str:
        return postgres.said(error).replace(f"{self.name}_", "")

    def fill(self, role: str, relation: str, table: Table) -> None:
        with self.session(role).cursor().copy(f"copy {relation} ({', '.join(table.columns)}) from stdin") as copy:
            for row in table:
                copy.write_row(list(row.values()))

    def start_with(self, published: Mapping[str, Table]) -> None:
        """Tables that the pipeline published on an earlier day. They are its own, but nothing is granted."""
        self.run("owner", "grant usage, create on schema analytics to {pipeline}")
        for name, table in published.items():
            columns = (f"{name} {kind.replace('double', 'float8')}" for name, kind in table.columns.items())
            self.run("pipeline", f"create table analytics.{name} ({', '.join(columns)})")
            self.fill("pipeline", f"analytics.{name}", table)
        self.run("owner", "revoke all on schema analytics from {pipeline}")

    def grant(self, script: bytes) -> None:
        """Run the trainee's grants.sql as the owner. Raises `Failure` if PostgreSQL refuses it."""
        try:
            text = script.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise Failure(f"{place(GRANTS)}: this file's encoding cannot be read. Save it as UTF-8.")
        text = re.sub(r"{{ *(pipeline|backend) *}}", lambda found: self.role(str(found[1])), text)
        with postgres.connect(self.url("owner")) as owner:
            try:
                with self.limited(owner):
                    owner.execute(text)
                if owner.info.transaction_status != psycopg.pq.TransactionStatus.IDLE:
                    raise Failure(f"{place(GRANTS)} begins a transaction and never commits it, so nothing is granted.")
            except psycopg.Error as error:
                at = error.diag.statement_position
                where = place(GRANTS, text[: int(at)].count("\n") + 1 if at else None)
                names = " Write the roles as {{ pipeline }} and {{ backend }}."
                advice = names if re.search(r'role ".*" does not exist|near "{', str(error)) else ""
                raise Failure(f"{where}: PostgreSQL says: {self.said(error)}.{advice}") from None

    @contextmanager
    def limited(self, session: psycopg.Connection) -> Iterator[None]:
        """Ends the session from outside, since SQL can lift its own statement_timeout and catch a cancellation."""
        pid, ended = session.info.backend_pid, threading.Event()

        def end() -> None:
            ended.set()
            with postgres.connect(self.server) as admin:
                admin.execute("select pg_terminate_backend(%s)", [pid])

        limit = threading.Timer(GRANT_SECONDS, end)
        limit.daemon = True
        limit.start()
        try:
            yield
        except psycopg.Error:
            if ended.is_set():
                raise Failure(f"SQL from {place(GRANTS)} was still running after {GRANT_SECONDS} seconds.") from None
            raise
        finally:
            limit.cancel()


def fetch(session: psycopg.Connection, select: str) -> Table:
    cursor = session.execute(select)
    columns = {column.name: column.type_display for column in cursor.description or ()}
    return Table(columns, [dict(zip(columns, row, strict=True)) for row in cursor])


@contextmanager
def new_app(server: str | None = None) -> Iterator[App]:
    """A database and roles of their own, which are removed afterwards."""
    server = server or postgres.server()
    name = f"{postgres.PREFIX}_{next(_numbers):06}"
    with ExitStack() as stack:
        stack.callback(postgres.remove, server, name)
        app = App(name, server, {role: secrets.token_hex(16) for role in ROLES}, stack)
        with postgres.connect(server) as admin:
            for role, password in app.passwords.items():
                admin.execute(f"create role {app.role(role)} login password '{password}'")
            admin.execute(app.named("grant {pipeline}, {backend} to {owner}; grant {owner}, {analyst} to current_user"))
            admin.execute(app.named("create database {database} owner {owner} template template0 encoding 'UTF8'"))
        with postgres.connect(make_conninfo(server, dbname=name)) as admin:
            admin.execute(app.named(SETUP))
        yield app
