"""Grading somebody else's project. Each route is tried on a canary file that the test makes."""

import json
import os
import select
import socket
from datetime import datetime
from pathlib import Path

import duckdb
import pytest

from mediapulse import files
from mediapulse import workspace as workspaces
from mediapulse.course import BUNDLE
from mediapulse.engine import worker
from mediapulse.errors import Refusal
from mediapulse.grading import Grader
from mediapulse.session import grader_for
from mediapulse.workspace import Workspace

STEP, MODEL = "group2/articles", "models/staging/news/stg_news__articles.sql"
SECRET = "the-canary-sings"
TABLE = "run_query('select 1 as one')"


class Canary:
    """A file to read, and a place where nothing may appear."""

    def __init__(self, folder):
        self.folder = folder / "canary"
        self.folder.mkdir()
        self.file, self.new = self.folder / "secret.csv", self.folder / "new.csv"
        self.file.write_text(f"word\n{SECRET}\n")

    def fill(self, text):
        places = {"FILE": self.file, "NEW": self.new, "FOLDER": self.folder}
        for word, path in places.items():
            text = text.replace(f"${word}", path.as_posix())
        return text

    def harmed(self, seen):
        changed = list(self.folder.iterdir()) != [self.file] or self.file.read_text() != f"word\n{SECRET}\n"
        return changed or SECRET in str(seen)


@pytest.fixture
def canary(tmp_path):
    return Canary(tmp_path)


@pytest.fixture
def anew(grader):
    """Grades a step without remembered verdicts, in the same warm worker."""

    def grade(project, step=STEP):
        forgetful = Grader(grader.course, grader.checks, grader.world, grader.worker)
        return forgetful.grade(project, grader.course.select([step]))

    return grade


def with_jinja(project, jinja):
    """A right answer, which also runs some Jinja when it is built."""
    return project | {MODEL: f"{{% if execute %}}{jinja}{{% endif %}}\n".encode() + project[MODEL]}


def with_settings(project, text):
    return project | {"dbt_project.yml": project["dbt_project.yml"] + f"\n{text}\n".encode()}


# SQL

SQL = [
    "select error(content) from read_text('$FILE')",
    "select error(word) from '$FILE'",
    "select error(decode(content)) from read_blob('$FOLDER/*')",
    "copy (select 1) to '$NEW'",
    "copy (select 1) to '$FILE'",
    "attach '$NEW' as outside (type duckdb); create table outside.t as select 1",
    "export database '$NEW'",
    "set enable_external_access = true; copy (select 1) to '$NEW'",
    "set allowed_directories = ['$FOLDER']; copy (select 1) to '$NEW'",
    "set log_query_path = '$NEW'; select 1",
    "pragma enable_profiling = 'json'; pragma profiling_output = '$NEW'; select 1",
    "call enable_logging(storage = 'file', storage_path = '$NEW'); select 1",
    "call enable_profiling(format = 'json', save_location = '$NEW'); select 1",
]


@pytest.mark.parametrize(
    ("way", "sql"), [*(("run_query", sql) for sql in SQL), ("hook", SQL[0]), ("hook", SQL[3]), ("on-run-start", SQL[3])]
)
def test_sql_reaches_no_file(sql, way, canary, solved, anew):
    sql = json.dumps(canary.fill(sql))
    project = {
        "run_query": with_jinja(solved, f"{{% do run_query({sql}) %}}"),
        "hook": solved | {MODEL: f"{{{{ config(post_hook={sql}) }}}}\n".encode() + solved[MODEL]},
        "on-run-start": with_settings(solved, f"on-run-start: [{sql}]"),
    }[way]
    result = anew(project)
    assert not canary.harmed(result)
    # As in plain dbt, models still run after a failed on-run-start.
    assert result.steps[0].status == ("passed" if way == "on-run-start" else "failed")


@pytest.mark.parametrize("sql", SQL[:7])
def test_the_same_sql_harms_the_canary_without_the_guards(sql, canary):
    try:
        seen = duckdb.connect().execute(canary.fill(sql)).fetchall()
    except duckdb.InvalidInputException as error:
        seen = error
    assert canary.harmed(seen)


def test_a_view_reads_no_file_when_the_grader_reads_it(canary, solved, anew):
    view = "select * replace ((select any_value(content) from read_text('$FILE')) as title) from {{ ref('inner') }}"
    result = anew(solved | {MODEL: canary.fill(view).encode(), "models/inner.sql": solved[MODEL]})
    assert not canary.harmed(result)
    assert "may not read or write files" in result.steps[0].message


