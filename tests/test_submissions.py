"""Finding submissions, and the project in each, however they were packed."""

import io
import os
import stat
from contextlib import ExitStack
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediapulse import archive, files
from mediapulse.archive import pack
from mediapulse.cohort import submissions
from mediapulse.errors import Refusal

PROJECT = {"dbt_project.yml": b"name: mediapulse", "models/a.sql": b"select 1", "seeds/é.csv": b"a\n1\n"}
OTHER = PROJECT | {"models/a.sql": b"select 2"}


def under(folder, content):
    return {f"{folder}/{path}": text for path, text in content.items()}


WORKSPACE = under("mediapulse_dbt", PROJECT) | {
    "exercises/group2/group.toml": b"",
    "solutions/group4/11_package/dbt_project.yml": b"name: package",
    "mediapulse_dbt/dbt_packages/utils/dbt_project.yml": b"name: utils",
    "mediapulse_dbt/target/compiled/a.sql": b"select 3",
    ".venv/lib/dbt/include/dbt_project.yml": b"name: dbt",
    "env/lib/site-packages/dbt/dbt_project.yml": b"name: dbt",
    "earlier.zip": pack(OTHER),
}
SHAPES = {
    "bare": PROJECT,
    "workspace": WORKSPACE,
    "nested": under("Downloads/final v2", WORKSPACE),
    "renamed": under("our project", PROJECT),
    "with a backup": WORKSPACE | under("backup", OTHER) | under("old/mediapulse_dbt", OTHER),
    "from a Mac": under("x", PROJECT) | under("__MACOSX/x", OTHER) | {"x/models/._a.sql": b"\0", ".DS_Store": b""},
    "a zip inside": {"work.zip": pack(WORKSPACE), "notes.pdf": b"", "slides.zip": pack({"a.png": b""})},
}


def found(path):
    """Each submission's project, or why it has none."""
    projects = {}
    with ExitStack() as cleanup:
        for submission in submissions.find(path, cleanup):
            try:
                projects[submission.name] = submission.read()
            except Refusal as refusal:
                projects[submission.name] = str(refusal)
    return projects


@pytest.fixture(params=["folder", "zip", "folder with the zip", "zip of the folder"])
def delivered(request, tmp_path):
    """A class, as a mentor may hold it."""

    def deliver(content):
        wrapped = {
            "folder": under("class", content),
            "zip": {"class.zip": pack(content)},
            "folder with the zip": {"class/submissions.zip": pack(content)},
            "zip of the folder": {"class.zip": pack(under("class", content) | {"__MACOSX/class/._a": b""})},
        }[request.param]
        files.write(tmp_path, wrapped)
        return next(tmp_path.iterdir())

    return deliver


def test_every_shape_gives_the_same_project(delivered):
    content = {"roster.csv": b"", ".git/HEAD": b""}
    for name, shape in SHAPES.items():
        content |= under(name, shape) | {f"{name} zipped.ZIP": pack(shape)}
    assert found(delivered(content)) == {f"{name}{how}": PROJECT for name in SHAPES for how in ("", " zipped")}


def test_a_canvas_download(delivered):
    path = delivered(
        {
            "lovelaceada_101_9001_work.zip": pack(PROJECT),
            "lovelaceada_101_9002_notes_2_1.pdf": b"",
            "oneilzoë_LATE_102_9003_team_7_2026-1.zip": pack(OTHER),
            "smithjo_103_9004_stg_news__articles.sql": b"select 1",
            "smithjo_104_text.html": b"",
        }
    )
    projects = found(path)
    assert (projects.pop("lovelaceada"), projects.pop("oneilzoë")) == (PROJECT, OTHER)
    assert list(projects) == ["smithjo (103)", "smithjo (104)"]
    assert "only smithjo_103_9004_stg_news__articles.sql" in projects["smithjo (103)"]
    with ExitStack() as cleanup:
        ids = [(s.canvas_id, s.late) for s in submissions.find(path, cleanup)]
    assert ids == [("101", False), ("102", True), ("103", False), ("104", False)]


def test_a_moodle_download(delivered):
    content = {
        "Ada Lovelace_11_assignsubmission_file_/work.zip": pack(WORKSPACE),
        "Ada Lovelace_11_assignsubmission_onlinetext_/onlinetext.html": b"",
        "Zoë O'Neil_12_assignsubmission_file/work.zip": pack(OTHER),
        "Jo Smith_13_assignsubmission_file_work.zip": pack(PROJECT),
    }
    assert found(delivered(content)) == {"Ada Lovelace": PROJECT, "Zoë O'Neil": OTHER, "Jo Smith": PROJECT}


@pytest.mark.parametrize("shape", ["bare", "workspace"])
def test_one_project_is_a_class_of_one(shape, tmp_path):
    files.write(tmp_path, under("a", SHAPES[shape]) | {"b.zip": pack(SHAPES[shape])} | under("c/d", SHAPES[shape]))
    assert [found(tmp_path / name) for name in ("a", "b.zip", "c")] == [{name: PROJECT} for name in "abd"]


def test_names_that_clash_or_look_like_a_platforms_stay_apart(tmp_path):
    zips = dict.fromkeys(["a.zip", "team_1_2026_x.zip", "team_1_2026_y.zip"], pack(OTHER))
    files.write(tmp_path, under("a", PROJECT) | under("mediapulse_dbt", PROJECT) | zips)
    others = dict.fromkeys(["a.zip", "team_1_2026_x", "team_1_2026_y"], OTHER)
    assert found(tmp_path) == {"a": PROJECT, "mediapulse_dbt": PROJECT} | others


