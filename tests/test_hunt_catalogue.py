"""Proves the bugs that hunts draw on, one at a time. MEDIAPULSE_EVERY_HUNT=1 proves all, and not a sample."""

import os
from functools import cache

import pytest

from mediapulse.answers import known_answers
from mediapulse.hunt import catalogue
from mediapulse.hunt.checks import grader_of
from mediapulse.hunt.drawing import KINDS, Draw

COURSE = catalogue.course()
TAGGED = [a for step in COURSE.select() for a in known_answers(COURSE, step) if a.bug]
EVERY = os.environ.get("MEDIAPULSE_EVERY_HUNT")


@cache
def draw_of(grader, group):
    return Draw(grader, 0, [group])


@cache
def reversed_draw_of(grader, group):
    """The same data, with every source's rows in the opposite order."""
    draw = Draw(grader, 0, [group])
    for name, rows_on in draw.world.raw.items():
        draw.world.raw[name] = lambda day, rows_on=rows_on: rows_on(day).with_rows(rows_on(day).rows[::-1])
    return draw


@pytest.mark.parametrize("group", catalogue.groups())
def test_every_bug_has_a_cause_a_page_and_a_test(group, grader):
    draw = draw_of(grader, group)
    assert not draw.builds.project().manifest.problems
    assert not draw.builds.project().manifest.stand_ins
    for bug in draw.bugs:
        assert bug.kind in KINDS, bug.name
        assert bug.text != draw.builds.clean[bug.path], bug.name
        assert draw.pages_for(bug, True) or draw.pages_for(bug, False), bug.name
        assert draw.groups[0].tests.keys() & set(bug.causes), bug.name
    assert len({(bug.path, bug.text) for bug in draw.bugs}) == len(draw.bugs)


def test_there_are_bugs_of_every_kind_in_every_group():
    assert len(TAGGED) >= 40
    assert {answer.step.group for answer in TAGGED} == set(COURSE.groups) == set(catalogue.groups())
    assert {answer.bug for answer in TAGGED} == set(KINDS)


@pytest.mark.parametrize("answer", TAGGED if EVERY else TAGGED[::45], ids=lambda a: f"{a.step.id}: {a.name}")
def test_bug_shows_and_its_key_closes_the_ticket(answer, grader):
    draw = draw_of(grader, answer.step.group)
    bug = next(bug for bug in draw.bugs if bug.name == f"{answer.step.id}: {answer.name}")
    figures = draw.spoilt(bug, draw.pages_for(bug, True) + draw.pages_for(bug, False))
    assert figures, "no page shows it"
    # A figure that hangs on how a tie is broken might not be the one that the trainee's own dbt gives.
    other = reversed_draw_of(grader, answer.step.group)
    assert [other.value(figure, [bug]) for figure in figures] == [draw.value(figure, [bug]) for figure in figures]

    hunt = draw.of([draw.ticket(bug, figures[0])], "normal")
    referee = grader_of(hunt, grader)
    for project, statuses in (
        (hunt.project(), ["failed", "blocked"]),
        (hunt.project(hunt.tickets), ["passed", "failed"]),
        (hunt.project(hunt.tickets, hunt.tickets), ["passed", "passed"]),
    ):
        steps = referee.grade(project, referee.course.select()).steps
        assert [step.status for step in steps] == statuses, "\n".join(step.message for step in steps)
