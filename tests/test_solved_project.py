"""The solved project under plain dbt and SQLFluff, with none of the grader in between."""

import json
import shutil

import pytest

from mediapulse import warehouse
from mediapulse import workspace as workspaces
from mediapulse.course import BUNDLE
from mediapulse.world import DAYS


@pytest.fixture
def solved_workspace(tmp_path):
    return workspaces.create(tmp_path / "solved", workspaces.contents(solved=True))


def dbt(cli, workspace, *arguments):
    ran = cli(*arguments, "--log-format", "json", cwd=workspace.project, module="dbt.cli.main")
    events = [json.loads(line)["info"] for line in ran.stdout.splitlines()]
    assert [event["msg"] for event in events if event["level"] in ("warn", "error")] == []
    assert ran.returncode == 0, ran.stderr


def test_plain_dbt_build_is_green_and_silent_on_every_day(cli, solved_workspace):
    for day in DAYS:
        if day > 1:  # day 1 is loaded by dbt's own first use
            assert warehouse.advance(solved_workspace.data) == day
        dbt(cli, solved_workspace, "build")
    dbt(cli, solved_workspace, "docs", "generate")


def test_the_shipped_project_parses_without_a_warning(cli, workspace):
    dbt(cli, workspace, "parse", "--show-all-deprecations")


def test_sqlfluff_finds_nothing(cli, solved_workspace):
    project = solved_workspace.project
    settings = (BUNDLE / ".sqlfluff").read_text()
    macros = (
        "apply_dbt_builtins = True\nload_macros_from_path = macros,dbt_packages/pulse_utils/macros\n"
        "[sqlfluff:templater:jinja:context]\ntarget = {'name': 'dev'}"
    )
    for model in project.glob("models/**/*.sql"):  # this templater has no namespaces
        model.write_bytes(model.read_bytes().replace(b"pulse_utils.", b""))
    (project / ".sqlfluff").write_text(settings.replace("apply_dbt_builtins = True", macros))
    for generic in project.glob("tests/generic"):  # templates, not SQL
        shutil.rmtree(generic)
    folders = [name for name in ("models", "analyses", "tests") if (project / name).is_dir()]
    ran = cli("lint", *folders, cwd=project, module="sqlfluff")
    assert ran.returncode == 0, ran.stdout + ran.stderr
