"""What people really do to a dbt project. What dbt reads correctly passes. What it misreads or refuses
fails the step that owns the file, and no other, with a message that names the file and the cause."""

# ruff: noqa: E501  (one case a line)

import json
import os
import shutil

import pytest

from mediapulse import database, files, warehouse
from mediapulse.engine import worker

ARTICLES = "models/staging/news/stg_news__articles.sql"
ARTICLE_TESTS = "models/staging/news/stg_news__articles.yml"
MART = "models/marts/content/content_performance.sql"
SEED = "seeds/category_mapping.csv"
SNAPSHOT = "snapshots/snap_articles.yml"
OWNERS = {ARTICLES: "articles", ARTICLE_TESTS: "tests", MART: "mart", SEED: "seed", SNAPSHOT: "snapshot"}


def swap(old, new):
    def edit(path, text):
        assert old in text
        return {path: text.replace(old, new).encode()}

    return edit


def saved_as(encoding, comment=""):
    return lambda path, text: {path: (text + comment).replace("\n", "\r\n").encode(encoding)}


def rewritten(change):
    return lambda path, text: {path: change(text).encode()}


def moved(*places):
    return lambda path, text: {path: None} | dict.fromkeys(places, text.encode())


def beside(extra):
    return lambda path, text: extra


def graded(grader, solved, path, edit):
    edited = solved | edit(path, solved[path].decode())
    project = {path: content for path, content in edited.items() if content is not None}
    return grader.grade(project, grader.course.select(["group2"]))


FINE = {
    **{f"BOM and CRLF in {path}": (path, saved_as("utf-8-sig")) for path in (*OWNERS, "dbt_project.yml")},
    "trailing blank lines": (SEED, rewritten(lambda text: text + "\n\n")),
    "no final newline": (SEED, rewritten(str.rstrip)),
    "a capitalised header": (SEED, swap("category,category_group", "Category,Category_Group")),
    "every cell quoted": (SEED, rewritten(lambda t: "".join('"' + r.replace(",", '","') + '"\n' for r in t.splitlines()))),
    "tests: for data_tests:": (ARTICLE_TESTS, swap("data_tests:", "tests:")),
    "no arguments:": (ARTICLE_TESTS, swap("              arguments:\n", "")),
    "a key of one's own": (ARTICLE_TESTS, swap("    columns:", "    owner: Zoë\n    columns:")),
    ".yaml": (ARTICLE_TESTS, moved("models/staging/news/stg_news__articles.yaml")),
    "a moved model": (ARTICLES, moved("models/elsewhere/stg_news__articles.sql")),
    "a semicolon in a comment": (ARTICLES, rewritten(lambda text: text + "-- done;")),
    "notes that dbt never reads": (ARTICLES, beside({"notes/old.sql": b"{{ \xff", "README.md": b"caf\xe9"})),
    "an ignored draft": (ARTICLES, beside({".dbtignore": b"drafts/\n", "models/drafts/stg_news__articles.sql": b"{%"})),
    "another profile": ("dbt_project.yml", swap("profile: mediapulse", "profile: work")),
}  # fmt: skip


@pytest.mark.parametrize(("path", "edit"), FINE.values(), ids=FINE)
def test_what_dbt_reads_correctly_passes(grader, solved, path, edit):
    result = graded(grader, solved, path, edit)
    assert [step.message for step in result.steps if step.status != "passed"] == []
    assert result.notes == []


