import subprocess
import sys

import pytest
from hypothesis import settings

from mediapulse import workspace as workspaces
from mediapulse.course import BUNDLE
from mediapulse.session import grader_for
from mediapulse.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def is_whole_suite(config):
    return config.args_source is config.ArgsSource.TESTPATHS and not config.option.keyword


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """The whole suite uses every core. In pyproject.toml that would reach `pytest grader/` too."""
    if is_whole_suite(config) and config.option.numprocesses is None and not hasattr(config, "workerinput"):
        config.option.numprocesses, config.option.maxprocesses, config.option.dist = "logical", 8, "worksteal"
    return (yield)


@pytest.fixture(scope="session")
def grader():
    """One warm grader for the whole run."""
    with grader_for(Workspace(BUNDLE), trusted=True) as grader:
        yield grader


@pytest.fixture
def solved(grader):
    """The solved project's files, free to edit."""
    return grader.course.solved_project()


@pytest.fixture
def grade(grader):
    """grade(files, "group2/articles") is that step's result."""
    return lambda files, step_id: grader.grade(files, grader.course.select([step_id])).steps[0]


@pytest.fixture
def workspace(tmp_path):
    """A new workspace, in a folder with an awkward name."""
    return workspaces.create(tmp_path / "Équipe 2 (Zoë's)", workspaces.contents())


@pytest.fixture(scope="session")
def cli():
    """cli("check", "--json", cwd=folder) runs the real command."""

    def run(*arguments, cwd, module="mediapulse", **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600, **options)

    return run