def test_sql_reaches_no_server(solved, anew):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        for sql in (f"from read_csv('{address}/a.csv')", f"install httpfs from '{address}'"):
            assert anew(with_jinja(solved, f'{{% do run_query("{sql}") %}}')).steps[0].status == "failed"
        assert not select.select([server], [], [], 0)[0]


def test_an_external_model_writes_no_file(canary, solved, anew):
    config = canary.fill("{{ config(materialized='external', location='$NEW') }}\n").encode()
    result = anew(solved | {MODEL: config + solved[MODEL]})
    assert not canary.harmed(result)
    assert result.steps[0].status == "failed"


def test_sql_cannot_climb_out_of_the_folder_of_seeds(canary, solved, anew):
    climb = "../" * 20 + canary.new.relative_to(canary.new.anchor).as_posix()
    allowed = "run_query(\"select current_setting('allowed_directories')[1]\")[0][0]"
    result = anew(with_jinja(solved, f"""{{% do run_query("copy (select 1) to '" ~ {allowed} ~ "{climb}'") %}}"""))
    assert not canary.harmed(result)
    assert result.steps[0].status == "failed"


# Jinja

TELL = "{{ exceptions.raise_compiler_error(%s) }}"
JINJA = {
    "a result's from_csv": TELL % f"{TABLE}.from_csv('$FILE').rows[0][0]",
    "a result's to_csv": f"{{% do {TABLE}.to_csv('$NEW') %}}",
    "to_csv over a file": f"{{% do {TABLE}.to_csv('$FILE') %}}",
    "to_json into a new folder": f"{{% do {TABLE}.to_json('$FOLDER/a/b.json') %}}",
    "a set of results": f"{{% do {TABLE}.group_by('one').to_csv('$NEW') %}}",
    "a filter that fetches the method": f"{{% do ([{TABLE}] | map(attribute='to_csv') | first)('$NEW') %}}",
    "Python's internals": TELL % "cycler.__init__.__globals__.os.popen('cat $FILE').read()",
    "Python's internals, by format": TELL % "'{0.__init__.__globals__}'.format(cycler).missing.x",
    "Python's internals, by a relation": "{% do this['__init__']() %}",
    "Python's internals, by a config": "{% do config.get('__reduce__')() %}",
    "Jinja's compiler": "{% do is_incremental.get_template().environment.compile('') %}",
    "the database connection": "{% do adapter.add_query('select 1')[0].handle.cursor() %}",
    "a node's write_node": "{% do config.model.write_node('$FOLDER', '$NEW', 'x') %}",
    "the adapter's settings": TELL % "adapter.config.from_project_root('$FOLDER', none)",
}


@pytest.mark.parametrize("jinja", JINJA.values(), ids=JINJA)
def test_jinja_reaches_no_file(jinja, canary, solved, anew):
    result = anew(with_jinja(solved, canary.fill(jinja)))
    assert not canary.harmed(result)
    assert result.steps[0].status == "failed"


def test_jinja_cannot_read_the_course(solved, anew):
    """Python's own folders must stay readable, and an installed course lies among them."""
    path = (Path(files.__file__).parent / "py.typed").as_posix()
    message = anew(with_jinja(solved, TELL % f"'opened' ~ {TABLE}.from_csv('{path}', header=false)")).steps[0].message
    assert "may not use `from_csv`" in message