WRONG = {
    "semicolons": (SEED, swap(",", ";"), ".csv:1", "saved with semicolons"),
    "tabs": (SEED, swap(",", "\t"), ".csv:1", "saved with tabs"),
    "sep=": (SEED, rewritten(lambda text: "sep=,\n" + text), ".csv:1", "1 | sep=,"),
    "a title": (SEED, rewritten(lambda text: "Our groups\n" + text), ".csv:1", "1 | Our·groups"),
    "a title from a spreadsheet": (SEED, rewritten(lambda text: "Groups,\n" + text), ".csv:1", "title"),
    "padding": (SEED, swap("sport,", "sport, "), ".csv:8", "8 | sport,·lifestyle"),
    "a no-break space": (SEED, swap("sport,", "sport\xa0,"), ".csv:8", "sport<nbsp>,"),
    "a no-break space inside": (SEED, swap("world,current ", "world,current\xa0"), ".csv:3", "current<nbsp>affairs"),
    "semicolons, with commas in the values": (SEED, rewritten(lambda t: t.replace(",", ";").replace(" ", ",")), "saved with semicolons"),
    "a decimal comma": (SEED, swap("sport,lifestyle", 'sport,"0,15"'), ".csv:8", "decimal point"),
    "mixed line ends": (SEED, swap("lifestyle\n", "lifestyle\r\n"), SEED, "all to LF"),
    "YAML from a web page": (ARTICLE_TESTS, swap("    columns:", "\xa0 \xa0 columns:"), ".yml:4", "<nbsp> <nbsp> columns"),
    "a no-break space in a list": (ARTICLE_TESTS, swap("- unique", "-\xa0unique"), ".yml:7", "-<nbsp>unique"),
    "YAML in a fence": (ARTICLE_TESTS, rewritten(lambda text: f"```yaml\n{text}```"), ".yml:1", "backticks"),
    "SQL in a fence": (ARTICLES, rewritten(lambda text: f"```sql\n{text}```"), ".sql:1", "backticks"),
    "a blank description": (ARTICLE_TESTS, swap("- name: status", "- name: status\n        description:"), ".yml:10", "`description` has no value"),
    "tests without dashes": (ARTICLE_TESTS, swap("- unique\n          - not_null", "unique"), ".yml:7", "`data_tests` to hold a list"),
    "a column without a name": (ARTICLE_TESTS, swap("- name: status", "- description: x"), ".yml:9", "'name' is a required"),
    "bare commas": (SEED, rewritten(lambda text: text + ",\n,\n"), ".csv:12", "row of NULLs"),
    "an unquoted comma": (SEED, swap("world,current affairs", "world,current, affairs"), ".csv:3", "double quotes"),
    "an empty seed": (SEED, rewritten(lambda _: ""), ".csv", "empty"),
    "a workbook": (SEED, moved("seeds/category_mapping.xlsx"), ".xlsx", "Save it as CSV"),
    "a seed among the models": (SEED, moved("models/category_mapping.csv"), "models/category_mapping.csv", "folder"),
    "a misspelt seed": (SEED, moved("seeds/category_mappings.csv"), "category_mappings", "typo"),
    "test:": (ARTICLE_TESTS, swap("data_tests:", "test:"), ".yml:6", "`test`", "`tests`"),
    "column:": (ARTICLE_TESTS, swap("columns:", "column:"), ".yml:4", "`column`", "`columns`"),
    "data-tests:": (ARTICLE_TESTS, swap("data_tests:", "data-tests:"), "`data-tests`", "`data_tests`"),
    "model:": (ARTICLE_TESTS, swap("models:", "model:"), ".yml:1", "`models`"),
    "columns: twice": (ARTICLE_TESTS, swap("      - name: status", "    columns:\n      - name: status"), "twice"),
    "materialised in YAML": (ARTICLE_TESTS, swap("    columns:", "    config: {materialised: table}\n    columns:"), "`materialized`"),
    "materialised": (ARTICLES, rewritten(lambda text: "{{ config(materialised='table') }}\n" + text), ".sql:1", "`materialized`"),
    "YAML for no model": (ARTICLE_TESTS, swap("stg_news__articles", "stg_news__article"), "mean stg_news__articles?"),
    ".yml.txt": (ARTICLE_TESTS, moved(f"{ARTICLE_TESTS}.txt"), "articles.yml.txt", "Rename"),
    "schema.yml.txt": (ARTICLE_TESTS, moved("models/schema.yml.txt"), "models/schema.yml.txt", "Rename"),
    ".sql.txt": (ARTICLES, moved(f"{ARTICLES}.txt"), "articles.sql.txt", "Rename"),
    "an empty model": (ARTICLES, rewritten(lambda _: "\n"), ARTICLES, "empty"),
    "a deleted model": (ARTICLES, moved(), "no model called stg_news__articles"),
    "a table typed by hand": (ARTICLES, swap("{{ source('news', 'articles') }}", "news.articles"), "source('news', 'articles')", "lineage"),
    "a duplicate key": (SNAPSHOT, swap("ref('stg_news__articles')", "source('news', 'articles')"), "several current rows"),
    "a NULL key": (SNAPSHOT, swap("unique_key: article_id", "unique_key: published_at"), "several current rows"),
    "updated_at::date": (SNAPSHOT, swap("updated_at: updated_at", "updated_at: updated_at::date"), "same day"),
    "Windows-1252": (ARTICLES, saved_as("cp1252", "-- café"), f"{ARTICLES}:27", "Save it as UTF-8"),
    "a Windows-1252 seed": (SEED, saved_as("cp1252", "café,lifestyle"), SEED, "Save it as UTF-8"),
    "UTF-16": (ARTICLE_TESTS, saved_as("utf-16"), ARTICLE_TESTS, "Save it as UTF-8"),
    "UTF-16 with no BOM": (ARTICLES, saved_as("utf-16-le"), ARTICLES, "Save it as UTF-8"),
    "a trailing semicolon": (ARTICLES, swap("recency = 1", "recency = 1;"), ".sql:26", "Remove the semicolon"),
    "a tab": (ARTICLE_TESTS, swap("      - name: status", "\t- name: status"), ".yml:9", "<tab>", "indentation"),
    "bad indentation": (ARTICLE_TESTS, swap("      - name: status", "     - name: status"), ".yml:9", "indentation"),
    "data_tests outdented": (
        ARTICLE_TESTS,
        rewritten(lambda _: "models:\n  - name: stg_news__articles\n    columns:\n      - name: x\n    data_tests: [unique]"),
        ".yml:5",
        "indentation",
    ),
    "an unknown test": (ARTICLE_TESTS, swap("not_null", "notnull"), ARTICLE_TESTS, "notnull"),
    "described twice": (ARTICLE_TESTS, moved(ARTICLE_TESTS, "models/schema.yml"), ARTICLE_TESTS, "models/schema.yml"),
    "a misspelt ref": (MART, swap("stg_news__articles", "stg_news_articles"), ".sql:3", "mean stg_news__articles?"),
    "a misspelt source": (ARTICLES, swap("'articles'", "'article'"), ".sql:3", "mean news.articles?"),
    "a ref without quotes": (MART, swap("'stg_news__articles'", "stg_news__articles"), MART, "quotes"),
    "unclosed Jinja": (ARTICLES, swap(") }}", ") }"), ".sql:3", "3 | select"),
    "a model that reads itself": (MART, swap("ref('category_mapping')", "ref('content_performance')"), MART, "cycle"),
    "a hub macro": (ARTICLES, swap("    title,", "    {{ dbt_utils.star('x') }},"), ".sql:18", "dbt_utils"),
    "dateadd": (ARTICLES, swap("    title,", "    dateadd(day, 1, updated_at),"), ".sql:18", "interval"),
    "iff": (ARTICLES, swap("    title,", "    iff(true, title, null),"), ".sql:18", "if(condition"),
    "nvl": (ARTICLES, swap("    title,", "    NVL(title, ''),"), ".sql:18", "coalesce"),
    "to_char": (ARTICLES, swap("    title,", "    to_char(updated_at, 'YYYY'),"), ".sql:18", "strftime"),
    "initcap": (ARTICLES, swap("    title,", "    initcap(title),"), ".sql:18", "upper("),
    "a string in double quotes": (ARTICLES, swap("recency = 1", 'status != "draft"'), ".sql:26", "write 'draft'"),
    "curly quotes": (ARTICLES, swap("recency = 1", "status != ‘draft’"), ".sql:26", "straight"),
    "one name in two folders": (ARTICLES, moved(ARTICLES, "models/old/stg_news__articles.sql"), ARTICLES, "models/old/"),
    "a Python model": (ARTICLES, moved(ARTICLES.replace(".sql", ".py")), "articles.py", "SQL"),
}  # fmt: skip


