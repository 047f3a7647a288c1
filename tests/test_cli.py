"""The commands, run as a trainee runs them."""

import json
import os
import shutil
from xml.etree import ElementTree

import pytest

from mediapulse import database, edits, files, last_result, warehouse
from mediapulse.engine.diff import Diff
from mediapulse.results import Result, StepResult
from mediapulse.world import LAST_DAY, PRACTICE, World

ARTICLES = "models/staging/news/stg_news__articles.sql"


def test_init_writes_a_workspace_that_grades_without_solutions(cli, tmp_path):
    assert cli("init", "ws", "--solved", cwd=tmp_path).returncode == 0
    shutil.rmtree(tmp_path / "ws" / "solutions")
    ran = cli("check", "group2/articles", "group2/engagement", "--json", "--seed", 7, cwd=tmp_path / "ws" / "grader")
    assert ran.returncode == 0
    assert [(s["id"], s["status"], s["points"]) for s in json.loads(ran.stdout)["steps"]] == [
        ("group2/articles", "passed", 10),
        ("group2/engagement", "passed", 15),
    ]
    refused = cli("solution", "group2/articles", cwd=tmp_path / "ws")
    assert (refused.returncode, "no solution" in refused.stderr) == (2, True)


def test_init_never_overwrites(cli, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    ran = cli("init", ".", cwd=tmp_path)
    assert (ran.returncode, files.read_all(tmp_path)) == (2, {"README.md": b"mine"})


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "group2/artcles"], "Did you mean group2/articles?"),
        (["check", "--project", "docs"], "is not a dbt project"),
        (["check", "--project", "nowhere"], "is not a folder"),
        (["check", "--project", ".", "--solution"], "cannot be combined"),
        (["hint", "group2"], "mediapulse hint group2/audit"),
        (["sql", "from {{ ref('stg_news__articles') }}"], "dbt build -s +stg_news__articles"),
        (["sql", "from {{ ref('stg_news_articles') }}"], "Did you mean stg_news__articles?"),
        (["sql", "from {{ source('news', 'article') }}"], "Did you mean news.articles?"),
        (["sql", "drop table news.articles"], "only reads"),
        (["sql", "select {{ tidy('x') }}"], "dbt show"),
    ],
)
def test_bad_usage_gets_a_short_message(cli, workspace, arguments, words):
    ran = cli(*arguments, cwd=workspace.root)
    assert ran.returncode == 2
    assert words in ran.stderr
    assert len(ran.stderr.splitlines()) <= 3


def test_outside_a_workspace_it_says_how_to_make_one(cli, tmp_path):
    ran = cli(cwd=tmp_path)
    assert (ran.returncode, "mediapulse init DIR" in ran.stderr) == (2, True)


def test_the_bare_command_seeds_grades_and_then_answers_without_dbt(cli, workspace):
    first = cli(cwd=workspace.root)
    assert first.returncode == 0
    assert "group2/audit" in first.stdout
    assert "\x1b" not in first.stdout + first.stderr
    assert (workspace.data / warehouse.FILE).exists()
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    for arguments in ([], ["--help"], ["hint", "group2/audit"]):
        again = cli(*arguments, cwd=workspace.root, env=timed)
        imported = {line.rpartition("|")[2].strip() for line in again.stderr.splitlines()}
        assert "typer" in imported
        assert not imported & {"dbt", "duckdb", "pytest", "mediapulse.grading"}
        assert arguments or again.stdout == first.stdout


def test_a_remembered_result_goes_with_any_change(workspace):
    project, result = files.starter(), Result([StepResult("a/b", "B", "passed", 1, 1)])
    last_result.save(workspace, project, result)
    assert last_result.load(workspace, project) == result
    assert last_result.load(workspace, project | {ARTICLES: b""}) is None
    (workspace.root / "grader" / "test_more.py").write_text("")
    assert last_result.load(workspace, project) is None


def test_pytest_reads_as_a_to_do_list(cli, workspace):
    ran = cli("grader/", "-m", "group2", "--junitxml", "out.xml", cwd=workspace.root, module="pytest")
    assert ran.returncode == 1
    assert "0/13 steps" in ran.stdout
    assert "Traceback" not in ran.stdout and "FAILURES" not in ran.stdout
    assert len(ran.stdout.splitlines()) < 60
    failures = [failure.text for failure in ElementTree.parse(workspace.root / "out.xml").iter("failure")]
    assert len(failures) == 13
    assert "one row per article_id" in failures[1]
    again = cli("grader/", "--lf", "-k", "articles or episodes", "--solution", cwd=workspace.root, module="pytest")
    assert (again.returncode, "2/2  steps" in again.stdout) == (0, True), again.stdout