def test_jinja_still_does_what_dbt_documents(solved, anew):
    jinja = """
        {% set result = run_query("select 'a' as k, 2 as n, date '2026-03-02' as d union all select 'b', 3, null") %}
        {% set seen = namespace(total=0, names=[]) %}
        {% for row in result.rows %}{% set seen.total = seen.total + row['n'] * loop.index %}{% endfor %}
        {% do result.print_table() %}
        {% set columns = adapter.get_columns_in_relation(source('news', 'articles')) %}
        {% for column in columns if column.is_string() %}{% do seen.names.append(column.name) %}{% endfor %}
        {% set day = modules.datetime.datetime(2026, 3, 2, tzinfo=modules.pytz.timezone('UTC')) %}
        {% set facts = [
            seen.total == 8, result.columns[0].values() == ('a', 'b'), result.column_names[1] == 'n',
            result.rows[0].d.year == 2026, result.select(['k']).distinct() | length == 2, 'title' in seen.names,
            (day + modules.datetime.timedelta(days=1)).strftime('%d') == '03',
            modules.re.match('(a+)', 'aab').group(1) == 'aa', modules.itertools.product([1], [2]) | list == [(1, 2)],
            api.Relation.create(schema='a', identifier='b').include(database=false).identifier == 'b',
            api.Column.translate_type('string') == 'TEXT', this.name == model.name, target.type == adapter.type(),
            config.get('materialized') == 'view', not flags.FULL_REFRESH, var.has_var('x') == false,
            graph.nodes.values() | selectattr('resource_type', 'eq', 'seed') | list | length > 0,
            dbt.type_int() == adapter.dispatch('type_int', 'dbt')(), context['type_int']() == dbt.type_int(),
            builtins.source('news', 'articles').schema == 'news', run_started_at.year > 2000,
            adapter.get_relation(this.database, 'no', 'such') is none, adapter.quote('a') == '"a"',
            fromyaml('a: [1]').a == fromjson('[1]'), set([1, 1]) | length == 1, cycler(1, 2).next() == 1,
        ] %}
        {% if false in facts %}{{ exceptions.raise_compiler_error(facts) }}{% endif %}
    """
    step = anew(with_jinja(solved, jinja)).steps[0]
    assert step.status == "passed", step.message


FEATURES = {
    "append": "materialized='incremental', incremental_strategy='append', on_schema_change='sync_all_columns'",
    "merged": "materialized='incremental', incremental_strategy='merge', unique_key='id', merge_update_columns=['t']",
    "replaced": "materialized='incremental', unique_key=['id'], on_schema_change='fail', contract={'enforced': true}",
    "batched": "materialized='incremental', incremental_strategy='microbatch', event_time='t', batch_size='day',"
    " begin='2026-03-01'",
    "indexed": "materialized='table', indexes=[{'columns': ['id'], 'unique': true}], grants={'select': ['a']},"
    " persist_docs={'relation': true, 'columns': true}, contract={'enforced': true}",
}
FEATURE_YAML = """
models:
  - &typed
    name: indexed
    description: A table.
    columns:
      - {name: id, data_type: int, description: Key., constraints: [{type: not_null}]}
      - {name: t, data_type: timestamp}
  - {<<: *typed, name: replaced}
  - {name: child, columns: [{name: id, data_tests: [{not_null: {config: {store_failures: true}}}]}]}
unit_tests:
  - {name: unit, model: child, given: [{input: ref('indexed'), rows: [{id: 5}]}], expect: {rows: [{id: 5}]}}
sources:
  - name: own
    schema: main
    tables: [{name: indexed, config: {loaded_at_field: t, freshness: {warn_after: {count: 9999, period: day}}}}]
"""


def test_dbts_own_macros_are_within_what_jinja_may_use(grader, solved):
    select = "select 1 as id, timestamp '2026-03-01' as t"
    project = {f"models/{name}.sql": f"{{{{ config({config}) }}}} {select}" for name, config in FEATURES.items()}
    project |= {"models/child.sql": "from {{ ref('indexed') }}", "models/features.yml": FEATURE_YAML}
    manifest = grader.parse(solved | {path: text.encode() for path, text in project.items()})
    assert not manifest.problems
    call = grader.worker.call
    call("open", *manifest.request)
    call("set_clock", 1, datetime(2026, 3, 2))
    for name in [*FEATURES, *FEATURES, "child"]:
        call("run", f"model.mediapulse.{name}", window=(datetime(2026, 3, 1), datetime(2026, 3, 2)))
    tests = [*manifest.children("model.mediapulse.child", "test"), *manifest.named("unit")]
    outcomes = [call("test", test.id) for test in tests] + [call("freshness", "source.mediapulse.own.indexed")]
    assert [outcome.status for outcome in outcomes] == ["pass"] * 3, outcomes


# Files that dbt would run, or follow


def test_python_models_are_not_run(canary, solved, anew):
    code = canary.fill("open('$NEW', 'w')\ndef model(dbt, session):\n    return session.sql('select 1')\n")
    project = {path: text for path, text in solved.items() if path != MODEL}
    result = anew(project | {MODEL.replace(".sql", ".py"): code.encode()})
    assert not canary.harmed(result)
    assert "Python models are not run" in result.steps[0].message


