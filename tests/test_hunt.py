"""Whole hunts. MEDIAPULSE_EVERY_HUNT=1 runs 50 seeds, and not two."""

import json
import os
import re
import shutil
from dataclasses import replace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mediapulse import database, files, hunt_file, warehouse
from mediapulse.cohort import hunts
from mediapulse.cohort.teams import Outcome, Team
from mediapulse.engine.diff import Diff
from mediapulse.errors import Refusal
from mediapulse.hunt import catalogue, writing
from mediapulse.hunt.checks import grader_of
from mediapulse.hunt.drawing import Draw, deal
from mediapulse.workspace import Workspace, create
from mediapulse.world import LAST_DAY

EVERY = os.environ.get("MEDIAPULSE_EVERY_HUNT")
SEEDS = range(1, 51) if EVERY else (1, 2)
ARTICLES = "models/staging/news/stg_news__articles.sql"
MART = "models/marts/content/content_performance.sql"
PAGE = "models/reports/rpt_platform_overview.sql"


def passed(referee, project):
    result = referee.grade(project, referee.course.select())
    assert not result.having("error"), result.having("error")[0].message
    return {step.id for step in result.having("passed")}


@pytest.mark.parametrize("seed", SEEDS)
def test_fixes_earn_half_and_tests_the_rest(seed, grader):
    difficulty = ("easy", "normal", "hard")[seed % 3]
    [(_, hunt)] = deal(grader, seed, 3, difficulty, [], [""])
    assert sum(ticket.distance >= 2 for ticket in hunt.tickets) == {"easy": 0, "normal": 1, "hard": 3}[difficulty]
    referee = grader_of(hunt, grader)
    assert passed(referee, hunt.project()) == set()
    for name, ticket in hunt.by_id.items():
        assert passed(referee, hunt.project([ticket])) == {f"{name}/fix"}
    assert passed(referee, hunt.project(hunt.tickets)) == {f"{name}/fix" for name in hunt.by_id}
    assert passed(referee, hunt.project(hunt.tickets, hunt.tickets)) == set(referee.course.steps)


@pytest.mark.parametrize("group", catalogue.groups() if EVERY else ["group3"])
def test_plain_dbt_is_green_and_shows_the_figures_of_a_hard_hunt(group, grader, cli, tmp_path):
    [(draw, hunt)] = deal(grader, 1, 3 if EVERY else 1, "hard", [group], [""])
    workspace = create(tmp_path, writing.contents(draw, hunt))
    ran = cli("build", "--warn-error", cwd=workspace.project, module="dbt.cli.main")
    assert ran.returncode == 0, ran.stdout
    pages = draw.builds.rows([ticket.mart for ticket in hunt.tickets], [ticket.bug for ticket in hunt.tickets])
    with database.warehouse(workspace.data / warehouse.FILE) as connection:
        for name, days in pages.items():
            assert not Diff(days[LAST_DAY], database.fetch(connection, f"from {name}", 10_000))


@pytest.fixture(scope="module")
def draw(grader):
    return Draw(grader, 7, ["group2"])


@pytest.fixture(scope="module")
def hunt(draw):
    """Duplicates in staging, a mart below it that loses plays, and a snapshot that misses withdrawals."""
    tickets = []
    for name, page in (
        ("group2/articles: rank keeps both copies of a resent version", "rpt_platform_overview"),
        ("group2/engagement: users are not made distinct", "rpt_audience_by_subject"),
        ("group2/snapshot-check: ignores withdrawals", "rpt_show_revisions"),
    ):
        bug = next(bug for bug in draw.bugs if bug.name == name)
        tickets.append(draw.ticket(bug, draw.spoilt(bug, [p for p in draw.pages if p.name == page])[0]))
    return draw.of(tickets, "normal")


@pytest.fixture(scope="module")
def verdict(hunt, grader):
    """verdict(step, edits, fixed) grades the hunt with the first `fixed` fixes and some edits or new files."""
    referee = grader_of(hunt, grader)

    def verdict(step_id, edits, fixed=0):
        project = hunt.project(hunt.tickets[:fixed])
        for path, edit in edits.items():
            text = edit if isinstance(edit, str) else project[path].decode().replace(*edit)
            assert text.encode() != project.get(path)
            project[path] = text.encode()
        return referee.grade(project, referee.course.select([step_id])).steps[0]

    return verdict


def test_an_open_ticket_names_the_mart_and_not_the_cause(verdict):
    result = verdict("ticket1/fix", {ARTICLES: ("with source", "-- Is it here?\nwith source")})
    assert result.status == "failed"
    assert result.message.startswith("Still open. The overview shows")
    assert "rpt_platform_overview has the wrong pieces" in result.message
    assert "stg_news" not in result.message


