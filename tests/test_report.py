"""The report and the feedback pages, in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from mediapulse.cohort import folder, mistakes
from mediapulse.cohort.teams import Cohort, Outcome, Person, Team
from mediapulse.course import BUNDLE, Course
from mediapulse.results import Result, StepResult

COURSE = Course.load(BUNDLE)
STEPS = COURSE.select(["group2"])
MARKUP = "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'>"


def team(name, passed, why="It is wrong.", steps=STEPS):
    """Has passed some steps, is stuck on the next, and has not started the rest."""
    done = [StepResult(s.id, s.title, "passed", s.points, s.points) for s in steps[:passed]]
    rest = [StepResult(s.id, s.title, "failed", 0, s.points, f"{why}\n\nWork in  a.sql") for s in steps[passed:]]
    return Team(name, Outcome(Result(done + rest), not_started=tuple(step.id for step in rest[1:])), name)


TEAMS = [
    team("ants", 1, "37 of 400 rows differ."),
    team("bees", 1, "2 of 400 rows differ."),
    team("cats", 13),
    team(MARKUP, 2, MARKUP),
    team("dogs", 1, steps=STEPS[4:6]),
    Team("eels", Outcome(problem="It is empty."), "eels"),
    Team("foxes", Outcome(problem="Nothing was submitted."), people=(Person("Fox", "fox@example.com"),)),
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("MEDIAPULSE_SKIP_NOTHING"):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium or "chromium")


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a class's report. Afterwards: no script has failed, and nothing but that file was asked for."""
    page, complaints = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or complaints.append(request.url))

    def open_(teams, live=False):
        folder.publish(Cohort(COURSE, teams), tmp_path, live)
        page.clock.install()
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_
    assert page.evaluate("window.ran") is None
    page.close()
    assert not complaints


def test_the_report_shows_who_is_stuck_on_what(opened):
    page = opened(TEAMS)
    assert page.locator("#leaderboard .name").all_inner_texts() == ["cats", "dogs", MARKUP, "ants", "bees"]
    assert page.locator("#leaderboard td:first-child").all_inner_texts() == ["1", "2", "3", "4", "4"]
    states = "cells => cells.map(cell => cell.className)"
    ants, dogs = (page.locator("#map tr", has_text=name).locator("td") for name in ("ants", "dogs"))
    assert ants.evaluate_all(states) == ["passed", "failed", *["unstarted"] * 11]
    assert dogs.evaluate_all(states) == [*[""] * 4, "passed", "failed", *[""] * 7]
    worst = page.locator("#mistakes [data-step]").first
    expect(worst.locator("h3")).to_contain_text("group2/articles")
    expect(worst.locator(".mistake")).to_have_text(["2× 37 of 400 rows differ. ants, bees"])
    expect(page.locator("#attention")).to_contain_text("eels was not graded. It is empty.")
    expect(page.locator("#attention")).to_contain_text("foxes has not submitted. fox@example.com")

    ants.nth(1).click()
    expect(page.locator("dialog details[open] pre")).to_have_text("37 of 400 rows differ. Work in a.sql")
    page.keyboard.press("Escape")
    page.get_by_role("searchbox").fill("FOX@")
    expect(page.locator("#map tbody tr:visible .name")).to_have_text(["foxes"])


def test_names_and_messages_stay_text(opened, tmp_path):
    page = opened([TEAMS[3]])
    page.locator("#mistakes a").click()
    expect(page.locator("dialog h2")).to_contain_text(MARKUP)
    expect(page.locator("dialog details[open] pre")).to_contain_text(MARKUP)
    assert page.evaluate("window.ran ?? document.images.length") == 0
    page.goto(next((tmp_path / "feedback").iterdir()).as_uri())
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("details[open] pre")).to_contain_text(MARKUP)


def test_a_feedback_page_tells_of_no_other_team(tmp_path):
    folder.publish(Cohort(COURSE, TEAMS), tmp_path)
    text = (tmp_path / "feedback" / "ants.html").read_text(encoding="utf-8")
    assert "37 of 400" in text
    assert "bees" not in text


def test_a_live_report_reloads_and_keeps_the_readers_place(opened, tmp_path):
    page = opened(TEAMS, live=True)
    page.get_by_role("searchbox").fill("ants")
    folder.publish(Cohort(COURSE, [team("ants", 5), *TEAMS[1:]]), tmp_path, live=True)
    with page.expect_navigation():
        page.clock.fast_forward(10_000)
    expect(page.locator("#map tbody tr:visible td.passed")).to_have_count(5)


def test_a_thousand_teams_are_still_usable(opened, tmp_path):
    page = opened([team(f"team-{n}", n % 14, f"Mistake {'abcde'[n % 5]}.") for n in range(1000)])
    assert (tmp_path / "report.html").stat().st_size < 2_000_000
    assert page.evaluate("document.body.scrollHeight") < 6000
    page.get_by_role("searchbox").fill("team-999")
    page.locator("#map td.failed:visible").click()
    expect(page.locator("dialog details[open] pre")).to_contain_text("Mistake e.")


def test_a_mistake_is_named_by_its_cause(grade, solved):
    path = "models/staging/news/stg_news__articles.sql"
    oldest = grade(solved | {path: solved[path].replace(b"updated_at desc", b"updated_at")}, "group2/articles")
    semicolon = grade(solved | {path: solved[path] + b";"}, "group2/articles")
    assert mistakes.cause(oldest.message).startswith("You keep an older")
    assert mistakes.cause(semicolon.message).startswith("Remove the semicolon")
