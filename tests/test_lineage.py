"""The lineage pictures, and the page that `check --html` writes."""

import json
from html.parser import HTMLParser
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediapulse import files
from mediapulse.course import Course, Step
from mediapulse.lineage import page, picture
from mediapulse.lineage.layout import HEIGHT, lay_out
from mediapulse.results import Result, StepResult

SVG = "{http://www.w3.org/2000/svg}"
ARTICLES = "models/staging/news/stg_news__articles.sql"


@st.composite
def graphs(draw):
    names = draw(st.permutations([f"n{n}" for n in range(draw(st.integers(0, 14)))]))
    earlier = {name: st.sampled_from(names[:n]) if n else st.nothing() for n, name in enumerate(names)}
    graph = {
        name: draw(st.lists(earlier[name], unique=True, max_size=3 * (name != names[0]))) for name in sorted(names)
    }
    return graph, {name: draw(st.integers(30, 300)) for name in graph}


@given(graphs())
def test_boxes_never_overlap_and_edges_run_rightwards_clear_of_them(case):
    graph, widths = case
    layout = lay_out(graph, widths)
    boxes = layout.boxes
    assert boxes.keys() == graph.keys()
    for name, (x, y, width) in boxes.items():
        assert width >= widths[name] and 0 <= x <= layout.width - width
        assert HEIGHT / 2 <= y <= layout.height - HEIGHT / 2
    for (x, y, width), (u, v, other) in combinations(boxes.values(), 2):
        assert x + width < u or u + other < x or abs(y - v) > HEIGHT
    assert layout.edges.keys() == {(parent, child) for child in graph for parent in graph[child]}
    for (parent, child), points in layout.edges.items():
        assert points[0] == (boxes[parent][0] + boxes[parent][2], boxes[parent][1]) and points[-1] == boxes[child][:2]
        for (a, b), (c, d) in pairwise(points):
            assert a < c
            for x, y, width in boxes.values():
                assert c <= x or a >= x + width or (b == d and abs(b - y) > HEIGHT / 2)


def verdicts(grader, statuses, selectors=(), message=""):
    """A result in which every step has failed, but for those given."""
    steps = grader.course.select(selectors)
    return Result([StepResult(s.id, s.title, statuses.get(s.id, "failed"), 0, s.points, message) for s in steps])


def labels(drawn):
    """The second line of each box, by the first."""
    boxes = ElementTree.fromstring(drawn.svg).iter(f"{SVG}a")
    return dict([text.text for text in box.iter(f"{SVG}text")] for box in boxes)


def test_each_box_tells_its_steps_status_in_words(grader):
    result = verdicts(grader, {"group2/articles": "passed", "group2/seed-types": "passed"}, ["group2"])
    drawn = picture.pictures(grader, files.starter(), result)
    assert list(drawn) == ["group2"]
    assert labels(drawn["group2"]).items() >= {
        ("news.articles", "source"),
        ("stg_news__authors", "view"),
        ("stg_news__articles", "✓✗ 1 of 2 passed · view"),
        ("region_codes", "✓ passed · seed"),
        ("snap_articles", "✗ failed · not created yet"),
    }


def test_a_step_that_was_not_graded_is_not_shown_as_passed(grader, solved):
    drawn = picture.pictures(grader, solved, verdicts(grader, {"group2/articles": "passed"}, ["group2/articles"]))
    assert labels(drawn["group2"])["stg_news__articles"] == "✓? 1 of 2 passed · view"
    assert labels(drawn["group2"])["snap_articles"] == "? not graded · snapshot"


def test_the_solved_project_is_drawn_whole_with_every_node_in_a_group(grader, solved):
    drawn = picture.pictures(grader, solved, verdicts(grader, {}))
    assert list(drawn) == list(grader.course.groups)
    shown = {name: detail for one in drawn.values() for name, detail in labels(one).items()}
    kinds = ("model", "seed", "snapshot", "source")
    assert shown.keys() >= {node.name for node in grader.parse(solved).all if node.kind in kinds and node.enabled}
    assert not [name for name, detail in shown.items() if detail.endswith(("created yet", "unreadable"))]


