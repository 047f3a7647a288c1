"""What goes to trainees and platforms, and what comes back."""

import json
import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
import yaml

from mediapulse import files
from mediapulse.cohort import platforms, submissions
from mediapulse.cohort.teams import Outcome, Team
from mediapulse.course import BUNDLE, Course
from mediapulse.results import Result, StepResult

COURSE = Course.load(BUNDLE)
STEPS = ["group2/articles", "group2/episodes"]
ARTICLES = COURSE.solution(COURSE.select(STEPS[:1]))
WORKFLOW = ".github/workflows/mediapulse.yml"
needs_bash = pytest.mark.skipif(os.name == "nt", reason="the platforms run Linux")


@pytest.fixture(scope="module")
def handout(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("handout")
    assert cli("init", "--trainee", "team", cwd=folder).returncode == 0
    return folder / "team"


def installed_from(wheel, folder):
    """A `python` in folder/bin whose MediaPulse is that of a wheel, and whose other packages are ours."""
    with ZipFile(wheel) as content:
        content.extractall(folder / "site")
    files.write(folder, {"bin/python": f'#!/bin/sh\nPYTHONPATH="{folder}/site" exec "{sys.executable}" "$@"'.encode()})
    (folder / "bin" / "python").chmod(0o755)
    return folder / "bin"


def test_the_handout_gives_nothing_away(handout):
    content = files.read_all(handout)
    with ZipFile(next(handout.glob("install/*.whl"))) as wheel:
        content |= {name: wheel.read(name) for name in wheel.namelist()}
    assert {"checklist.md", "grader/test_group2.py", "mediapulse/bundle/grader/test_group2.py"} <= content.keys()
    assert not [path for path in content if "solutions/" in path or "docs/mentors" in path]
    assert not set(ARTICLES.values()) & set(content.values())


def test_the_handout_cannot_be_solved(cli, tmp_path):
    assert cli("init", "--trainee", "--solved", "team", cwd=tmp_path).returncode == 2
    assert not list(tmp_path.iterdir())


def test_submit_packs_the_work_and_nothing_else(workspace, cli):
    litter = {"target/a.sql": b"", "logs/dbt.log": b"", ".env": b"secret", "dev.duckdb": bytes(10**6)}
    files.write(workspace.project, ARTICLES | litter)
    for _ in range(2):
        assert cli("submit", cwd=workspace.project).returncode == 0
    (packed,) = workspace.root.glob("*.zip")
    submission = submissions.single(packed)
    assert submission.name == workspace.root.name
    assert submission.read() | {"profiles.yml": files.starter()["profiles.yml"]} == files.read(workspace.project)
    assert "profiles.yml" not in submission.read()
    assert packed.stat().st_size < 200_000


def test_submit_overwrites_no_other_zip(workspace, cli):
    (workspace.root / "photos.zip").write_bytes(b"mine")
    assert "did not make it" in cli("submit", "photos", cwd=workspace.root).stderr
    assert (workspace.root / "photos.zip").read_bytes() == b"mine"


@needs_bash
def test_the_workflow_writes_the_score_table(handout, tmp_path):
    repository = shutil.copytree(handout, tmp_path / "repository")
    files.write(repository / files.PROJECT, ARTICLES)
    *_, install, grade = yaml.safe_load((repository / WORKFLOW).read_bytes())["jobs"]["grade"]["steps"]
    (wheel,) = repository.glob(install["run"].split()[-1])
    path = f"{installed_from(wheel, tmp_path)}{os.pathsep}{os.environ['PATH']}"
    given = {"PATH": path, "STEPS": " ".join(STEPS), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    subprocess.run(["bash", "-ec", grade["run"]], cwd=repository, env=os.environ | given, check=True, timeout=300)
    most = sum(COURSE.steps[step].points for step in STEPS)
    assert f"| group2 | ✅⬜ | 10 / {most} |" in (tmp_path / "summary.md").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflow_passes_actionlint(handout):
    subprocess.run(["actionlint", handout / WORKFLOW], check=True, timeout=60)


@needs_bash
def test_the_autograder_grades_what_submit_packs(workspace, cli, tmp_path):
    assert cli("gradescope", *STEPS, cwd=tmp_path).returncode == 0
    files.write(workspace.project, ARTICLES)
    cli("submit", tmp_path / "work.zip", cwd=workspace.root)
    shutil.unpack_archive(tmp_path / "work.zip", tmp_path / "submission")
    with ZipFile(tmp_path / "autograder.zip") as autograder:
        assert [autograder.getinfo(name).external_attr >> 16 & 0o111 for name in platforms.SCRIPTS] == [0o111] * 2
        autograder.extractall(tmp_path / "source")
    installed_from(next(tmp_path.glob("source/*.whl")), tmp_path / "source" / "venv")

    def run():
        script, given = tmp_path / "source" / "run_autograder", {"AUTOGRADER": str(tmp_path)}
        subprocess.run(["bash", script], env=os.environ | given, check=True, timeout=300)
        return json.loads((tmp_path / "results" / "results.json").read_bytes())

    graded = run()
    assert (graded["score"], [test["status"] for test in graded["tests"]]) == (10, ["passed", "failed"])
    assert "episode_name" in graded["tests"][1]["output"]
    (tmp_path / "submission" / files.PROJECT / "dbt_project.yml").unlink()
    refused = run()
    assert (refused["score"], "holds no dbt_project.yml" in refused["output"]) == (0, True)


def test_a_message_stays_text_in_the_summary():
    step = StepResult("group2/audit", "Audit", "failed", 0, 5, "</pre><img src=x>")
    assert "<img" not in platforms.github(Team("a", Outcome(Result([step], [step.message])), "a"))
