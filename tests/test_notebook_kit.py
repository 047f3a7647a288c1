"""`mediapulse.notebook`, and `mediapulse lab`."""

import gc
import json
import os
import re
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from mediapulse import notebook
from mediapulse.notebook import Scratch, Stop


@pytest.fixture
def lab():
    return Scratch()


def test_dbt_sees_each_edit_holds_no_lock_and_ignores_the_readers_settings(lab, tmp_path, monkeypatch, capsys):
    for name in ("DBT_PROJECT_DIR", "DBT_PROFILES_DIR", "DBT_TARGET_PATH", "DBT_LOG_PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for number in (1, 2):
        lab.write("models/one.sql", f"select {number} as n")
        lab.dbt("run")
        assert lab.sql("from one").column("n") == [number]
    told = "$ dbt run\n1 of 1 OK created sql view model main.one  [OK]\nDone. PASS=1 TOTAL=1\n"
    assert capsys.readouterr().out == told * 2
    assert not list(tmp_path.iterdir())
    assert os.environ["DBT_PROJECT_DIR"] == str(tmp_path)
    assert not [file for file in psutil.Process().open_files() if str(lab.data) in file.path]

    with pytest.raises(Stop, match="expects it to fail"):
        lab.dbt("run", fails=True)
    lab.write("models/one.sql", "select nope")
    with pytest.raises(Stop, match="dbt failed"):
        lab.dbt("run", quiet=True)
    told = capsys.readouterr().out
    assert "nope" in told and "models/one.sql" in told.replace("\\", "/") and lab.project.parent.name not in told

    # As when a notebook is run a second time.
    again = Scratch()
    again.write("models/two.sql", "select 3 as n")
    again.dbt("run")
    assert again.sql("show tables").column("name") == ["two"]


def test_a_table_shows_text_as_text_and_says_when_it_is_cut(lab):
    rows = lab.sql("""select '<b>&' as "<i>", null as nothing, range as n from range(30)""", rows=2)
    page = rows._repr_html_()
    assert "&lt;b&gt;&amp;" in page and "&lt;i&gt;" in page and "<b>" not in page
    assert page.count("<i>NULL</i>") == 2 and "The first 2 of 30 rows" in page
    assert rows.column("n") == list(range(30))
    assert lab.sql("create table t as select 1") is None


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda lab: lab.sql("select nope"), "nope"),
        (lambda lab: lab.sql("from {{ ref('x') }}"), "use the table's name"),
        (lambda lab: lab.sql("from range(100001)"), "limit of 100,000 rows"),
        (lambda lab: lab.write("../data/x.sql", ""), "not a file inside"),
        (lambda lab: lab.show("models/x.sql"), "has no file"),
        (lambda lab: lab.dbt("run --vars '{"), "quotation"),
        (lambda lab: [lab.advance() for _ in range(5)], "last day"),
        (lambda lab: notebook.lineage("grup2"), "Did you mean group2"),
    ],
)
def test_a_mistake_stops_the_cell_with_a_message(lab, mistake, message):
    with pytest.raises(Stop, match=message):
        mistake(lab)


def test_the_scratch_folder_goes_with_its_object():
    lab = Scratch()
    root = lab.project.parent
    assert root.is_dir()
    del lab
    gc.collect()
    assert not root.exists()


def test_lab_says_how_to_install_what_is_missing(workspace):
    hidden = "import sys; sys.modules['jupyterlab'] = None; from mediapulse.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", hidden, "lab"], cwd=workspace.root, capture_output=True, text=True)
    assert done.returncode == 2
    assert re.search(r'pip install "jupyterlab\S+" "matplotlib\S+"', done.stderr)


@pytest.mark.skipif(not (find_spec("jupyterlab") or os.environ.get("MEDIAPULSE_SKIP_NOTHING")), reason="no lab extra")
def test_lab_serves_on_loopback_with_a_token_whatever_the_users_settings(workspace, tmp_path):
    settings = {"ServerApp": {"ip": "localhost", "token": ""}, "IdentityProvider": {"token": ""}}
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps(settings))
    folders = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"), str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "mediapulse", "lab", "--no-browser", f"--port={port}"]
    options = {"cwd": workspace.project, "env": os.environ | folders, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **options) as server:
        try:
            address, token = re.search(r"(http://127.0.0.1:\d+)/\S*token=(\w{48})", server.stdout.readline()).groups()
            while not (listening := {c.laddr.ip for c in psutil.Process(server.pid).net_connections()}):
                assert server.poll() is None
                time.sleep(0.05)
            assert listening == {"127.0.0.1"}
            get = build_opener(ProxyHandler({})).open
            with pytest.raises(HTTPError, match="403"):
                get(f"{address}/api/contents/notebooks", timeout=60)
            assert b"01_raw_data.ipynb" in get(f"{address}/api/contents/notebooks?token={token}", timeout=60).read()
        finally:
            server.kill()
