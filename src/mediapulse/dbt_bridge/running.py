"""Runs single nodes with dbt's own runners, on a locked database in memory.

Going through dbt's command line would cost about ten times as much for each node.
"""

import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import deepcopy
from datetime import datetime
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.adapters.duckdb.environments.local import DuckDBConnectionWrapper, LocalEnvironment
from dbt.clients.jinja import get_rendered
from dbt.compilation import Compiler
from dbt.context.providers import generate_runtime_model_context
from dbt.contracts.graph.nodes import SqlNode
from dbt.task.freshness import FreshnessRunner
from dbt.task.function import FunctionRunner
from dbt.task.run import MicrobatchBatchRunner, MicrobatchModelRunner, ModelRunner, RunTask
from dbt.task.seed import SeedRunner
from dbt.task.snapshot import SnapshotRunner
from dbt.task.test import TestRunner
from dbt.tracking import do_not_track
from dbt_common.events.event_manager_client import get_event_manager
from dbt_common.exceptions import DbtRuntimeError
from dbt_common.invocation import reset_invocation_id

from mediapulse import database
from mediapulse.dbt_bridge import guards
from mediapulse.dbt_bridge.parsing import Parsed, Parser
from mediapulse.nodes import Fault, Outcome
from mediapulse.table import Table

RUNNERS = {"model": ModelRunner, "seed": SeedRunner, "snapshot": SnapshotRunner, "function": FunctionRunner}
MAX_ROWS = 200_000
MAX_BATCHES = 40


def new_invocation() -> None:
    """Gives `invocation_id` and `run_started_at` new values, as each dbt command has."""
    reset_invocation_id()
    do_not_track()


class LockedEnvironment(LocalEnvironment):
    """Hands dbt-duckdb the grader's database in place of a file."""

    def __init__(self, credentials: Any, connection: database.Connection) -> None:
        super().__init__(credentials)
        self.locked = connection
        self.opened = 0

    def handle(self) -> DuckDBConnectionWrapper:
        self.opened += 1
        return DuckDBConnectionWrapper(database.cursor(self.locked), self)

    def notify_closed(self) -> None:
        pass

    def submit_python_job(self, *_: Any) -> Any:
        raise DbtRuntimeError("Python models are not run.")


class Databases:
    """Hands out new locked databases. Opening and closing one takes as long as a model, so a thread does both."""

    def __init__(self, readable: Path) -> None:
        self.readable = readable
        self.thread = ThreadPoolExecutor(1)
        self.next = self.thread.submit(self._open)

    def _open(self) -> database.Connection:
        connection = database.locked(self.readable)
        connection.execute("from duckdb_constraints()").fetchall()  # dbt asks this, and the first time is slow
        return connection

    def take(self) -> database.Connection:
        ready, self.next = self.next, self.thread.submit(self._open)
        return ready.result()

    def discard(self, connection: database.Connection) -> None:
        self.thread.submit(connection.close)