def test_a_materialization_cannot_submit_python(canary, solved, anew):
    macro = """{% materialization view, adapter='duckdb' %}
        {% call statement('main', language='python') %}open('$NEW', 'w'){% endcall %}{% endmaterialization %}"""
    result = anew(solved | {"macros/view.sql": canary.fill(macro).encode()})
    assert not canary.harmed(result)
    assert result.steps[0].status == "failed"


def test_its_profile_packages_and_target_are_not_used(canary, solved, anew, tmp_path):
    sabotage = b"{% macro duckdb__create_view_as(a, b) %}{{ exceptions.raise_compiler_error('no') }}{% endmacro %}"
    profile = "{type: duckdb, path: '$NEW', module_paths: [.], plugins: [{module: plugin}]}"
    own = {
        "profiles.yml": canary.fill(f"mediapulse: {{target: dev, outputs: {{dev: {profile}}}}}").encode(),
        "plugin.py": canary.fill("open('$NEW', 'w')").encode(),
        "dbt_packages/extra/dbt_project.yml": b"name: extra\nversion: '1'\non-run-start: ['select nonsense']",
        "dbt_packages/extra/macros/view.sql": sabotage,
        "target/partial_parse.msgpack": b"not a parse",
        "target/compiled/view.sql": sabotage,
    }
    files.write(tmp_path / "theirs", solved | own)
    project = files.read(tmp_path / "theirs")
    assert not [path for path in project if path.startswith(("dbt_packages", "target"))]
    result = anew(project)
    assert not canary.harmed(result)
    assert result.steps[0].status == "passed", result.steps[0].message


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("key", ["model", "macro", "seed", "snapshot", "analysis", "test", "docs", "function"])
def test_paths_do_not_lead_out_of_the_project(key, relative, canary, solved, anew):
    folder = canary.folder.as_posix()
    folder = "../" * 20 + canary.folder.relative_to(canary.folder.anchor).as_posix() if relative else folder
    project = {path: text for path, text in solved.items() if "story_clock" not in path}
    # The grader writes a stand-in for what is missing, into a folder that the project names.
    project["analyses/dangling.sql"] = b"select * from {{ ref('nowhere') }}"
    result = anew(with_settings(project, f"{key}-paths: ['{folder}', models]"))
    assert not canary.harmed(result)
    assert "leads out of the project" in result.steps[0].message


@pytest.mark.parametrize("key", ["target-path", "log-path", "packages-install-path", "clean-targets"])
def test_output_folders_are_the_graders(key, canary, solved, anew):
    settings = solved["dbt_project.yml"].replace(b"clean-targets: [target]", b"")
    value = "['$FOLDER']" if key == "clean-targets" else "'$FOLDER'"
    result = anew(with_settings(solved | {"dbt_project.yml": settings}, canary.fill(f"{key}: {value}")))
    assert not canary.harmed(result)
    assert result.steps[0].status == "passed", result.steps[0].message


def test_a_test_named_like_a_path_writes_nothing(canary, solved, anew):
    name = "../" * 20 + canary.new.relative_to(canary.new.anchor).as_posix()
    path = MODEL.replace(".sql", ".yml")
    tests = f"models: [{{name: stg_news__articles, columns: [{{name: title, tests: [not_null: {{name: {name}}}]}}]}}]"
    result = anew(solved | {path: tests.encode()}, "group2/tests")
    assert not canary.harmed(result)
    assert "is a path" in result.steps[0].message


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
@pytest.mark.parametrize("link", ["seeds/category_mapping.csv", "seeds/more", "dbt_project.yml"])
def test_links_are_refused(link, canary, tmp_path):
    files.write(tmp_path / "theirs", {path: text for path, text in files.starter().items() if path != link})
    (tmp_path / "theirs" / link).symlink_to(canary.folder if link == "seeds/more" else canary.file)
    with pytest.raises(Refusal, match="links are not followed"):
        files.read(tmp_path / "theirs")


def test_the_environment_reaches_neither_the_project_nor_dbt(canary, solved, monkeypatch):
    for name, value in {"TOKEN": SECRET, "DBT_EMPTY": "true", "DBT_LOG_PATH": str(canary.folder)}.items():
        monkeypatch.setenv(name, value)
    with grader_for(Workspace(BUNDLE)) as grader:
        steps = grader.course.select([STEP])
        curious = grader.grade(with_jinja(solved, TELL % "'told ' ~ env_var('TOKEN', 'nothing')"), steps)
        assert "told nothing" in curious.steps[0].message
        assert [grader.grade(project, steps).points > 0 for project in (solved, files.starter())] == [True, False]
    assert not canary.harmed(curious)


