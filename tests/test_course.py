"""The course's self-check. `pytest tests/test_course.py -k group2` runs one group's.

A run of the whole suite takes a sample of the known answers, to stay within minutes. docs/architecture.md says how
to run the rest.
"""

import os
import re

import pytest
from conftest import is_whole_suite
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from mediapulse import files
from mediapulse.answers import known_answers
from mediapulse.course import BUNDLE, Course
from mediapulse.grading import Grader
from mediapulse.world import World

COURSE = Course.load(BUNDLE)
STEPS = COURSE.select()
ANSWERS = [answer for step in STEPS for answer in known_answers(COURSE, step)]
SEEDS = int(os.environ.get("MEDIAPULSE_SEEDS", 1))  # besides the default one
each_step = pytest.mark.parametrize("step", STEPS, ids=lambda step: step.id)
each_group = pytest.mark.parametrize("group", COURSE.groups)


def graded(grader, project, step):
    result = grader.grade(project, [step]).steps[0]
    if result.status == "skipped" and not os.environ.get("MEDIAPULSE_SKIP_NOTHING"):
        pytest.skip(result.message)
    return result


def assert_verdict(grader, answer):
    project = answer.applied_to(files.starter() | COURSE.solution([answer.step]))
    result = graded(grader, project, answer.step)
    assert result.status == ("passed" if answer.right else "failed"), f"{answer.name}\n{result.message}"
    assert answer.says in result.message, result.message
    assert "Traceback" not in result.message


@each_step
def test_step_is_complete(step, grader):
    answers = known_answers(COURSE, step)
    assert len(step.hints) == 3
    assert (BUNDLE / step.brief).read_text(encoding="utf-8").startswith(f"# {step.title}\n")
    assert (COURSE.solution_folder(step) / "README.md").stat().st_size > 100
    assert set(files.read(COURSE.solution_folder(step))) <= {*step.files, "README.md", "answers.toml"}
    assert step.id in grader.checks
    assert sum(answer.right for answer in answers) >= 2
    assert sum(bool(answer.says) for answer in answers if not answer.right) >= 3
    assert all(answer.says for answer in answers if not answer.right)


@each_step
def test_fails_as_shipped(step, grader):
    result = graded(grader, files.starter(), step)
    assert result.status == ("blocked" if step.after else "failed"), result.message
    if step.after:  # and the earlier step's solution does not give this one away
        earlier = COURSE.solution([COURSE.steps[step.after]])
        assert graded(grader, files.starter() | earlier, step).status == "failed"


@each_step
def test_passes_with_its_own_solution_alone(step, grader):
    result = graded(grader, files.starter() | COURSE.solution([step]), step)
    assert result.status == "passed", result.message


def sampled(step):
    """Two right answers and three wrong ones, and every sixth of the others."""
    right, wrong = ([a for a in ANSWERS if a.step == step and a.right == kind] for kind in (True, False))
    return [*right[:2], *wrong[:3], *(right[2:] + wrong[3:])[5::6]]


def pytest_generate_tests(metafunc):
    if "answer" in metafunc.fixturenames:
        answers = [answer for step in STEPS for answer in sampled(step)] if is_whole_suite(metafunc.config) else ANSWERS
        metafunc.parametrize("answer", answers, ids=lambda answer: f"{answer.step.id}: {answer.name}")


def test_known_answer(answer, grader):
    assert_verdict(grader, answer)


@each_group
def test_solving_a_group_changes_no_other_verdict(group, grader):
    steps = [step for step in STEPS if not step.needs]
    result = grader.grade(files.starter() | COURSE.solution(COURSE.select([group])), steps)
    assert [step.id for step in result.having("passed")] == [step.id for step in steps if step.group == group]
    assert not result.having("error")
    assert not result.notes


def test_shipped_project_parses_and_marks_no_bug(grader):
    assert not grader.parse(files.starter()).problems
    assert not grader.parse(files.starter()).stand_ins
    assert not [path for path, text in files.starter().items() if b"BUG" in text or b"TODO" in text]


@each_group
@settings(max_examples=SEEDS, phases=[Phase.generate])  # one seed is no simpler than another
@given(seed=st.integers())
def test_verdicts_do_not_depend_on_the_seed(group, seed, grader):
    other = Grader(COURSE, grader.checks, World(seed), grader.worker)
    steps = [step for step in COURSE.select([group]) if not step.needs]
    solved = other.grade(COURSE.solved_project(), steps)
    assert [step.message for step in solved.steps if step.status != "passed"] == []
    assert not other.grade(files.starter(), steps).having("passed", "error")
    # A different fiftieth of the answers for each seed.
    answers = [answer for answer in ANSWERS if answer.step in steps]
    for answer in answers[seed % 50 :: 50]:
        assert_verdict(other, answer)


@each_group
def test_a_brief_builds_all_that_its_tests_read(group, grader):
    """dbt runs a test if one of its models is selected, and the test crashes if another was never built."""
    nodes = grader.parse(COURSE.solved_project()).by_id

    def with_ancestors(node):
        return {node.id}.union(*(with_ancestors(nodes[parent]) for parent in node.parents))

    for step in COURSE.select([group]):
        brief = (BUNDLE / step.brief).read_text(encoding="utf-8")
        for command in re.findall(r"^dbt build -s (\+[\w +]+)$", brief, re.MULTILINE):
            built = set()
            for node in nodes.values():
                if f"+{node.data['name']}" in command.split():
                    built |= with_ancestors(node)
                elif node.name in command.split():
                    built.add(node.id)
            tests = [node for node in nodes.values() if node.kind == "test" and built & set(node.parents)]
            unbuilt = {p for test in tests for p in test.parents if p not in built and nodes[p].kind != "source"}
            assert not unbuilt, f"{step.id}: dbt build -s {command}"
