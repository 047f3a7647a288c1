import json
import os
import queue
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from mediapulse import files
from mediapulse.results import Result, StepResult
from mediapulse.watch.folder import Folder
from mediapulse.watch.screen import Screen

ARTICLES = "models/staging/news/stg_news__articles.sql"


@pytest.mark.parametrize(
    ("path", "ending", "affected"),
    [
        ("models/marts/content/views_by_category.sql", "-- a new edit", ["group2/point-in-time"]),
        # The steps below it, and its tests, are handed its right rows.
        (ARTICLES, "-- a new edit", ["group2/articles"]),
        (ARTICLES, "{{ config(materialized='table') }} -- {{ source('news', 'authors') }}", ["group2/articles"]),
        ("dbt_project.yml", "seeds: {mediapulse: {commission_lookup: {+delimiter: ';'}}}", []),
    ],
)
def test_a_save_regrades_only_what_it_affects(grader, solved, monkeypatch, path, ending, affected):
    steps = grader.course.select(["group2"])
    grader.grade(solved, steps)
    ran = []
    for step in steps:
        monkeypatch.setitem(grader.checks, step.id, lambda *_, step=step: ran.append(step.id))
    monkeypatch.setattr(grader, "verdicts", {step: kept.copy() for step, kept in grader.verdicts.items()})
    grader.grade(solved | {path: solved[path] + ending.encode()}, steps)
    assert ran == affected


def test_a_setting_for_another_target_is_regraded(grader, solved):
    steps = grader.course.select(["group4/schemas"])
    assert grader.grade(solved, steps).exit_code == 0
    schema = b"""+schema: "{{ 'finance' if target.name == 'dev' else 'money' }}\""""
    edited = solved | {"dbt_project.yml": solved["dbt_project.yml"].replace(b"+schema: finance", schema)}
    assert "money" in grader.grade(edited, steps).steps[0].message


def test_a_late_save_is_no_more_work_than_an_early_one(tmp_path):
    script = Path(__file__).with_name("count_calls.py")
    calls = [*map(int, subprocess.check_output([sys.executable, script, tmp_path], cwd=tmp_path).split())]
    assert min(calls[-5:]) < 1.02 * min(calls[5:10])


def test_a_second_save_is_seen_even_if_time_and_size_are_the_same(tmp_path):
    model = tmp_path / "a.sql"
    model.write_text("select 1")
    folder = Folder(tmp_path)
    assert folder.changed()
    assert not folder.changed()
    stamp = model.stat().st_mtime_ns
    model.write_text("select 2")
    os.utime(model, ns=(stamp, stamp))
    assert folder.changed()
    assert folder.files == {"a.sql": b"select 2"}


def test_the_screen_follows_the_trainee(workspace):
    steps = workspace.course.select(["group2/audit", "group2/articles", "group2/episodes"])

    def result(*statuses):
        return Result(
            [StepResult(s.id, s.title, status, 0, 1, "[red]") for s, status in zip(steps, statuses, strict=True)]
        )

    screen = Screen(workspace)
    screen.update(result("failed", "failed", "failed"), {ARTICLES})
    assert screen.current.id == "group2/audit"
    screen.update(result("failed", "failed", "failed"), {ARTICLES})
    screen.press("h")
    assert steps[1].hints[0] in screen.text(keys=True).plain
    screen.update(result("failed", "passed", "failed"), {ARTICLES})
    shown = screen.text(keys=True).plain
    assert (screen.current.id, screen.hints) == ("group2/episodes", [])
    assert "now passes" in shown and "[red]" in shown
    screen.press("n")
    assert screen.current.id == "group2/audit"


def test_watch_survives_editors_runaways_and_a_dead_worker(workspace):
    command = [sys.executable, "-m", "mediapulse", "watch", "group2/articles", "--json"]
    model = workspace.project / ARTICLES
    right = workspace.course.solved_project()[ARTICLES]
    lines = queue.Queue()
    with subprocess.Popen(command, cwd=workspace.root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as watch:
        threading.Thread(target=lambda: [lines.put(line) for line in watch.stdout], daemon=True).start()

        def until(status, words=""):
            while True:
                (step,) = json.loads(lines.get(timeout=120))["steps"]
                assert step["status"] != "error", step["message"]
                if step["status"] == status and words in step["message"]:
                    return

        try:
            until("failed", "several")
            files.replace(model, right)  # by rename
            until("passed")
            for n in range(20):  # a burst, which also saves during runs
                model.write_bytes(right.replace(b"title,", b"typo_%d," % n))
            until("failed", "typo_19")
            model.unlink()
            until("failed", "no model called")
            files.write(workspace.project, {"models/new/stg_news__articles.sql": right})
            until("passed")
            model = workspace.project / "models/new/stg_news__articles.sql"
            for worker in psutil.Process(watch.pid).children(recursive=True):
                worker.kill()
            model.write_bytes(right.replace(b"title,", b"after_the_kill,"))
            until("failed", "after_the_kill")
            model.write_bytes(right + b" and (select max(hash(range)) from range(1000000000000)) > 0")
            until("failed", "was stopped")
            model.write_bytes(right + b"-- mended")
            until("passed")
            workers = psutil.Process(watch.pid).children(recursive=True)
        finally:
            watch.kill()
    _, left = psutil.wait_procs(workers, timeout=5)
    assert workers and [worker for worker in left if worker.status() != psutil.STATUS_ZOMBIE] == []