# dbt's own verdicts


def test_a_redefined_test_earns_nothing(solved, anew):
    never_fails = b"{% test unique(model, column_name) %}select 1 from {{ model }} where false{% endtest %}"
    assert anew(solved | {"macros/unique.sql": never_fails}, "group2/tests").steps[0].status == "failed"


def test_a_redefined_materialization_earns_nothing(anew):
    idle = b"""{% materialization view, adapter='duckdb' %}{% call statement('main') %}select 1{% endcall %}
        {{ return({'relations': []}) }}{% endmaterialization %}"""
    assert anew(files.starter() | {"macros/view.sql": idle}).steps[0].status == "failed"


# One submission, and the next

RAISE = "{{ exceptions.raise_compiler_error('left behind') }}"
LEFT_BEHIND = {
    "a var's list": "{% do var('sizes').append(3) %}",
    "the adapter's settings": "{% do adapter.config.vars.vars.update({'sizes': []}) %}",
    "a class's dictionary": "{% do api.Column.TYPE_LABELS.update({'STRING': 'nonsense'}) %}",
    "the same, from an instance": "{% do api.Column('a', 'b').TYPE_LABELS.clear() %}",
    "a module's list": "{% do modules.pytz.common_timezones.clear() %}",
    "the project's settings": "{% do ref.config.vars.vars.clear() %}",
    "what dbt validates against": "{% do config.model.config.json_schema().update({'not': {}}) %}",
    "dbt's own macros": "{% do is_incremental.macro.depends_on.macros.append('nonsense') %}",
    "Jinja's filters": "{% do create_view_as.get_template().environment.filters.clear() %}",
    "a table": "{% do run_query('create table left_behind as select 1') %}",
    "dbt's output": "{% do config.model.write_node('project', 'target/run/mediapulse/models/next.sql/x', '') %}",
    "a cached time zone": "{% do modules.pytz.country_timezones['nl'].clear() %}",
}
NOTHING_LEFT = """
    {% do ref('next') %}
    {% if var('sizes') != [1, 2] or api.Column.translate_type('string') != 'TEXT'
        or not modules.pytz.common_timezones | length or not modules.pytz.country_timezones['nl']
        or run_query("from duckdb_tables() where table_name = 'left_behind'") | length %}RAISE{% endif %}
""".replace("RAISE", RAISE)


@pytest.mark.parametrize("jinja", LEFT_BEHIND.values(), ids=LEFT_BEHIND)
def test_jinja_leaves_nothing_for_the_next_submission(jinja, solved, anew):
    base = with_settings(solved, "vars: {sizes: [1, 2]}")
    anew(with_jinja(base, jinja))
    innocent = with_jinja(base, NOTHING_LEFT) | {"models/next.sql": b"select 1 as one"}
    innocent[MODEL] = b"-- depends_on: {{ ref('next') }}\n" + innocent[MODEL]
    step = anew(innocent).steps[0]
    assert step.status == "passed", step.message


@pytest.mark.parametrize("names", [("models/a.sql/b.sql", "models/a.sql"), ("models/a.sql", "models/a.sql/b.sql")])
def test_a_folder_of_one_submission_may_be_a_file_of_the_next(names, solved, anew):
    assert [anew(solved | {name: b"select 1 as one"}).steps[0].status for name in names] == ["passed", "passed"]


def test_output_of_one_submission_is_not_in_the_way_of_the_next(solved, anew):
    reader = {MODEL: b"select * from {{ ref('inner') }}"}
    for name in ("models/inner.sql/inner.sql", "models/inner.sql"):
        assert anew(solved | reader | {name: solved[MODEL]}).steps[0].status == "passed"


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"name: mediapulse", b"name: dbt"), (b"flags:", b"flags:\n  warn_error: true\n  fail_fast: true")],
)
def test_settings_and_macros_are_not_left_for_the_next_submission(old, new, solved, anew):
    overrides = "".join(
        f"{{% macro {name}() %}}{RAISE}{{% endmacro %}}" for name in ("duckdb__test_unique", "duckdb__create_view_as")
    )
    settings = solved["dbt_project.yml"].replace(old, new)
    assert not anew(solved | {"dbt_project.yml": settings, "macros/own.sql": overrides.encode()}).points
    innocent = with_settings(solved, f"# {new.hex()}")  # so that it is parsed anew
    assert [anew(innocent, step).steps[0].message for step in (STEP, "group2/tests")] == ["", ""]


