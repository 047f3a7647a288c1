"""A warm grader starts from its last parse. Nothing of an earlier project may linger."""

import os
from contextlib import suppress
from random import Random

import pytest

from mediapulse import files
from mediapulse.answers import known_answers
from mediapulse.errors import Failure
from mediapulse.session import grader_for

SOURCE = "sources: [{name: %s, config: {enabled: %s}, tables: [{name: lingering}]}]"
EXPOSURE = "exposures: [{name: %s_lingering, type: ml, owner: {name: Zoe}}]"


@pytest.mark.parametrize(
    ("saves", "left"),
    [
        ([SOURCE % ("old", "true"), SOURCE % ("new", "true")], ["source.mediapulse.new.lingering"]),
        ([SOURCE % ("old", "false"), SOURCE % ("new", "true")], ["source.mediapulse.new.lingering"]),
        ([EXPOSURE % "old", EXPOSURE % "new"], ["exposure.mediapulse.new_lingering"]),
    ],
)
def test_a_renamed_entry_is_gone(saves, left, grader):
    grader.parse(files.starter())
    for text in saves:
        manifest = grader.parse(files.starter() | {"models/own.yml": text.encode()})
    assert [node.id for node in manifest.all if "lingering" in node.id] == left


ARTICLES = "models/staging/news/stg_news__articles.sql"
MACRO = "{{% macro {}() %}} {} {{% endmacro %}}"
RANDOM_EDITS = [
    {"macros/newest.sql": MACRO.format("newest_first", "updated_at desc")},
    {"macros/newest.sql": MACRO.format("newest_first", "updated_at")},
    {"macros/newest.sql": "{% macro newest_first( %}"},
    {"macros/newest.sql": None},
    {"macros/unique.sql": "{% test unique(model, column_name) %} select 1 where false {% endtest %}"},
    {"macros/unique.sql": None},
    {"macros/alias.sql": "{% macro generate_alias_name(a, node) %}x_{{ node.name }}{{ node.version }}{% endmacro %}"},
    {"macros/alias.sql": None},
]
PROJECT_ENDINGS = [
    "",
    "\nvars: {newest: updated_at desc}",
    "\nvars: {newest: updated_at}",
    "\ndata_tests: {+severity: warn}",
    "\nseeds: {+column_types: {region_code: varchar}}",
    "\nsnapshots: {+hard_deletes: invalidate}",
    "\n\tbroken",
]


def random_edit(rng, course, steps, project):
    solved, step = course.solved_project(), rng.choice(steps)
    match rng.randrange(8):
        case 0 | 1 | 2:
            edited = rng.choice(known_answers(course, step)).applied_to(solved | course.solution([step]))
            changes = {
                path: edited.get(path) for path in edited.keys() | solved.keys() if edited.get(path) != solved.get(path)
            }
        case 3:
            changes = course.solution([step])
        case 4:
            path = rng.choice(step.files)
            changes = {path: rng.choice([None, files.starter().get(path), solved.get(path, b"")[:-40]])}
        case 5:
            order = rng.choice([b"{{ newest_first() }}", b"{{ var('newest', 'updated_at desc') }}"])
            changes = {ARTICLES: solved[ARTICLES].replace(b"updated_at desc", order)}
        case 6:
            changes = {path: text and text.encode() for path, text in rng.choice(RANDOM_EDITS).items()}
        case _:
            changes = {"dbt_project.yml": solved["dbt_project.yml"] + rng.choice(PROJECT_ENDINGS).encode()}
    return {path: text for path, text in sorted((project | changes).items()) if text is not None}


def parses_as_a_first_parse_would(grader, project, mark):
    """A comment in dbt_project.yml is enough to start anew."""
    parses = []
    for version in (project, project | {"dbt_project.yml": project["dbt_project.yml"] + f"\n# {mark}".encode()}):
        with suppress(Failure):
            parses.append({node.id: node.data for node in grader.parse(version).all})
    assert parses[:1] == parses[1:]


COMPANIES = "models/marts/careers/companies.sql"
SHOWS = "models/staging/podcasts/stg_podcasts__shows.sql"
SNAPSHOT = "snapshots/snap_articles.yml"
COMING_AND_GOING = {
    "a model after its YAML": [{COMPANIES: None}, {}],
    "a snapshot after its parent": [{}, {ARTICLES: None}, {ARTICLES: None, SNAPSHOT: None}],
    "a tested model, disabled and enabled": [{SHOWS: b"{{ config(enabled=false) }} select 1 as show_id"}, {}],
}


@pytest.mark.parametrize("name", COMING_AND_GOING)
def test_what_comes_and_goes_leaves_no_trace(name, grader, solved):
    solved["dbt_project.yml"] += f"# {name}".encode()
    for changes in COMING_AND_GOING[name]:
        project = {path: text for path, text in (solved | changes).items() if text is not None}
        parses_as_a_first_parse_would(grader, project, sorted(changes))


@pytest.mark.parametrize("seed", range(int(os.environ.get("MEDIAPULSE_EDIT_SEQUENCES", 2))))
def test_a_warm_verdict_equals_a_cold_one_after_random_edits(grader, workspace, seed):
    rng, course = Random(seed), grader.course
    groups = (
        ["group2"]
        if seed % 2 == 0
        else [rng.choice([name for name in course.groups if name != "group2"] or ["group2"])]
    )
    steps = [step for step in course.select(groups) if not step.needs]
    project = course.solved_project()
    for number in range(10):
        project = random_edit(rng, course, steps, project)
        parses_as_a_first_parse_would(grader, project, (seed, number))
        warm = grader.grade(project, steps)
    with grader_for(workspace) as cold:
        expected = cold.grade(project, steps)
    assert [(a.message, b.message) for a, b in zip(warm.steps, expected.steps, strict=True) if a != b] == []
    assert warm == expected