@pytest.mark.parametrize("case", WRONG.values(), ids=WRONG)
def test_a_mistake_costs_its_own_step_and_names_the_cause(grader, solved, case):
    path, edit, *words = case
    result = graded(grader, solved, path, edit)
    assert [step.id for step in result.having("failed", "error")] == [f"group2/{OWNERS[path]}"]
    message = result.having("failed")[0].message.partition("Work in")[0]
    assert [word for word in words if word not in message] == [], message
    assert len(message.splitlines()) < 30


def test_a_broken_file_that_no_step_owns_is_only_a_note(grader, solved):
    result = graded(grader, solved, ARTICLES, beside({"models/scratch.sql": b"{{ oops"}))
    assert result.exit_code == 0
    assert "models/scratch.sql:1" in result.notes[0]


def test_broken_sources_fail_the_steps_that_read_them(grader, solved):
    sources = "models/staging/news/_news__sources.yml"
    result = graded(grader, solved, sources, swap("    tables:", "\ttables:"))
    assert [step.id for step in result.having("failed")] == ["group2/audit", "group2/articles"]
    assert all(f"{sources}:5" in step.message for step in result.having("failed"))


def test_a_broken_macro_is_named_by_the_step_that_calls_it(grader, solved):
    solved["macros/tidy.sql"] = b"{% macro tidy(x) %} {{ x }} {% endmacor %}"
    result = graded(grader, solved, ARTICLES, swap("    title,", "    {{ tidy('title') }},"))
    assert [step.id for step in result.having("failed")] == ["group2/articles"]
    assert "macros/tidy.sql" in result.having("failed")[0].message


