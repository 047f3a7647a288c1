"""The capstone's boards, its guards, and the solved pipeline on real PostgreSQL and real Airflow."""

import json
import os
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediapulse import database, files
from mediapulse import workspace as workspaces
from mediapulse.capstone import child, dags, parts, steps
from mediapulse.capstone.boards import Boards, serving
from mediapulse.checks.dag import judge
from mediapulse.engine.diff import Diff
from mediapulse.errors import Failure
from mediapulse.grading import Grader
from mediapulse.world import PRACTICE, World, clock

CAREERS = World(1).capstone
INGEST, GRANTS, PUBLISH, DAG = (f"pipeline/{name}" for name in ("ingest.py", "grants.sql", "publish.py", "dag.py"))
PAIR = ("jobs", "job_skills")


def needs(part):
    reason = parts.missing(part)
    return pytest.mark.skipif(bool(reason) and not os.environ.get("MEDIAPULSE_SKIP_NOTHING"), reason=reason or "")


@given(board=st.sampled_from(["bylines", "greenroom"]), day=st.integers(1, 5), hours=st.integers(0, 400))
def test_the_pages_add_up_to_what_changed(board, day, hours):
    since, boards, page, got = clock(day) - timedelta(hours=hours), Boards(CAREERS, day), 1, []
    while page:
        status, body, _ = boards.answer(f"/{board}/postings?page={page}&changed_since={since.isoformat()}")
        assert status == 200
        got, page = got + body["postings"], body["next_page"]
    assert got == [p for p in CAREERS.on_offer(board, day) if datetime.fromisoformat(p["updated_at"]) > since]


def test_the_boards_explain_a_bad_request_and_close_their_port():
    fetch = build_opener(ProxyHandler({})).open
    with serving(Boards(CAREERS, 1, busy={5: 7})) as boards:
        cases = {"?page=0": "no page 0", "?since=x": "no parameter since", "?changed_since=%C3%A9%0A": "such as"}
        for query, says in (cases | {"/more": "Try http://127.0.0.1", "": "Too many"}).items():
            with pytest.raises(HTTPError) as refused:
                fetch(boards.url("bylines") + query)
            assert says in json.load(refused.value)["error"]
        assert (refused.value.code, refused.value.headers["Retry-After"]) == (429, "7")
    with pytest.raises(OSError, match="refused"):
        fetch(boards.url("bylines"))


def test_other_peoples_python_is_not_run_unless_the_mentor_opts_in(grader, solved, tmp_path):
    marker = tmp_path / "ran"
    project = solved | dict.fromkeys((INGEST, PUBLISH, DAG), f"open({str(marker)!r}, 'w')".encode())
    python_steps = [step for step in grader.course.select(["capstone"]) if "python" in step.needs]
    wary = Grader(grader.course, grader.checks, grader.world, grader.worker, trusted=False)
    results = wary.grade(project, python_steps).steps
    assert [(result.status, "--run-python" in result.message) for result in results] == [("skipped", True)] * 3
    assert not marker.exists()
    assert "no function called ingest" in grader.grade(project, python_steps[:1]).steps[0].message
    assert marker.exists()


def test_a_missing_part_skips_its_steps_and_says_how_to_get_it(grader, solved, monkeypatch):
    monkeypatch.setattr(parts, "find_spec", lambda name: None)
    monkeypatch.setattr(parts, "server_programs", lambda: None)
    monkeypatch.delenv(parts.URL_VARIABLE, raising=False)
    fresh = Grader(grader.course, grader.checks, grader.world, grader.worker, trusted=True)
    results = fresh.grade(solved, grader.course.select(["capstone/roles", "capstone/publish", "capstone/dag"])).steps
    assert [result.status for result in results] == ["skipped"] * 3
    assert 'pip install ".[postgres-server]"' in results[0].message
    assert parts.optional_parts() == [("skipped", result.message) for result in results[1:]]