def test_a_patch_in_the_mart_is_not_enough(verdict):
    distinct = {PAGE: ("select * from", "select distinct * from")}
    result = verdict("ticket1/fix", distinct)
    assert result.status == "failed"
    assert "A patch further down" in result.message
    assert "stg_news" not in result.message
    assert "mended the cause" in verdict("ticket1/fix", {PAGE: ("count(*) as", "count(*) - 3 as")}, fixed=1).message


def test_a_fix_that_spoils_something_else_is_shown_what(verdict):
    result = verdict("ticket1/fix", {ARTICLES: ("    word_count,", "    0 as word_count,")}, fixed=1)
    assert "stg_news__articles has the wrong word_count" in result.message


def test_another_fair_fix_passes_while_another_ticket_is_broken(verdict):
    edits = {
        "models/base_articles.sql": "select distinct * from {{ source('news', 'articles') }}",
        ARTICLES: ("source('news', 'articles')", "ref('base_articles')"),
        MART: "select {{ oops",
    }
    assert verdict("ticket1/fix", edits).status == "passed"
    assert MART in verdict("ticket2/fix", edits).message


def yaml_test(model, column, test="unique"):
    return f"models: [{{name: {model}, columns: [{{name: {column}, data_tests: [{test}]}}]}}]"


UNIT_TEST = """
unit_tests:
  - name: a_resent_version_counts_once
    model: stg_news__articles
    given:
      - input: source('news', 'articles')
        rows: [{article_id: A1, updated_at: "2026-01-01"}, {article_id: A1, updated_at: "2026-01-01"}]
    expect: {rows: [{article_id: A1}]}
"""
ON_ARTICLES, ON_MART = ARTICLES.replace(".sql", ".yml"), MART.replace(".sql", ".yml")
COUNT = "select count(*) from {{ ref('stg_news__articles') }} having count(*) "


@pytest.mark.parametrize(
    ("edits", "says"),
    [
        ({ON_ARTICLES: yaml_test("stg_news__articles", "article_id")}, ""),
        ({ON_MART: yaml_test("content_performance", "content_id"), "tests/always.sql": COUNT + "> 0"}, ""),
        ({"models/unit.yml": UNIT_TEST}, ""),
        ({}, "No test reads"),
        ({ON_ARTICLES: yaml_test("stg_news__articles", "article_id", "not_null")}, "passes with the bug too"),
        ({ON_ARTICLES: yaml_test("stg_news__articles", "article_id", "{unique: {severity: warn}}")}, "only warns"),
        ({"tests/pasted.sql": COUNT + "!= 7"}, "fails on right rows"),
        ({"tests/typo.sql": COUNT + "> (from {{ ref('articles') }})"}, "cannot run"),
    ],
)
def test_a_test_must_fail_with_the_bug_and_only_then(verdict, edits, says):
    result = verdict("ticket1/test", edits, fixed=1)
    assert result.status == ("failed" if says else "passed"), result.message
    assert says in result.message


def test_the_same_seed_gives_the_same_files_and_teams_get_other_bugs(grader):
    [(draw, red), (_, blue)] = deal(grader, 3, 1, "easy", ["group2"], ["red", "blue"])
    [(again, same)] = deal(grader, 3, 1, "easy", ["group2"], ["red"])
    assert writing.contents(draw, red) == writing.contents(again, same)
    assert red.tickets[0].bug != blue.tickets[0].bug


def test_nothing_in_the_workspace_gives_the_answer_away(draw, hunt):
    content = writing.contents(draw, hunt)
    assert {path.split("/")[2] for path in content if path.startswith("data/raw/") and path.count("/") > 2} == {
        "news",
        "podcasts",
        "main_snapshots",
    }
    everything = b"\n".join(content.values()).decode()
    for name, ticket in hunt.by_id.items():
        assert ticket.bug.name.partition(": ")[2] not in everything
        assert hunt.clean[ticket.bug.path] not in everything
        assert ticket.bug.causes[0].encode() not in content[f"exercises/{name}/README.md"] + content["README.md"]


def test_too_many_bugs_are_refused(draw):
    with pytest.raises(Refusal, match="no room in group2"):
        draw.hunt(9, "hard")