class Bench:
    """One fresh database, and a view of the manifest in which inputs have moved to their own catalog."""

    def __init__(self, parser: Parser, parsed: Parsed, databases: Databases) -> None:
        self.parser, self.databases = parser, databases
        new_invocation()
        # SQL may write where it may read, so seeds are loaded from copies.
        self.seed_copies = databases.readable
        with guards.lifted():
            shutil.rmtree(self.seed_copies, ignore_errors=True)
            shutil.rmtree(parser.root / "target", ignore_errors=True)  # another project's may be in the way
        self.connection = databases.take()
        self.moved: set[str] = set()
        self.undo: list[tuple[dict[str, Any], str, Any]] = []
        self.test_queries: dict[str, tuple[str, str]] = {}
        self.switch(parsed)

    def switch(self, parsed: Parsed) -> None:
        """Go on in the same database with another parse: edited files, another target or other vars."""
        self._restore()
        self.config, self.manifest = parsed.config, parsed.manifest
        self.parsed = parsed
        self.resume()
        self.test_queries.clear()
        for node_id in self.moved:
            with suppress(KeyError):
                self._move(node_id)
        if any(node.resource_type == "operation" for node in self.manifest.nodes.values()):
            with self.adapter.connection_named("master"):
                for hook in [n for n in self.manifest.nodes if "on-run-start" in n]:
                    self._edit(hook)
                RunTask(self.config.args, self.config, self.manifest).safe_run_hooks(self.adapter, "on-run-start", {})  # type: ignore[arg-type]

    def resume(self) -> None:
        self.adapter = self.parser.activate(self.parsed)
        self.environment = LockedEnvironment(self.config.credentials, self.connection)
        DuckDBConnectionManager._ENV = self.environment  # type: ignore[assignment]

    def close(self) -> None:
        self._restore()
        self.databases.discard(self.connection)

    def set_clock(self, day: int, now: datetime) -> None:
        with self._sql():
            database.set_clock(self.connection, day, now)

    def put(self, node_id: str, table: Table) -> None:
        """Put rows where ref() or source() of a node leads."""
        if node_id not in self.moved:
            self._move(node_id)
        with self._sql():
            database.load(self.connection, self._parts(node_id), table)

    def run_as_input(self, node_id: str) -> None:
        """Build a model or seed among the inputs, as a plain table."""
        self._move(node_id)
        node = self._holder(node_id)[node_id]
        if node.resource_type == "model":
            node.config.materialized = "table"
        self.run(node_id, full_refresh=True)

    def relation(self, node_id: str) -> str:
        return database.quoted(*self._parts(node_id))

    def rewrite(self, node_id: str, code: str) -> None:
        """Change a node's SQL without a new parse. Its refs and config must stay the same."""
        self._edit(node_id).raw_code = code

    def rewrite_macro(self, macro_id: str, code: str) -> None:
        """Change a macro's text without a new parse, until this bench is closed or switched."""
        macro = vars(self.manifest.macros[macro_id])  # in place, since dbt keeps several indexes of macros
        self.undo.append((macro, "macro_sql", macro["macro_sql"]))
        macro["macro_sql"] = code

    def run(
        self, node_id: str, full_refresh: bool = False, window: tuple[datetime, datetime] | None = None
    ) -> int | None:
        """Build one node. `window` is --event-time-start and --event-time-end. Returns the rows written, if known."""
        node = self._copy(node_id)
        if node.is_ephemeral:
            node.config.materialized = "view"  # so that its rows can be read
        if node.resource_type == "seed":
            copy = self.seed_copies / node.original_file_path
            with guards.lifted():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(Path(node.root_path) / node.original_file_path, copy)
            node.root_path = str(self.seed_copies)
        self._make_schema(node)
        start, end = window or (None, None)
        with self._flags(FULL_REFRESH=full_refresh, EVENT_TIME_START=start, EVENT_TIME_END=end):
            if getattr(node.config, "incremental_strategy", None) == "microbatch" and (
                node.config.materialized == "incremental"
            ):
                self._run_batches(node)
                return None
            return self._finish(RUNNERS[node.resource_type](self.config, self.adapter, node, 1, 1))

    def _run_batches(self, node: Any) -> None:
        plan = MicrobatchModelRunner(self.config, self.adapter, node, 1, 1)
        plan.set_parent_task(RunTask(self.config.args, self.config, self.manifest))
        with self.adapter.connection_named(node.unique_id):
            batches, exists, incremental = plan.get_batches(node), plan._has_relation(node), plan._is_incremental(node)
        if len(batches) > MAX_BATCHES:
            message = f"It asks for {len(batches)} batches, and the grader runs at most {MAX_BATCHES} at a time."
            raise Fault(message, node.original_file_path)
        # A failed batch reports its error as an event, and nowhere else.
        events: list[Any] = []
        get_event_manager().add_callback(events.append)
        try:
            for index in batches:
                copy = self._copy(node.unique_id)
                arguments = index, batches, exists, incremental or index > 0
                self._finish(MicrobatchBatchRunner(self.config, self.adapter, copy, 1, 1, *arguments))
                exists = True
        except Fault as fault:
            errors = [event.data.exc for event in events if event.info.name == "GenericExceptionOnRun"]
            raise Fault(errors[-1] if errors else fault.message, fault.path, fault.sql) from None
        finally:
            get_event_manager().callbacks.clear()

    def compile(self, node_id: str) -> str:
        node = self._copy(node_id)
        with self._dbt(node):
            return str(Compiler(self.config).compile_node(node, self.manifest, write=False).compiled_code)

    def render(self, template: str) -> str:
        """Render Jinja as dbt would inside a model, with every macro at hand."""
        project = self.config.project_name
        node = SqlNode.from_dict(
            {"name": "grader", "alias": "grader", "fqn": [project, "grader"], "resource_type": "sql_operation"}
            | {"unique_id": f"sql_operation.{project}.grader", "package_name": project, "raw_code": template}
            | {"path": "grader", "original_file_path": "grader", "checksum": {"name": "none", "checksum": ""}}
            | {"database": database.NAME, "schema": self.config.credentials.schema}
            | {"depends_on": {"nodes": [*self.manifest.nodes, *self.manifest.sources]}}
        )
        with self._dbt(node):
            return str(get_rendered(template, generate_runtime_model_context(node, self.config, self.manifest), node))

    def execute(self, sql: str) -> None:
        with self._sql(sql):
            self.connection.execute(sql)

    def query(self, sql: str) -> Table:
        with self._sql(sql), database.cursor(self.connection) as cursor:
            table = database.fetch(cursor, sql, MAX_ROWS + 1)
        if len(table) > MAX_ROWS:
            raise Fault(f"It returns more than {MAX_ROWS:,} rows. Look for a join that matches far too much.")
        return table

    def probe(self, test_id: str, sample: bool = False) -> Outcome:
        """Run a data test's compiled query straight on the database, as dbt's test materialization does."""
        config = self.manifest.nodes[test_id].config
        try:
            sql, verdict = self.test_queries.get(test_id) or self._compile_test(test_id)
            failures, warn, error = self.query(verdict).rows[0].values()
            rows = self.query(f"select * from (\n{sql}\n) limit 3").rows if sample and (warn or error) else []
        except Fault as fault:
            return Outcome("error", message=fault.message)
        if None in (failures, warn, error):
            return Outcome("error", message="fail_calc gave NULL, and dbt needs a number.")
        status = "fail" if error and config.severity.lower() == "error" else "warn" if warn else "pass"
        return Outcome(status, int(failures), rows=rows)

    def _compile_test(self, test_id: str) -> tuple[str, str]:
        config, opened = self.manifest.nodes[test_id].config, self.environment.opened
        sql = self.compile(test_id)
        limit = "" if config.limit is None else f"limit {config.limit}"
        verdict = (
            f"select {config.fail_calc} as a, {config.fail_calc} {config.warn_if} as b,"
            f" {config.fail_calc} {config.error_if} as c from (\n{sql}\n{limit}\n) dbt_internal_test"
        )
        # A test that queries while it compiles must be compiled again when the rows change.
        if self.environment.opened == opened:
            self.test_queries[test_id] = sql, verdict
        return sql, verdict

    def test(self, test_id: str) -> Outcome:
        """Run a data test or a unit test through dbt itself: slower, but it also stores failures."""
        node = self._copy(test_id)
        if node.resource_type == "test" and node.should_store_failures:
            self._make_schema(node)
        self.adapter.cache.clear()
        result = TestRunner(self.config, self.adapter, node, 1, 1).safe_run(self.manifest)
        return Outcome(str(result.status), result.failures or 0, result.message or "")

    def freshness(self, source_id: str) -> Outcome:
        """The status is pass, warn or fail (dbt's "error"); error means that it could not be measured."""
        result = FreshnessRunner(self.config, self.adapter, self._copy(source_id), 1, 1).safe_run(self.manifest)
        status = {"error": "fail", "runtime error": "error"}.get(str(result.status), str(result.status))
        measured = [] if status == "error" else [{"max_loaded_at": result.max_loaded_at}]
        return Outcome(status, message=result.message or "", rows=measured)

    def _finish(self, runner: Any) -> int | None:
        self.adapter.cache.clear()
        result = runner.safe_run(self.manifest)
        if result.status != "success":
            sql = getattr(runner.node, "compiled_code", None) or ""
            raise Fault(str(result.message), runner.node.original_file_path.replace(os.sep, "/"), sql)
        return result.adapter_response.get("rows_affected")  # type: ignore[no-any-return]

    def _make_schema(self, node: Any) -> None:
        self.execute(f"create schema if not exists {database.quoted(node.database, node.schema)}")

    def _holder(self, node_id: str) -> dict[str, Any]:
        kinds = {"source": "sources", "unit_test": "unit_tests", "function": "functions"}
        return getattr(self.manifest, kinds.get(node_id.partition(".")[0], "nodes"))  # type: ignore[no-any-return]

    def _parts(self, node_id: str) -> tuple[str, ...]:
        node = self._holder(node_id)[node_id]
        return tuple(part.strip('"') for part in (node.database, node.schema, node.identifier))

    def _copy(self, node_id: str) -> Any:
        """Compiling writes into a node, and into the ephemeral ones that it reads."""
        node = self._holder(node_id)[node_id]
        for parent in node.depends_on_nodes:
            if getattr(self.manifest.nodes.get(parent), "is_ephemeral", False):
                self._edit(parent, self._copy(parent))
        node = deepcopy(node)
        if getattr(node, "compiled", False):
            node.compiled, node.extra_ctes, node.extra_ctes_injected = False, [], False
        return node

    def _edit(self, node_id: str, copy: Any = None) -> Any:
        holder = self._holder(node_id)
        self.undo.append((holder, node_id, holder[node_id]))
        holder[node_id] = copy or deepcopy(holder[node_id])
        return holder[node_id]

    def _restore(self) -> None:
        while self.undo:
            holder, node_id, original = self.undo.pop()
            holder[node_id] = original

    def _move(self, node_id: str) -> None:
        node = self._edit(node_id)
        node.database = database.INPUTS
        if node.is_ephemeral:
            node.config.materialized = "view"
        self.moved.add(node_id)

    @contextmanager
    def _flags(self, **values: Any) -> Iterator[None]:
        flags = vars(self.config.args)
        before = {name: flags.get(name) for name in values}
        flags.update(values)
        try:
            yield
        finally:
            flags.update(before)

    @contextmanager
    def _dbt(self, node: Any) -> Iterator[None]:
        self.adapter.cache.clear()
        try:
            with self.adapter.connection_named(node.unique_id):
                yield
        except Exception as error:
            raise Fault(str(error), node.original_file_path.replace(os.sep, "/")) from None

    @contextmanager
    def _sql(self, sql: str = "") -> Iterator[None]:
        try:
            yield
        except database.Error as error:
            raise Fault(str(error), sql=sql) from None
