"""`mediapulse cohort`, run as a mentor runs it."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from mediapulse import files
from mediapulse import workspace as workspaces
from mediapulse.archive import pack
from mediapulse.cohort import sample
from mediapulse.course import BUNDLE, Course

COURSE = Course.load(BUNDLE)
STEP, MODEL = "group2/articles", "models/staging/news/stg_news__articles.sql"
RIGHT = files.starter() | COURSE.solution(COURSE.select([STEP]))
SOURCE = b"-- {{ source('news', 'articles') }}\n"
ENDLESS_QUERY = RIGHT | {MODEL: SOURCE + b"from range(999999999) a, range(999999999) b where a.range * b.range < 0"}
ENDLESS_LOOP = RIGHT | {MODEL: b"{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"}
posix = pytest.mark.skipif(os.name == "nt", reason="sends signals")


def hand_in(folder, **projects):
    for name, project in projects.items():
        files.replace(folder / "class" / f"{name}.zip", pack(project))


def results(folder):
    return {team["name"]: team for team in json.loads((folder / "out" / "results.json").read_bytes())["submissions"]}


def until(holds, seconds=180):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(OSError, KeyError, psutil.Error):
            if value := holds():
                return value
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.fixture
def started(tmp_path):
    """Starts the command in a process group of its own, with its own folder for temporary files."""
    running = []

    def start(*arguments, cwd=tmp_path):
        (tmp_path / "tmp").mkdir(exist_ok=True)
        command = ["cohort", tmp_path / "class", STEP, "--out", tmp_path / "out", *arguments]
        process = psutil.Popen(
            [sys.executable, "-m", "mediapulse", *map(str, command)],
            cwd=cwd,
            env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
            # A test run in the background of a shell ignores Ctrl-C, and would hand that on.
            preexec_fn=None if os.name == "nt" else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        running.append(process)
        return process

    yield start
    for process in alive(running):
        process.kill()


def dbt_workers(process):
    return [p for p in process.children(recursive=True) if "mediapulse.dbt_bridge.serve" in p.cmdline()]


def test_each_verdict_is_that_of_check_and_only_changes_are_graded_again(tmp_path, cli):
    projects = dict(zip("abcd", sample.projects(COURSE, COURSE.select(["group2"]), 4), strict=True))
    for name, project in projects.items():
        files.write(tmp_path / "folders" / name, project)
    hand_in(tmp_path, **projects, **{"=SUM(1)[red]": files.starter()})
    (tmp_path / "class" / "roster.csv").write_text("Team,Email\na,ada@example.com\nz,zoe@example.com\n")
    command = "cohort", "class", "group2", "--out", "out", "--roster", "class/roster.csv", "--jobs", "1"

    first = cli(*command, cwd=tmp_path)
    assert "5 graded, 1 not submitted. 5 needed a fresh run" in first.stdout, first.stderr
    assert "=SUM(1)[red]" in first.stdout
    teams = results(tmp_path)
    assert {step["status"] for name in projects for step in teams[name]["steps"]} >= {"passed", "failed"}
    for name in "bd":  # each came after others in the same worker
        alone = json.loads(cli("check", "group2", "--project", f"folders/{name}", "--json", cwd=tmp_path).stdout)
        assert {key: teams[name][key] for key in alone} == alone
    assert teams["=SUM(1)[red]"]["not_started"] == [step.id for step in COURSE.select(["group2"])]
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        grades = {row["name"]: row for row in csv.DictReader(file)}
    assert list(grades) == ["'=SUM(1)[red]", *"abcdz"]
    assert (grades["a"]["emails"], grades["a"]["points"]) == ("ada@example.com", str(teams["a"]["points"]))
    assert (grades["z"]["status"], grades["z"]["points"]) == ("not submitted", "")

    assert "0 needed a fresh run" in cli(*command, cwd=tmp_path).stdout
    assert results(tmp_path) == teams
    hand_in(tmp_path, a=RIGHT)
    (tmp_path / "class" / "b.zip").unlink()
    assert "1 needed a fresh run" in cli(*command, cwd=tmp_path).stdout
    assert results(tmp_path)["a"]["points"] == COURSE.steps[STEP].points
    assert not (tmp_path / "out" / "feedback" / "b.html").exists()


def test_bad_submissions_and_killed_workers_harm_no_other(tmp_path, started):
    mentor = workspaces.create(tmp_path / "mentor", workspaces.contents())
    (mentor.root / "grader" / "test_limits.py").write_text(
        "from mediapulse.engine import worker\nworker.CPU_SECONDS = 2"
    )
    hand_in(tmp_path, a=RIGHT, b=ENDLESS_QUERY, c=ENDLESS_LOOP, d=files.starter(), e=RIGHT | {"notes.md": b""})
    (tmp_path / "class" / "corrupt.zip").write_bytes(pack(RIGHT)[:5000])
    (tmp_path / "class" / "empty").mkdir()
    process = started("--jobs", 1, cwd=mentor.root)
    # First the process that grades, and then the dbt of the one that takes its place.
    first = until(lambda: dbt_workers(process))[0]
    first.parent().kill()
    until(lambda: [p for p in dbt_workers(process) if p != first and p.cpu_times().user > 0.5])[0].kill()
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    teams = results(tmp_path)
    assert [teams[name]["steps"][0]["status"] for name in "abcde"] == ["passed", "failed", "failed", "failed", "passed"]
    assert ["was stopped" in teams[name]["steps"][0]["message"] for name in "bcd"] == [True, True, False]
    assert "damaged" in teams["corrupt"]["problem"]
    assert teams["empty"]["problem"] == "It is empty."
    assert not list((tmp_path / "tmp").iterdir())


def test_a_submission_past_its_time_gets_a_reason_and_is_tried_again_next_time(tmp_path, started):
    hand_in(tmp_path, slow=ENDLESS_QUERY)
    for _ in range(2):
        assert "1 needed a fresh run" in started("--time-limit", 1).communicate(timeout=60)[0]
        assert "stopped after 1 seconds" in results(tmp_path)["slow"]["problem"]


@posix
@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_an_interrupted_run_leaves_nothing_and_resumes(how, tmp_path, started):
    # Working out this number never lets go of the interpreter, so dbt cannot notice that it is alone.
    hand_in(tmp_path, a=RIGHT, b=RIGHT | {MODEL: b"{{ 9 ** (9 ** 9) }}"})
    process = started("--jobs", 1)
    until(lambda: list((tmp_path / "out").rglob("*.json")))
    (dbt,) = dbt_workers(process)
    busy_from = dbt.cpu_times().user
    until(lambda: dbt.cpu_times().user > busy_from + 0.7)
    family = process.children(recursive=True)
    os.killpg(process.pid, signal.SIGINT) if how == "Ctrl-C" else process.kill()
    output = process.communicate(timeout=60)[0]
    until(lambda: not alive(family), 20)
    assert "Traceback" not in output
    assert how == "kill" or (process.returncode, "Stopped" in output) == (130, True)
    assert not list((tmp_path / "tmp").iterdir())
    assert [path.name for path in (tmp_path / "out").iterdir()] == [".remembered"]

    (tmp_path / "class" / "b.zip").unlink()
    assert "1 graded. 0 needed a fresh run" in started().communicate(timeout=60)[0]


def test_a_write_that_is_interrupted_leaves_the_old_file(tmp_path):
    def half():
        yield b"{"
        raise KeyboardInterrupt

    files.replace(tmp_path / "results.json", b"{}")
    with pytest.raises(KeyboardInterrupt):
        files.replace(tmp_path / "results.json", half())
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"{}"]


@posix
def test_watch_keeps_the_report_current(tmp_path, started):
    (tmp_path / "class").mkdir()
    process = started("--watch", "--jobs", 1)
    report = tmp_path / "out" / "report.html"
    until(lambda: b"<body data-live>" in report.read_bytes())
    hand_in(tmp_path, a=files.starter())
    until(lambda: results(tmp_path)["a"]["status"] == "graded")
    assert results(tmp_path)["a"]["points"] == 0
    hand_in(tmp_path, a=RIGHT)
    until(lambda: results(tmp_path)["a"]["points"])
    family = process.children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 0, output
    assert b"<body>" in report.read_bytes()
    until(lambda: not alive(family), 20)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing", "--out", "out"], "does not exist"),
        (["class", "--out", "out"], "holds no submissions"),
        (["class", "group9", "--out", "out"], "no group or step"),
        (["class/grades.csv", "--out", "out"], "is not a zip"),
        ([".", "--out", "class"], "already holds grades.csv"),
        (["class", "--out", "class"], "a folder of their own"),
    ],
)
def test_bad_usage_is_refused_and_overwrites_nothing(arguments, cause, tmp_path, cli):
    files.write(tmp_path, {"class/grades.csv": b"the mentor's own"})
    run = cli("cohort", *arguments, cwd=tmp_path)
    assert (run.returncode, cause in run.stderr) == (2, True), run.stderr
    assert (tmp_path / "class" / "grades.csv").read_bytes() == b"the mentor's own"