@pytest.mark.parametrize("text", [b"name: [", b"", b"name: my project", b"name: x\nmodel-paths: 3", b"\xff\xfen\0"])
def test_a_broken_dbt_project_yml_gets_one_short_message(grader, solved, text):
    result = grader.grade(solved | {"dbt_project.yml": text}, grader.course.select(["group2"]))
    assert not result.having("passed", "error")
    (message,) = {step.message for step in result.having("failed")}
    assert "dbt_project.yml" in message
    assert len(message.splitlines()) < 8


def test_a_runaway_costs_one_step(grader, solved, monkeypatch):
    monkeypatch.setattr(worker, "CPU_SECONDS", 2)
    endless = b"select * from {{ source('news', 'articles') }}, range(100000000000) r where r.range = -word_count * random() - 1"
    result = grader.grade(solved | {ARTICLES: endless}, grader.course.select(["group2/articles", "group2/episodes"]))
    assert [step.status for step in result.steps] == ["failed", "passed"]
    assert "was stopped" in result.steps[0].message


def test_a_messy_machine_changes_no_verdict_and_no_file(cli, workspace, tmp_path):
    course = workspace.course
    files.write(workspace.project, course.solution(course.select(["group2"])))
    junk = (".ipynb_checkpoints/stg_news__articles-checkpoint.sql", ".DS_Store", "._x.sql", "~$x.csv")
    files.write(workspace.project, {f"{folder}/{name}": b"\0\xff{{" for name in junk for folder in ("models", "seeds")})
    files.write(workspace.project, {"target/partial_parse.msgpack": b"from another folder"})
    (workspace.project / ".dbtignore").unlink()
    files.write(tmp_path, {".dbt/profiles.yml": b"work: {target: prod, outputs: {prod: {type: snowflake}}}"})
    warehouse.ensure(workspace.data)
    root = shutil.move(workspace.root, workspace.root.with_name("moved (Zoë's)"))
    before = files.read_all(root)
    settings = {"DBT_TARGET": "prod", "DBT_PROFILES_DIR": "/nowhere", "DBT_FULL_REFRESH": "true", "DBT_EMPTY": "true"}
    settings |= {"TZ": "America/Los_Angeles", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    settings |= {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    with database.warehouse(root / "data" / warehouse.FILE):  # as a notebook would hold it
        ran = cli("check", "group2", "--json", cwd=root / "mediapulse_dbt" / "models", env=os.environ | settings)
    assert (ran.returncode, json.loads(ran.stdout)["notes"]) == (0, []), ran.stdout + ran.stderr
    assert files.read_all(root) == before


@pytest.mark.parametrize("command", [("data", "advance"), ("data", "reset"), ("sql", "select 1")])
def test_a_locked_warehouse_names_its_holder(cli, workspace, command):
    warehouse.ensure(workspace.data)
    with database.warehouse(workspace.data / warehouse.FILE):
        ran = cli(*command, cwd=workspace.root)
    assert ran.returncode == 2
    assert f"PID {os.getpid()}" in ran.stderr
    assert "Nothing was changed" in ran.stderr
    assert warehouse.ensure(workspace.data) == 1


def test_doctor_advises_a_full_refresh_of_stale_tables(cli, workspace):
    incremental = "{{ config(materialized='incremental') }} select 1 as a"
    files.write(workspace.project, {"seeds/pairs.csv": b"a,b\nx,y\n", "models/growing.sql": incremental.encode()})
    built = cli("build", "-s", "pairs", "growing", "region_codes", cwd=workspace.project, module="dbt.cli.main")
    assert built.returncode == 0, built.stdout
    files.write(
        workspace.project, {"seeds/pairs.csv": b"b,a\ny,x\n", "models/growing.sql": f"{incremental}, 2 as b".encode()}
    )
    ran = cli("doctor", cwd=workspace.root)
    assert ran.returncode == 1
    assert "dbt seed --full-refresh -s pairs" in ran.stdout
    assert "dbt run --full-refresh -s growing" in ran.stdout
    assert "region_codes" not in ran.stdout