def test_moved_broken_and_extra_files_are_drawn_for_what_they_are(grader, solved):
    solved["models/stg_news__articles.sql"] = solved.pop(ARTICLES)
    solved["models/marts/content/views_by_category.sql"] = b"select {{ oops("
    solved["snapshots/snap_episodes.yml"] = b"snapshots: ["
    solved["models/helper.sql"] = b"select * from {{ ref('region_codes') }}, {{ ref('typo') }}"
    solved["models/alone.sql"] = b"select 1"
    drawn = picture.pictures(grader, solved, verdicts(grader, {}))
    assert labels(drawn["group2"]).items() >= {
        ("stg_news__articles", "✗✗ failed · view"),
        ("views_by_category", "✗ failed · unreadable"),
        ("snap_episodes", "✗ failed · unreadable"),
        ("helper", "view"),
        ("typo", "not created yet"),
    }
    assert labels(drawn["other"]) == {"alone": "view"}


def test_steps_that_list_no_files_as_in_a_bug_hunt_give_one_picture_that_points_at_nothing(grader, solved, monkeypatch):
    step = Step("ticket1/fix", "ticket1", "Wrong views", 10, 30, [], [])
    monkeypatch.setattr(grader, "course", Course(grader.course.root, {"ticket1": step.title}, {step.id: step}))
    monkeypatch.setattr(picture, "MAX_BOXES", 1000)
    (drawn,) = picture.pictures(grader, solved, verdicts(grader, {})).values()
    assert labels(drawn)["stg_news__articles"] == "view" and "failed" not in drawn.svg


def test_a_picture_past_the_limit_or_of_no_project_says_why(grader, solved, monkeypatch):
    result = verdicts(grader, {}, ["group2"])
    monkeypatch.setattr(picture, "MAX_BOXES", 5)
    assert "past the limit of 5 nodes" in page.render(grader, solved, result)
    del solved["dbt_project.yml"]
    assert "There is no lineage to draw. mediapulse_dbt/dbt_project.yml is missing" in page.render(
        grader, solved, result
    )


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_trainees_text_stays_text_and_the_page_needs_nothing_else(grader, solved):
    odd = '<b>Zoë & "co"</b> {{ 1 }}'
    source = {"name": "odd", "tables": [{"name": "<u>&\x07", "identifier": "articles"}], "schema": "news"}
    solved["models/odd.yml"] = json.dumps({"sources": [source]}).encode()
    result = Result(verdicts(grader, {}, ["group2"], message=odd).steps, notes=[odd])
    shown = Page(page.render(grader, solved, result))
    assert shown.text.count(odd) == len(result.steps) + 1
    assert "odd.<u>&?" in shown.text and "odd.<u>&?" in labels(picture.pictures(grader, solved, result)["group2"])
    assert not shown.tags & {"b", "u", "script", "link", "img"}
    ids = {f"#{value}" for name, value in shown.attributes if name == "id"}
    assert ids >= {value for name, value in shown.attributes if name in ("href", "src")} > {"#group2"}


def test_check_writes_the_page_beside_its_usual_output(cli, workspace):
    done = cli("check", "group2/articles", "--json", "--html", "out/report.html", cwd=workspace.root)
    assert done.returncode == 1
    shown = Page((workspace.root / "out" / "report.html").read_text(encoding="utf-8"))
    assert json.loads(done.stdout)["steps"][0]["message"] in shown.text
    assert "svg" in shown.tags


@pytest.mark.parametrize("name", ["group2", f"mediapulse_dbt/{ARTICLES}"])
def test_check_writes_the_page_over_nothing_but_a_page(cli, workspace, name):
    before = files.read_all(workspace.root)
    done = cli("check", "--html", name, cwd=workspace.root)
    assert done.returncode == 2 and "ends in .html" in done.stderr
    assert files.read_all(workspace.root) == before