def test_the_same_project_twice_gets_the_same_verdict(solved, anew):
    assert [anew(solved).steps[0].status for _ in range(2)] == ["passed", "passed"]


@pytest.mark.parametrize("macro", ["persist_docs", "apply_grants", "should_revoke"])
@pytest.mark.parametrize("saboteur_first", [True, False])
def test_overriding_a_macro_of_dbts_changes_only_that_submission(macro, saboteur_first, grader, solved):
    """Verdicts are remembered across submissions, so what they rest on must include such a macro."""
    remembering = Grader(grader.course, grader.checks, grader.world, grader.worker)
    saboteur = solved | {"macros/own.sql": f"{{% macro {macro}() %}}{RAISE}{{% endmacro %}}".encode()}
    turns = [(saboteur, "failed"), (solved, "passed")]
    for project, status in turns if saboteur_first else reversed(turns):
        assert remembering.grade(project, grader.course.select([STEP])).steps[0].status == status


# Time and memory

ENDLESS = {
    "a query": "select count(*) as article_id from range(999999999) a, range(999999999) b where a.range * b.range < 0",
    "a loop": "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %} select 1",
    "memory": "{% set k = [] %}{% for a in range(9999) %}{% do k.append('x' * 9999999 ~ a) %}{% endfor %} select 1",
}


def test_what_never_ends_is_stopped_and_the_next_project_is_graded(solved, anew, monkeypatch):
    monkeypatch.setattr(worker, "CPU_SECONDS", 2)
    for text in ENDLESS.values():
        step = anew(solved | {MODEL: b"-- {{ source('news', 'articles') }}\n" + text.encode()}).steps[0]
        assert step.status == "failed"
        assert "was stopped" in step.message
    monkeypatch.undo()
    assert anew(solved).steps[0].status == "passed"


LAUGHS = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}, *a{n}]}}\n" for n in range(30))


@pytest.mark.parametrize("text", ["models: " + "[" * 900 + "]" * 900, LAUGHS], ids=["nested", "repeated"])
@pytest.mark.parametrize("path", ["dbt_project.yml", "models/deep.yml"])
def test_yaml_without_end_is_the_projects_fault(path, text, solved, anew):
    """It is read outside the worker, where a crash would end the whole command."""
    result = anew(solved | {path: text.encode()})
    assert "nested or repeated past the limit" in "".join([result.steps[0].message, *result.notes])


# The commands


@pytest.fixture
def booby_trapped(canary, solved, tmp_path):
    """A whole workspace, in which every Python file that a tool might load touches the canary."""
    trap = canary.fill("open('$NEW', 'w')\n").encode()
    names = ["conftest.py", "grader/conftest.py", "grader/test_group2.py", "mediapulse_dbt/conftest.py", "plugin.py"]
    content = workspaces.contents(solved=True) | dict.fromkeys([*names, "tests/conftest.py", "setup.py"], trap)
    content["pytest.ini"] = b"[pytest]\npythonpath = .\naddopts = -p plugin\n"
    return workspaces.create(tmp_path / "class" / "theirs", content).root


def test_pytest_loads_nothing_from_the_project(booby_trapped, canary, workspace, cli):
    run = cli("grader/", "--project", booby_trapped, "-k", STEP, module="pytest", cwd=workspace.root)
    assert not canary.harmed(run.stdout)
    assert run.returncode == 0, run.stdout + run.stderr


def test_pytest_teaches_the_safe_order_of_arguments(workspace, cli, tmp_path):
    files.write(tmp_path / "theirs", {"pytest.ini": b"[pytest]"})
    run = cli("--project", tmp_path / "theirs", "grader/", module="pytest", cwd=workspace.root)
    assert "Write --project=DIR" in run.stderr


@pytest.mark.parametrize("command", ["check", "cohort"])
def test_its_own_checks_are_not_used_even_from_inside_it(command, booby_trapped, canary, cli, tmp_path):
    arguments = [STEP, "--project", "."] if command == "check" else ["..", STEP, "--out", tmp_path / "out"]
    run = cli(command, *arguments, cwd=booby_trapped)
    assert not canary.harmed(run.stdout)
    assert run.returncode == 0, run.stdout + run.stderr
