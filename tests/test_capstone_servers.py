"""No server, child process, database or folder outlives the process that asked for it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mediapulse.capstone import parts

SKIP = not os.environ.get("MEDIAPULSE_SKIP_NOTHING")
pytestmark = pytest.mark.skipif(SKIP and bool(parts.missing("postgres")), reason="no PostgreSQL")
posix = pytest.mark.skipif(os.name == "nt", reason="sends signals")
# What grading does: a database, and the trainee's code in a child. A line on standard input ends it normally.
GRADING = """
import select, signal, sys, time
from mediapulse.capstone import backend, child

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it

def meanwhile(said=[]):
    if not said:
        said.append(print(app.name, flush=True))
    if select.select([sys.stdin], [], [], 0)[0]:
        sys.exit()

with backend.new_app() as app:
    child.call(time.sleep, 600, meanwhile=meanwhile)
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def start_grading(**variables):
    environment = {k: v for k, v in os.environ.items() if k != parts.URL_VARIABLE} | variables
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    run = subprocess.Popen([sys.executable, "-c", GRADING], env=environment, text=True, start_new_session=True, **pipes)
    name = run.stdout.readline().strip()
    assert name, run.stderr.read()
    return run, name


@posix
@pytest.mark.parametrize("ending", ["normally", "Ctrl-C", "killed", "killed with its keepers"])
def test_nothing_is_left_running(ending, tmp_path):
    if "keepers" in ending and sys.platform != "linux":
        pytest.skip("only Linux ends a process with its parent")
    run, _ = start_grading(TMPDIR=str(tmp_path))
    with run:
        keepers = psutil.Process(run.pid).children()
        server, sleeper = (eventually(keeper.children)[0] for keeper in sorted(keepers, key=lambda p: p.create_time()))
        family, folders = psutil.Process(run.pid).children(recursive=True), [Path(server.cwd()).parent, sleeper.cwd()]
        assert server.name() == "postgres"
        if ending == "normally":
            run.stdin.close()
        elif "keepers" in ending:
            for keeper in keepers:
                keeper.kill()
            eventually(lambda: is_gone(server))
            run.stdin.close()
        else:
            os.killpg(run.pid, signal.SIGINT if ending == "Ctrl-C" else signal.SIGKILL)
    if "killed" not in ending:  # it waits for them
        assert is_gone(server) and is_gone(sleeper)
    eventually(lambda: all(map(is_gone, family)))
    assert not any(map(os.path.exists, folders))


@posix
def test_a_server_of_the_users_own_is_left_as_it_was_even_after_a_kill():
    from psycopg.conninfo import make_conninfo

    from mediapulse.capstone import postgres

    with postgres.connect(postgres.server()) as admin:

        def names():
            return set(admin.execute("select datname from pg_database union select rolname from pg_roles"))

        mentor = f"{postgres.PREFIX}_mentor"
        admin.execute(f"create role {mentor} login createdb createrole password 'secret'")
        before = names()
        run, name = start_grading(MEDIAPULSE_POSTGRES=make_conninfo(postgres.server(), user=mentor, password="secret"))
        with run:
            assert (name,) in names()
            run.kill()
        eventually(lambda: names() == before)
        admin.execute(f"drop role {mentor}")


def test_a_connection_string_that_does_not_work_is_explained_without_its_password(monkeypatch):
    from psycopg.conninfo import make_conninfo

    from mediapulse.capstone import postgres
    from mediapulse.errors import Skipped

    wrong = make_conninfo(postgres.server(), user="nobody_here", password="hunter2")
    for url, says in ((wrong, "authentication failed"), ("me:hunter2@somewhere", "should look like")):
        monkeypatch.setenv(parts.URL_VARIABLE, url)
        with pytest.raises(Skipped, match=says) as skipped:
            postgres.server.__wrapped__()
        assert "hunter2" not in str(skipped.value)


@pytest.mark.skipif(SKIP and not parts.packaged_programs(), reason="no postgres-server extra")
def test_the_extras_server_listens_on_loopback_and_asks_for_a_password(monkeypatch):
    import psycopg
    from psycopg.conninfo import make_conninfo

    from mediapulse.capstone import backend, postgres

    # As when root has installed it under /root, which the server's user cannot enter.
    programs, open_to_all = parts.packaged_programs(), parts.open_to_all
    monkeypatch.setattr(parts, "open_to_all", lambda path: path != programs and open_to_all(path))
    with postgres.throwaway(programs) as url:
        with postgres.connect(url) as admin:
            listening = "select current_setting('listen_addresses'), current_setting('unix_socket_directories')"
            assert admin.execute(listening).fetchall() == [("127.0.0.1", "")]
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            postgres.connect(make_conninfo(url, password="guess"))
        with backend.new_app(url) as app:
            assert app.query("backend", "select count(*) from app.users").rows == [{"count": 0}]