@pytest.mark.parametrize(
    ("code", "says"),
    [
        (b"def ingest(a, b, c, d):\n  return (\n", "pipeline/ingest.py:2: SyntaxError"),
        (b"def ingest(url): pass", "Keep those parameters"),
        ("# café".encode("utf-16"), "Save it as UTF-8"),
        (b"import sys\nsys.exit()", "ingest.py:2: SystemExit"),
        (b"import os\nos._exit(0)", "no exception to say why"),
        (b"\xef\xbb\xbfimport os\r\nraise KeyError(os.environ.get('TOKEN'))\r\n", "KeyError: None"),
    ],
)
def test_python_that_goes_wrong_fails_its_step_with_the_cause(code, says, grade, solved, monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    result = grade(solved | {INGEST: code}, "capstone/ingest")
    assert (result.status, says in result.message) == ("failed", True), result.message


@needs("airflow")
def test_a_dag_is_graded_on_nothing_that_an_earlier_one_left_behind(grade, solved):
    dag = b"import os, when\n" + solved[DAG].replace(b'"0 12 * * *"', b"os.environ.get('LEFT', when.CRON)")
    earlier = {DAG: dag + b"os.environ['LEFT'] = '@hourly'; 1 / 0", "pipeline/when.py": b"CRON = '@weekly'"}
    assert "ZeroDivisionError" in grade(solved | earlier, "capstone/dag").message
    result = grade(solved | {DAG: dag, "pipeline/when.py": b"CRON = '@daily'"}, "capstone/dag")
    assert result.status == "passed", result.message


def test_python_that_never_ends_is_stopped(grade, solved, monkeypatch):
    monkeypatch.setattr(child, "SECONDS", 0.5)
    assert "after 0.5 seconds" in grade(solved | {INGEST: b"while 1: pass"}, "capstone/ingest").message


@needs("postgres")
@pytest.mark.parametrize(
    ("script", "says"),
    [
        (b"set statement_timeout = 0; select pg_sleep(600)", "still running"),
        (
            b"grant usage on schema app to {{ pipeline }}; drop table app.users;"
            b"create view app.users as select from pg_sleep(600); grant select on app.users to public",
            "still running",
        ),
        (b"copy (select 1) to program 'true'", "PostgreSQL says"),
        (b"begin; grant usage on schema app to {{ pipeline }}", "never commits"),
        ("-- café".encode("cp1252"), "Save it as UTF-8"),
        (b"grant usage on schema app to {{ pipeline }}; drop table app.users", "more than who may do what"),
        (b"\xef\xbb\xbf-- nothing\r\n", "refused something that it needs"),
    ],
)
def test_grants_that_go_wrong_fail_their_step_and_leave_nothing(script, says, grade, solved, monkeypatch):
    from mediapulse.capstone import backend, postgres

    monkeypatch.setattr(backend, "GRANT_SECONDS", 0.5 if says == "still running" else 10)
    result = grade(solved | {GRANTS: script}, "capstone/roles")
    assert (result.status, says in result.message) == ("failed", True), result.message
    with postgres.connect(postgres.server()) as admin:
        names = admin.execute("select datname from pg_database union select rolname from pg_roles").fetchall()
    assert not [name for (name,) in names if name.startswith(postgres.PREFIX)]


@pytest.mark.parametrize(
    ("name", "path", "says"),
    [
        pytest.param("roles", GRANTS, "app.users", marks=needs("postgres")),
        pytest.param("publish", PUBLISH, "lost the backend's grant and view", marks=needs("postgres")),
        pytest.param("dag", DAG, "12:01", marks=needs("airflow")),
    ],
)
def test_the_shipped_files_fail_on_the_real_thing(name, path, says, grade):
    result = grade(files.starter() | {path: files.starter()[path] + b"\n"}, f"capstone/{name}")
    assert (result.status, says in result.message) == ("failed", True), result.message


@pytest.mark.parametrize(
    ("setting", "says"),
    [
        ({"catchup": True}, "catchup"),
        ({"max_active_runs": 16}, "16 runs"),
        ({"ends": datetime(2999, 1, 1, tzinfo=UTC)}, "comes to an end"),
        ({"starts": datetime(2999, 1, 1, tzinfo=UTC)}, "start_date is 2999-01-01"),
    ],
)
def test_each_unsafe_setting_of_a_dag_is_named(setting, says):
    daily = [clock(day) for day in range(dags.RUNS)]
    safe = dags.Report(daily, catchup=False, max_active_runs=1, starts=None, ends=None, waiting=[], trials=[])
    judge(safe)
    with pytest.raises(Failure, match=says):
        judge(replace(safe, **setting))


@pytest.fixture
def app(solved):
    """The app's database on day 1, with the solution's grants."""
    from mediapulse.capstone.backend import new_app

    with new_app() as app:
        app.start_with({name: getattr(CAREERS, name)(1) for name in PAIR})
        app.grant(solved[GRANTS])
        yield app


def warehouse_on(day, folder):
    path = folder / f"day{day}.duckdb"
    with database.warehouse(path) as connection:
        for name in PAIR:
            database.load(connection, ("main", name), getattr(CAREERS, name)(day))
    return path


def holds(app, careers, day, names=PAIR):
    return not any(Diff(getattr(careers, n)(day), app.query("backend", f"table analytics.{n}")) for n in names)


@needs("postgres")
def test_a_reader_polling_during_20_publishes_sees_only_whole_days(app, solved, tmp_path):
    files.write(tmp_path, solved)
    publish = child.run_file(tmp_path / PUBLISH)["publish"]
    sizes = {day: (len(CAREERS.jobs(day)), len(CAREERS.job_skills(day))) for day in (1, 5)}
    warehouses = {day: warehouse_on(day, tmp_path) for day in sizes}
    reader, seen, done, looked = app.session("backend"), set(), threading.Event(), threading.Semaphore(0)

    def poll():
        both = "select (select count(*) from analytics.jobs), (select count(*) from analytics.job_skills)"
        while not done.is_set():
            seen.add(reader.execute(both).fetchone())
            looked.release()

    polling = threading.Thread(target=poll)
    polling.start()
    try:
        for day in (5, 1) * 10:
            assert looked.acquire(timeout=60)
            with database.warehouse(warehouses[day], read_only=True) as connection:
                publish(connection, app.url("pipeline"), PAIR)
        assert polling.is_alive()
    finally:
        done.set()
        polling.join()
    assert seen == set(sizes.values())


@needs("postgres")
def test_a_publisher_killed_midway_leaves_yesterdays_rows(app, solved, tmp_path):
    from mediapulse.capstone import calls, postgres

    def kill_at_the_second_table():
        if app.query("owner", "select from pg_locks where relation = 'analytics.job_skills'::regclass and not granted"):
            raise InterruptedError

    files.write(tmp_path, solved)
    arguments = tmp_path, warehouse_on(2, tmp_path), app.url("pipeline"), {name: f"day2.main.{name}" for name in PAIR}
    with postgres.connect(app.url("owner")) as obstacle:
        obstacle.execute("begin; lock analytics.job_skills in share mode")
        with pytest.raises(InterruptedError):
            child.call(calls.publish, *arguments, meanwhile=kill_at_the_second_table)
    app.run("owner", "begin; lock analytics.jobs; commit")  # waits until its transaction is over
    assert holds(app, CAREERS, 1)
    child.call(calls.publish, *arguments)
    assert holds(app, CAREERS, 2)


@needs("postgres")
def test_postgresql_itself_denies_the_wrong_role(app):
    import psycopg

    for role, statement in (("backend", "delete from analytics.jobs"), ("pipeline", "table app.users")):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            app.run(role, statement)
    rights = "select rolsuper or rolcreaterole or rolcreatedb as mighty from pg_roles where rolname = current_user"
    assert app.query("owner", rights).rows == [{"mighty": False}]


@needs("postgres")
@needs("airflow")
def test_the_solved_pipeline_publishes_today_once_and_only_if_tests_pass(tmp_path, cli):
    from mediapulse import warehouse
    from mediapulse.capstone import pipeline

    workspace = workspaces.create(tmp_path / "Équipe 2 (Zoë's)", workspaces.contents(solved=True))
    careers, told = World(PRACTICE).capstone, []
    with pipeline.this_morning(workspace) as app:
        assert holds(app, careers, 1)
        for airflow in (True, False):
            assert pipeline.run(workspace, app, airflow, lambda *step: told.append(step)), told
            assert holds(app, careers, 2, steps.PUBLISHED)
    assert [step[:2] for step in told] == [(name, True) for name in steps.ORDER] * 2
    assert told[4][2].count("0 new rows") == 3
    assert (workspace.state / "airflow" / "airflow.db").is_file()
    with database.warehouse(workspace.data / warehouse.FILE) as connection:
        for name in ("bylines_postings", "greenroom_postings", "app_events"):
            assert len(connection.table(f"careers.{name}")) == len(getattr(careers, name)(2))

    files.write(workspace.project, {"tests/no_jobs_in_berlin.sql": b"from {{ ref('jobs') }} where city = 'Berlin'"})
    ran = cli("pipeline", "run", cwd=workspace.project)
    assert ran.returncode == 1, ran.stdout + ran.stderr
    assert "with Airflow" in ran.stdout
    assert "Failure in test no_jobs_in_berlin" in ran.stdout
    assert "publish" not in ran.stdout
    yesterday, today = (max(careers.jobs_by_city(day), key=lambda row: row["open_jobs"]) for day in (1, 2))
    assert yesterday != today
    assert f"{yesterday['city']} {yesterday['open_jobs']}" in " ".join(ran.stdout.split())
