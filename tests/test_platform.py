"""Group 4 works on settings that reach the whole project. They must not reach the other steps."""

import shutil

import pytest
import yaml

from mediapulse import doctor, files
from mediapulse.hunt import catalogue

NAMING = "macros/generate_schema_name.sql"
MARTS = "models/marts/billing/"
BYSTANDERS = ["group2/articles", "group4/lineage"]


def naming(body):
    return {NAMING: f"{{% macro generate_schema_name(custom_schema_name, node) %}}{body}{{% endmacro %}}"}


MISTAKES = {
    "no schema for most nodes": ("schemas", naming("{% if custom_schema_name %}x{% endif %}"), "one name"),
    "an SQL comment in the name": ("schemas", naming("-- the default\n{{ target.schema }}"), "one name"),
    "an unknown name": ("schemas", naming("{{ custom_schema.strip() }}"), f"{NAMING}:"),
    "an unknown name in prod": (
        "schemas",
        naming("{{ oops.strip() if target.name == 'prod' else target.schema }}"),
        f"{NAMING}:",
    ),
    "too few arguments": ("schemas", {NAMING: "{% macro generate_schema_name(name) %}x{% endmacro %}"}, f"{NAMING}:"),
    "no group": ("access", {MARTS + "_billing__groups.yml": None}, "Invalid group 'finance'"),
    "no owner": ("access", {MARTS + "_billing__groups.yml": "groups: [{name: finance}]"}, "owner"),
    "an unknown access": (
        "access",
        {MARTS + "int_credit_checks.yml": "models: [{name: int_credit_checks, config: {access: secret}}]"},
        "secret",
    ),
    "private without a group": (
        "access",
        {MARTS + "int_credit_checks.yml": "models: [{name: int_credit_checks, config: {access: private}}]"},
        "is in none",
    ),
    "three files for two versions": (
        "versions",
        {
            MARTS + "dim_subscribers_v1.sql": "select 1 as id",
            MARTS + "dim_subscribers.yml": "models: [{name: dim_subscribers, versions: [{v: 1}, {v: 2}]}]",
        },
        "dim_subscribers",
    ),
    "one table for two versions": (
        "versions",
        {
            MARTS + "dim_subscribers.yml": "models: [{name: dim_subscribers, config: {alias: dim_subscribers},"
            " versions: [{v: 1, defined_in: dim_subscribers}, {v: 2}]}]"
        },
        "dim_subscribers",
    ),
    "an unknown version": (
        "versions",
        {"models/marts/marketing/plan_mix.sql": "from {{ ref('dim_subscribers', v=3) }}"},
        "version '3'",
    ),
    "a selector without a definition": ("slim-ci", {"selectors.yml": "selectors: [{name: slim_ci}]"}, "selectors.yml"),
    "an empty selectors.yml": ("slim-ci", {"selectors.yml": ""}, "selectors.yml"),
    "a list for a selector file": ("slim-ci", {"selectors.yml": "- name: slim_ci"}, "selectors.yml"),
    "a missing fixture": (
        "unit-tests",
        {
            MARTS + "late_fees.yml": "unit_tests: [{name: a, model: late_fees, given: [],"
            " expect: {format: csv, fixture: fees}}]"
        },
        "fees",
    ),
    "an unknown constraint": (
        "contract",
        {
            MARTS + "fct_invoices.yml": "models: [{name: fct_invoices, config: {contract: {enforced: true}},"
            " columns: [{name: invoice_id, data_type: varchar, constraints: [{type: notnull}]}]}]"
        },
        "Invalid constraint type",
    ),
}


@pytest.mark.parametrize(("step", "edits", "says"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_costs_one_step(step, edits, says, grader, solved):
    edited = solved | {path: text if text is None else text.encode() for path, text in edits.items()}
    project = {path: content for path, content in edited.items() if content is not None}
    result = grader.grade(project, grader.course.select([f"group4/{step}", *BYSTANDERS]))
    failed = {one.id: one for one in result.steps if one.status != "passed"}
    assert [(one.id, one.status) for one in failed.values()] == [(f"group4/{step}", "failed")], failed
    assert says in failed[f"group4/{step}"].message


@pytest.mark.parametrize("target", ["dev", "prod"])
def test_the_schema_macro_moves_only_the_billing_marts_in_prod(target, grader, solved):
    without = {path: content for path, content in solved.items() if path != NAMING}
    before, after = (
        {node.id: node for node in grader.parse(project, target).all if "alias" in node.data}
        for project in (without, solved)
    )
    moved = {key for key, node in after.items() if node.table != before[key].table}
    marts = {key for key, node in after.items() if node.kind == "model" and node.path.startswith(MARTS)}
    assert marts
    assert moved == (marts if target == "prod" else set())


def test_a_submissions_own_package_is_never_used(solved, grade):
    broken = {"dbt_packages/pulse_utils/macros/safe_ratio.sql": b"{% macro safe_ratio(a, b) %}0{% endmacro %}"}
    assert grade(solved | broken, "group4/package").status == "passed"


def test_a_hunt_without_billing_has_no_settings_for_it():
    settings = yaml.safe_load(catalogue.clean_project([catalogue.groups()["group2"]])["dbt_project.yml"])
    assert settings["models"]["mediapulse"]["marts"] == {"+materialized": "table"}


def test_doctor_puts_the_package_back(workspace, grader):
    packages = workspace.project / "dbt_packages"
    shipped = files.read_all(packages)
    shutil.rmtree(packages)
    assert any("They are back" in text for _, text in doctor.findings(workspace, grader))
    assert files.read_all(packages) == shipped != {}