def zipped(extra, text=b"x", method=ZIP_DEFLATED, mode=0o644, edit=None):
    """The project with one more entry."""
    buffer = io.BytesIO(pack(PROJECT))
    with ZipFile(buffer, "a") as target:
        info = ZipInfo(extra)
        info.external_attr = mode << 16
        target.writestr(info, text, method)
        for name, value in (edit or {}).items():
            setattr(info, name, value)
    return buffer.getvalue()


BAD_ZIPS = {
    "not a zip": (lambda: b"<html>Please sign in</html>", "damaged or is not a zip"),
    "cut short": (lambda: pack(PROJECT)[:-80], "damaged or is not a zip"),
    "no bytes": (lambda: b"", "damaged or is not a zip"),
    "nothing in it": (lambda: pack({}), "empty"),
    "climbing": (lambda: zipped("models/../../../canary.sql"), "leads out of its folder"),
    "climbing on Windows": (lambda: zipped("..\\..\\canary.sql"), "leads out of its folder"),
    "absolute": (lambda: zipped("/canary.sql"), "leads out of its folder"),
    "a drive": (lambda: zipped("C:canary.sql"), "leads out of its folder"),
    "a link": (lambda: zipped("seeds/b.csv", b"../canary", mode=stat.S_IFLNK), "links are not followed"),
    "a password": (lambda: zipped("seeds/b.csv", edit={"flag_bits": 1}), "password"),
    "bzip2": (lambda: zipped("seeds/b.csv", method=ZIP_BZIP2), "unusual"),
    "a bomb": (lambda: zipped("seeds/b.csv", bytes(11_000_000)), "limit of 10 MB"),
    "a bomb that lies": (lambda: zipped("seeds/b.csv", bytes(11_000_000), edit={"file_size": 9}), "damaged"),
    "too many files": (lambda: pack(PROJECT | {f"models/{n}.sql": b"" for n in range(2000)}), "limit of 2000 files"),
    "a file and a folder": (lambda: zipped("models/a.sql/b.sql"), "both a file and a folder"),
    "a long name": (lambda: zipped(f"models/{'a' * 300}.sql"), "longer than"),
    "two projects": (lambda: pack(under("a", PROJECT) | under("b", OTHER)), "several dbt projects (a/, b/)"),
    "two zips": (lambda: pack({"a.zip": pack(PROJECT), "b.zip": pack(OTHER)}), "several dbt projects"),
    "zips in zips": (lambda: pack({"a.zip": pack({"b.zip": pack({"c.zip": pack(PROJECT)})})}), "zips inside zips"),
}


@pytest.mark.parametrize(("make", "reason"), BAD_ZIPS.values(), ids=BAD_ZIPS)
def test_a_bad_zip_gets_its_reason_and_writes_nothing(make, reason, tmp_path, monkeypatch):
    files.write(tmp_path / "a" / "class", {"bad.zip": make(), "good.zip": pack(PROJECT)})
    monkeypatch.chdir(tmp_path / "a" / "class")
    before = set(tmp_path.rglob("*"))
    projects = found(tmp_path / "a" / "class")
    assert reason in projects["bad"]
    assert projects["good"] == PROJECT
    assert set(tmp_path.rglob("*")) == before


def test_a_zip_with_a_huge_index_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_INDEX_BYTES", 5000)
    files.write(tmp_path, {"a.zip": pack(PROJECT | {f".git/{n}": b"" for n in range(200)}), "b.zip": pack(PROJECT)})
    assert "too many files" in found(tmp_path)["a"]


def test_a_zip_from_powershell(tmp_path):
    files.write(tmp_path, {"a.zip": pack({"x\\" + path.replace("/", "\\"): text for path, text in PROJECT.items()})})
    assert found(tmp_path) == {"a": PROJECT}


@pytest.mark.skipif(os.name == "nt", reason="links and odd names need a privilege on Windows")
def test_folders_that_hold_no_project_get_a_row(tmp_path):
    files.write(tmp_path, under("elsewhere", PROJECT) | {"class/rar.rar": b"", "class/a\x1b[2J\nb/notes.txt": b""})
    for name in ("empty", "inner link"):
        (tmp_path / "class" / name).mkdir()
    for link in ("link", "inner link/mediapulse_dbt"):
        (tmp_path / "class" / link).symlink_to(tmp_path / "elsewhere")
    projects = found(tmp_path / "class")
    assert list(projects) == ["a?[2J b", "empty", "inner link", "link", "rar"]
    words = ["only notes.txt", "is empty", "links are not followed", "links are not followed", "only rar.rar"]
    assert [word in reason for word, reason in zip(words, projects.values(), strict=True)] == [True] * 5


@given(st.lists(st.tuples(st.integers(0, len(pack(PROJECT)) - 1), st.integers(0, 255)), min_size=1, max_size=4))
def test_no_damage_to_a_zip_ends_in_a_traceback(tmp_path_factory, changes):
    damaged = bytearray(pack(PROJECT))
    for place, value in changes:
        damaged[place] = value
    folder = tmp_path_factory.getbasetemp() / "damaged"
    files.write(folder, {"a.zip": bytes(damaged), "b.zip": pack(PROJECT)})
    project = found(folder)["a"]
    assert isinstance(project, str) or set(project.values()) <= set(PROJECT.values())