def test_as_a_trainee_and_a_mentor(cli, draw, hunt, tmp_path):
    handed_out = create(tmp_path / "handed out", writing.contents(draw, hunt)).root
    mine = Workspace(shutil.copytree(handed_out, tmp_path / "class" / "Zoë's"))

    def on_offer():
        assert cli("build", cwd=mine.project, module="dbt.cli.main").returncode == 0
        show = re.search(r"on offer for (.+)\. The app", hunt.tickets[2].complaint)[1]
        with database.warehouse(mine.data / warehouse.FILE) as connection:
            query = "select episodes_on_offer from rpt_show_revisions where show_name = ?"
            return connection.execute(query, [show]).fetchone()[0]

    wrong, right = map(int, re.findall(r"(?:shows|lists) (\d+)", hunt.tickets[2].complaint))
    assert on_offer() == wrong
    files.write(mine.project, hunt.project(hunt.tickets[2:], hunt.tickets[2:]))
    assert cli("data", "replay", cwd=mine.root).returncode == 0
    assert on_offer() == right

    assert "2 passed" in cli("grader", "-m", "ticket3", cwd=mine.root, module="pytest").stdout
    assert "rpt_platform_overview" in cli("hint", "ticket1/fix", cwd=mine.root).stdout
    assert "+      hard_deletes: invalidate" in cli("hunt", handed_out, "--key", cwd=tmp_path).stdout

    files.write(tmp_path / "class" / "sly", replace(hunt, tickets=hunt.tickets[:1]).project(hunt.tickets))
    cli("cohort", "class", "--out", "out", "--hunts", handed_out, "-j", 1, cwd=tmp_path)
    sly, honest = json.loads((tmp_path / "out" / "results.json").read_bytes())["submissions"]
    assert "not a hunt that was handed out" in sly["problem"]
    assert (honest["points"], honest["max_points"]) == (20, 60)

    assert cli("solution", "ticket1", "--apply", cwd=mine.root).returncode == 2
    assert cli("reset", mine.project / hunt.tickets[2].bug.path, cwd=mine.root).returncode == 0
    assert files.read(mine.project) == hunt.project([], hunt.tickets[2:])


def test_a_cohort_hears_of_swapped_and_unchecked_hunts(hunt):
    red, blue = replace(hunt, team="red"), replace(hunt, team="blue", seed=8)

    def doubts(handed_out, **sent):
        return list(hunts.doubts([Team(name, Outcome(hunt=h.label)) for name, h in sent.items()], handed_out))

    assert doubts([red, blue], red=red, other=blue) == doubts([hunt], a=hunt, b=hunt) == []
    assert doubts([red, blue], red=blue) == [f"red handed in {blue.label}."]
    assert doubts([red, blue], a=blue, b=blue) == [f"a, b handed in {blue.label}."]
    assert "--hunts" in doubts([], a=red)[0]


def test_the_record_survives_editors_and_refuses_edits(hunt):
    text = hunt.to_toml()
    assert hunt_file.parse(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")) == hunt
    outside = replace(hunt, clean=hunt.clean | {"models/../../a.sql": ""}).to_toml()
    for changed in (text.replace(b"normal", b"hard"), text[:-200] + b'"""', b"", b"\xff", outside):
        with pytest.raises(Refusal, match="changed or damaged"):
            hunt_file.parse(changed)
    with pytest.raises(Refusal, match="newer MediaPulse"):
        hunt_file.parse(text.replace(b"format = 1", b"format = 2"))


TESTS = st.sampled_from([["unique"], [{"accepted_values": {"arguments": {"values": ["a", "b"]}}}, "not_null"]])
OPTIONAL = {"description": st.sampled_from(["One line.", "Two\nlines.\n"]), "data_tests": TESTS}
COLUMNS = st.lists(st.fixed_dictionaries({"name": st.just("a")}, optional=OPTIONAL), min_size=1, max_size=3)
MODELS = st.lists(st.fixed_dictionaries({"name": st.just("m")}, optional=OPTIONAL | {"columns": COLUMNS}), min_size=1)


@given(MODELS)
def test_only_tests_are_cut_out_of_yaml(models):
    def kept(entries):
        for entry in entries:
            columns = list(kept(entry.get("columns", [])))
            entry = {k: v for k, v in entry.items() if k not in ("data_tests", "columns")}
            if len(entry := entry | ({"columns": columns} if columns else {})) > 1:
                yield entry

    ordered = [
        {"name": "m"} | m | ({"columns": [{"name": "a"} | c for c in m["columns"]]} if "columns" in m else {})
        for m in models
    ]
    text = yaml.safe_dump({"models": json.loads(json.dumps(ordered))}, sort_keys=False)
    assert (yaml.safe_load(catalogue.without_tests(text)) or {}).get("models", []) == list(kept(models))