def test_a_check_that_crashes_is_an_error_and_exits_2(cli, workspace):
    check = "from mediapulse.checks import step\n@step('group2/audit')\ndef test_it(project, world):\n    1 / 0\n"
    (workspace.root / "grader" / "test_group2.py").write_text(check)
    ran = cli("check", "group2/audit", "--json", cwd=workspace.root)
    assert (ran.returncode, json.loads(ran.stdout)["steps"][0]["status"]) == (2, "error")


def test_a_terminal_without_unicode_still_gets_the_report(cli, workspace):
    ran = cli("check", "group2/seed-types", cwd=workspace.root, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (ran.returncode, ran.stdout.isascii(), "x group2/seed-types" in ran.stdout) == (1, True, True)


def test_hints_come_one_at_a_time(cli, workspace):
    hints = workspace.course.steps["group2/mart"].hints
    for count in (1, 2, 3, 3):
        shown = cli("hint", "group2/mart", cwd=workspace.root).stdout
        assert [hint for hint in hints if hint in shown] == hints[:count]


def test_solution_and_reset_back_up_what_they_replace(cli, workspace):
    mine = {"models/moved/stg_news__articles.sql": b"-- mine", "snapshots/snap_articles.sql": b"-- a block"}
    (workspace.project / ARTICLES).unlink()
    files.write(workspace.project, mine | {"models/my_own.sql": b"select 1"})
    before = files.read(workspace.project)
    assert "+    from source" in cli("solution", "group2/articles", cwd=workspace.root).stdout
    assert files.read(workspace.project) == before

    applied = cli("solution", "group2", "--apply", cwd=workspace.root)
    (backup,) = (workspace.state / "backups").iterdir()
    assert str(backup) in applied.stdout
    assert files.read_all(backup).items() >= mine.items()
    assert not mine.keys() & files.read(workspace.project).keys()

    cli("reset", "group2", cwd=workspace.root)
    shipped = {path: text for path, text in files.starter().items() if files.is_work(path)}
    assert files.read(workspace.project) == shipped | {"models/my_own.sql": b"select 1"}
    assert len(list((workspace.state / "backups").iterdir())) == 2

    (workspace.project / "dbt_project.yml").write_text("ruined")
    cli("reset", "dbt_project.yml", cwd=workspace.project)
    assert (workspace.project / "dbt_project.yml").read_bytes() == shipped["dbt_project.yml"]


def test_no_two_steps_mean_different_files_by_one_name(workspace):
    project = workspace.course.solved_project()
    paths = {path for step in workspace.course.select() for path in step.files}
    assert {path: forms for path in paths if (forms := edits.forms_of(path, project)) not in ([], [path])} == {}


def test_sql_lists_tables_and_resolves_sources(cli, workspace):
    assert "news.page_views" in cli("sql", cwd=workspace.root).stdout
    query = "select '[red]' as shown, null as nothing from {{ source('news', 'authors') }}"
    lines = cli("sql", query, "--limit", 2, cwd=workspace.project).stdout.splitlines()
    assert [line.split() for line in lines[:3]] == [["shown", "nothing"], ["[red]", "NULL"], ["[red]", "NULL"]]
    assert "first 2 rows" in lines[3]


def test_shell_completion_offers_steps(cli, workspace):
    asked = {"_MEDIAPULSE_COMPLETE": "complete_bash", "COMP_WORDS": "mediapulse hint group2/sn", "COMP_CWORD": "2"}
    assert cli(cwd=workspace.root, env=os.environ | asked).stdout.split() == [
        "group2/snapshot",
        "group2/snapshot-check",
    ]


def test_the_warehouse_holds_each_day_as_generated_and_reset_keeps_the_old_one(cli, workspace):
    world = World(PRACTICE)
    for day in range(1, LAST_DAY + 1):
        assert (warehouse.advance if day > 1 else warehouse.ensure)(workspace.data) == day
        with database.warehouse(workspace.data / warehouse.FILE) as connection:
            wrong = [
                n for n, rows in world.raw.items() if Diff(rows(day), database.fetch(connection, f"from {n}", 10**6))
            ]
        assert wrong == []
    assert "last day" in cli("data", "advance", cwd=workspace.root).stderr
    assert "day 1 of" in cli("data", "reset", cwd=workspace.root).stdout
    (backup,) = (workspace.state / "backups").iterdir()
    assert warehouse.ensure(backup) == LAST_DAY
