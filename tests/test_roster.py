"""The roster, and the files that carry grades to other programs."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediapulse.cohort import exports, pages, roster
from mediapulse.cohort.teams import Cohort, Outcome, Person, Team
from mediapulse.course import BUNDLE, Course
from mediapulse.errors import Refusal
from mediapulse.results import Result, StepResult

COURSE = Course.load(BUNDLE)
ADA, ZOE = Person("Ada Lovelace", "ada@example.com", "Team 1"), Person("O'Neil, Zoë", "zoe@example.com", "Team 2")
CLEAN = 'Team,Name,Email\nTeam 1,Ada Lovelace,ada@example.com\nTeam 2,"O\'Neil, Zoë",zoe@example.com\n'
SEMICOLONS = "Team;Name;Email\nTeam 1;Ada Lovelace;ada@example.com\nTeam 2;O'Neil, Zoë;zoe@example.com\n"
AS_SAVED = {
    "clean": CLEAN,
    "Excel": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "an old Mac": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "a sep line": "sep=;\n" + SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "a title and empty rows": "Spring course,,\n,,\n" + CLEAN + ",,\n\n",
    "padding": SEMICOLONS.replace(";", " ;\u00a0"),
    "other headings": CLEAN.replace("Team,Name,Email", "GROUP,Full name,E-mail address"),
    "other columns": "".join(f";{line};x\n" for line in SEMICOLONS.splitlines()),
    "pasted from a chat": f"```csv\n{CLEAN}```\n",
    "pasted twice": CLEAN + CLEAN,
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "roster.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return roster.read(tmp_path / "roster.csv")

    return read


def team(name, points=10, most=10, status="passed", **more):
    return Team(name, Outcome(Result([StepResult("group2/audit", "Audit", status, points, most)])), name, **more)


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(text, read):
    assert read(text) == [ADA, ZOE]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (b"PK\x03\x04\0\0", "CSV UTF-8"),
        (b"", "row of headings"),
        (CLEAN.partition("\n")[2], "row of headings"),
        ("Team,Email\n", "nobody below"),
        (CLEAN.replace('"', ""), "row 3: more cells than headings"),
        (CLEAN.replace("Ada L", '"Ada L').replace('"O', "O").replace('ë"', "ë"), "row 2: a quote is opened"),
        (CLEAN.replace("ada@", "ada at "), "row 2: 'ada at example.com' is not an email"),
    ],
)
def test_a_roster_that_cannot_be_read_names_the_cause(content, cause, read):
    with pytest.raises(Refusal, match=cause):
        read(content)


@pytest.mark.parametrize("name", ["team-01", "TEAM_1", "lovelaceada", "Ada Lovelace", "ada", "ada@example.com"])
def test_a_submission_finds_its_team_and_the_rest_have_not_submitted(name):
    mate = Person("Jo Smith", "jo@example.com", "team 1")
    teams, warnings = roster.match([team(name)], [ADA, ZOE, mate])
    assert [(t.name, t.status, t.people) for t in teams] == [
        (name, "graded", (ADA, mate)),
        ("Team 2", "not submitted", (ZOE,)),
    ]
    assert not warnings


def test_a_team_may_be_named_without_letters():
    duck, fox = Person("Ada", team="🦆"), Person("Jo", team="🦊")
    assert roster.match([team("🦊")], [duck, fox])[0][0].people == (fox,)


def test_a_doubtful_match_is_not_guessed():
    twins = [Person("Jo Smith", "jo1@example.com"), Person("Jo Smith", "jo2@example.com")]
    teams, warnings = roster.match([team("Jo Smith"), team("team 10"), team("ada"), team("team1")], [ADA, *twins])
    assert [t.people for t in teams[:2]] == [(), ()]
    assert warnings == [
        "Jo Smith matches several people in the roster.",
        "team 10 matches nobody in the roster.",
        "Team 1 has several submissions (ada, team1), so the imports hold none.",
    ]
    assert [score for _, score in rows(exports.moodle_csv(Cohort(COURSE, teams)))[1:]] == ["", "", ""]


def test_canvas_gradebook_in_and_import_out(read):
    people = read(
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n    Points Possible,,,,,10\n"
        '"Smith, Jo",101,007,jo1,A,\n"Smith, Jo",102.0,008,jo2,B,\n"Student, Test",999,,x,A,\n'
    )
    teams, _ = roster.match([team("smithjo", 5, canvas_id="102")], people)
    assert rows(exports.canvas_csv(Cohort(COURSE, teams))) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "MediaPulse"],
        ["Points Possible", "", "", "", "", "10"],
        ["Smith, Jo", "102", "008", "jo2", "B", "5"],
        ["Smith, Jo", "101", "007", "jo1", "A", ""],
    ]


def test_without_a_roster_canvas_ids_come_from_the_file_names_and_scores_share_a_scale():
    teams = [team("a", 10, 20, canvas_id="1"), team("b", 30, 40, canvas_id="2"), team("c", 0, 40, "error")]
    scores = [(row[1], row[-1]) for row in rows(exports.canvas_csv(Cohort(COURSE, teams)))[1:]]
    assert scores == [("", "40"), ("1", "20"), ("2", "30"), ("", "")]


def test_a_step_that_was_not_run_is_no_zero_in_the_spreadsheet():
    content = exports.grades_csv(Cohort(COURSE, [team("Zoë", 0, status="skipped")]))
    assert content.startswith(b"\xef\xbb\xbfname,")
    assert rows(content)[1] == ["Zoë", "", "graded", "", "0", "10", "skipped", ""]


@given(st.text("=+-@ \t;,\"'SUM(1)", min_size=1))
def test_no_cell_is_a_formula(name):
    cohort = Cohort(COURSE, [team(name, people=(Person(name, f"{name}@example.com"),))])
    for export in (exports.grades_csv, exports.canvas_csv, exports.moodle_csv):
        cells = [part for row in rows(export(cohort)) for cell in row for part in cell.split(";")]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


@given(st.sets(st.text("aA./\\-_ é:", min_size=1, max_size=4) | st.sampled_from(["con", "x" * 300]), max_size=20))
def test_each_team_has_a_page_of_its_own(names):
    pages_ = {pages.file_name(team(name)).lower() for name in names}
    assert len(pages_) == len(names)
    assert not [page for page in pages_ if set(page[:-5]) & set("./\\:") or len(page) > 99 or page == "con.html"]
