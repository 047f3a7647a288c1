"""Runs the checks in grader/ under pytest. It is loaded in every pytest run, so it imports little up front."""

from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from mediapulse.errors import Failure, Refusal


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("mediapulse")
    group.addoption("--project", type=Path, metavar="DIR", help="grade this dbt project or workspace")
    group.addoption("--solution", action="store_true", help="grade the course's own solutions")
    group.addoption("--seed", type=int, metavar="N", help="grade on other data")
    group.addoption("--run-python", action="store_true", help="with --project: run its Python too, unguarded")


def pytest_configure(config: pytest.Config) -> None:
    """pytest reads its settings before any plugin, so all that is left is to teach the safe order."""
    project, settings = config.getoption("project"), config.inipath
    theirs = project and settings and settings.resolve().is_relative_to(project.resolve())
    if theirs and not config.invocation_params.dir.resolve().is_relative_to(project.resolve()):
        raise pytest.UsageError(f"pytest has read {settings}, which can run code. Write --project=DIR, with the `=`.")


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> "StepItem | None":
    step_id = getattr(obj, "__dict__", {}).get("step_id") if callable(obj) else None
    if not isinstance(step_id, str):
        return None
    plugins = collector.config.pluginmanager
    if not plugins.has_plugin("mediapulse-run"):
        plugins.register(Run(collector.config, collector.path), "mediapulse-run")
    return StepItem.from_parent(collector, name=name, step_id=step_id)


class StepItem(pytest.Item):
    def __init__(self, *, step_id: str, **options: Any) -> None:
        super().__init__(**options)
        self.step_id = step_id
        group = step_id.partition("/")[0]
        if f"{group}: its steps" not in self.config.getini("markers"):
            self.config.addinivalue_line("markers", f"{group}: its steps")
        self.add_marker(group)
        self.extra_keyword_matches.add(step_id)

    def runtest(self) -> None:
        run: Any = self.config.pluginmanager.get_plugin("mediapulse-run")
        result = run.grade(self.step_id)
        self.user_properties += [("status", result.status), ("points", result.points)]
        if result.status == "skipped":
            pytest.skip(result.message)
        if result.status != "passed":
            raise Failure(result.message)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if excinfo.errisinstance(Failure) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.step_id


class Run:
    """Grades the collected steps, and prints a to-do list in place of pytest's failure sections."""

    def __init__(self, config: pytest.Config, check_file: Path) -> None:
        self.config, self.check_file = config, check_file
        self.cleanup = ExitStack()
        self.results: list[Any] = []
        config.add_cleanup(self.cleanup.close)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        from mediapulse.grading import Attempt
        from mediapulse.session import DEFAULT_SEED, files_to_grade, grader_for
        from mediapulse.workspace import Workspace

        option = self.config.option
        if option.collectonly:
            return
        workspace = Workspace(self.check_file.parents[1])
        seed = DEFAULT_SEED if option.seed is None else option.seed
        try:
            files = files_to_grade(workspace, option.project, option.solution)
            grader = self.cleanup.enter_context(grader_for(workspace, seed, not option.project or option.run_python))
        except Refusal as refusal:
            pytest.exit(str(refusal), returncode=2)
        self.attempt = Attempt(grader, files)

    def grade(self, step_id: str) -> Any:
        self.results.append(self.attempt.result(self.attempt.grader.course.steps[step_id]))
        return self.results[-1]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        from mediapulse import terminal
        from mediapulse.results import Result

        ours = len(Result(self.results).having("failed", "blocked", "error"))
        if self.results and ours == len(terminalreporter.stats.get("failed", [])):
            self.config.option.tbstyle, terminalreporter.reportchars = "no", "E"
        yield
        if self.results:
            result = Result(self.results, self.attempt.notes(self.results))
            terminalreporter.section("MediaPulse")
            terminalreporter.flush()
            terminal.show(terminal.report(result, self.attempt.grader.course.groups, self.config.option.verbose > 0))
