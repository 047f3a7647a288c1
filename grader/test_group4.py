"""Group 4: the platform team."""

from datetime import date
from decimal import Decimal
from itertools import cycle, pairwise

from mediapulse.checks import Failure, step
from mediapulse.checks.contracts import Contract, one_value, removed, renamed, retyped, shared_key
from mediapulse.checks.data_tests import Change, null_in, set_value
from mediapulse.checks.generic_tests import GenericTest, Use
from mediapulse.checks.governance import Exposure, Governed, Versions, lands_in
from mediapulse.checks.masking import Personal, keeps_addresses, masks_addresses, masks_any_address
from mediapulse.checks.packages import follows_release
from mediapulse.checks.selection import PullRequest, Selector
from mediapulse.checks.thresholds import Thresholds
from mediapulse.checks.unit_tests import Mutant, UnitTests

SUBSCRIBERS, TICKETS = "stg_billing__subscribers", "stg_billing__tickets"
INVOICES, REFUNDS = "stg_billing__invoices", "stg_billing__refunds"
OTHER_TARGET, OTHER_SCHEMA = "prod_preview", "ci"  # in the grader's profile only


@step("group4/lineage")
def test_lineage(project, world):
    """Staging reads sources, marts read models, and no number changes."""
    refunds = project.model(REFUNDS)
    refunds.reads_from("billing.refunds")
    refunds.has_rows(world.group4.stg_billing__refunds(), "refund_id")

    monthly, by_country = project.model("monthly_billings"), project.model("billings_by_country")
    for mart in (monthly, by_country):
        for name in (name for name, node in mart.upstream().items() if node.kind == "source"):
            raise Failure(
                f"{mart.name} reads the source {name}, past staging, be it directly or through a new model.\n\n"
                "It has to repeat staging's cleaning, and will miss the next fix that is made there."
            )
    monthly.reads_from(INVOICES, REFUNDS)
    causes = {
        "The amounts are a hundred times too small. What unit does staging hand over?":
            lambda d: d.changed and all(0 < (g["billed"] or 0) < e["billed"] / 50 for e, g in d.changed),
        "An invoice can have several refunds, or none, and counts once either way.": lambda d: "invoices" in d.columns,
        "The numbers must be what they were before the change.": bool,
    }  # fmt: skip
    monthly.has_rows(world.group4.monthly_billings(), "billing_month", causes)
    by_country.reads_from(INVOICES, SUBSCRIBERS)
    causes = {"The numbers must be what they were before the change.": bool}
    by_country.has_rows(world.group4.billings_by_country(), "country", causes)


@step("group4/generic-test")
def test_generic_test(project, world):
    """within_range works with any bounds, and guards the invoices."""
    inside = "A test returns the rows that break its rule, and this value keeps it."
    bound, null = "A bound itself is within the range.", "A NULL is not out of range. That is not_null's job."
    below, above = "That is below the lower bound.", "That is above the upper bound."
    zero = "0 is a bound like any other, but Jinja's `if` takes it for false."
    unbounded = "Where a bound is left out, there is no limit on that side."
    rounded = "This column holds whole numbers. A bound that is quoted, or cast to the column's type, gets rounded."
    test = GenericTest(project, "within_range")
    test.behaves(
        Use(
            {"min_value": -2.5, "max_value": 7.5},
            accepts={3: inside, -2.5: bound, 7.5: bound, None: null},
            rejects={-2.501: below, 7.501: above},
        ),
        Use({"min_value": 0}, accepts={0: bound, 10**24: unbounded, None: null}, rejects={-0.001: zero}),
        Use({"max_value": 0}, accepts={0: bound, -(10**24): unbounded, None: null}, rejects={0.001: zero}),
        Use({"min_value": 0.4, "max_value": 2.6}, {1: inside, 2: inside}, {0: rounded, 3: rounded}, kind="integer"),
    )
    test.is_used_on(INVOICES, "discount_pct", "amount")
    tests = project.tests_on(INVOICES)
    tests.catch(
        set_value(INVOICES, "discount_pct", "-1", "a discount_pct of -1"),
        set_value(INVOICES, "discount_pct", "101", "a discount_pct of 101"),
        set_value(INVOICES, "amount", "-0.01", "an amount of -0.01"),
        *(
            set_value(INVOICES, column, "-1", f"-1 as the {column} of {which}", where)
            for column in ("discount_pct", "amount")
            for which, where in (
                ("an open invoice", "paid_on is null and discount_pct is null"),
                ("a paid invoice", "paid_on is not null and discount_pct > 0"),
                ("the newest invoice", "issued_on = (select max(issued_on) from {this})"),
            )
        ),
    )
    tests.allow(set_value(INVOICES, "amount", "99999999", "a very large amount"), null_in(INVOICES, "discount_pct"))


@step("group4/severity")
def test_severity(project, world):
    """Silent up to 2 missing countries, a warning up to 10, then an error; old sign-ups do not count."""

    def missing(rows, day="2025-09-01"):
        sql = (
            "update {this} set country = 'NL' where country is null;"
            f" update {{this}} set country = null, signed_up_on = date '{day}'"
            f" where rowid in (select rowid from {{this}} order by rowid limit {rows})"
        )
        return Change(SUBSCRIBERS, f"{rows} subscribers without a country who signed up on {day}", sql)

    counts = "`warn_if` and `error_if` are each compared with the number of failing rows."
    stops = f"{counts} `severity: warn` ignores `error_if`."
    alarm = Thresholds(project.tests_on(SUBSCRIBERS), spotless=missing(0))
    alarm.answer(missing(40), "fail", stops)
    alarm.answer(missing(40, "2019-05-01"), "pass", "The old form did not ask. Keep its sign-ups out of the test.")
    alarm.answer(missing(40, "2024-12-31"), "pass", "That was the last day of the old form.")
    alarm.answer(missing(40, "2025-01-01"), "fail", "That was the first day of the new form.")
    alarm.answer(missing(40, "2026-03-06"), "fail", "Every sign-up since the new form counts.")
    for rows in range(1, 12):
        alarm.answer(missing(rows), "pass" if rows <= 2 else "warn" if rows <= 10 else "fail", counts)
    flood = Change(
        SUBSCRIBERS,
        "2,000 new subscribers without a country",
        f"{missing(1).sql}; insert into {{this}} select one.* replace ('N' || n as subscriber_id)"
        " from {this} as one, range(1999) as copies (n) where country is null",
    )
    alarm.answer(flood, "fail", stops)
    for change in (missing(40), missing(2), flood):
        alarm.store(change, failing="select subscriber_id from {this} where country is null")

    try:
        built = project.model(SUBSCRIBERS).rows()
    except Failure:
        return  # masking owns the SQL, and reports that
    lacking = sum(row["country"] is None for row in world.group4.stg_billing__subscribers())
    if sum(row.get("country") is None for row in built) < lacking:
        raise Failure(f"The SQL of {SUBSCRIBERS} fills in or drops missing countries, so no test can see them.")


@step("group4/contract")
def test_contract(project, world):
    """The build stops when fct_invoices breaks a promise."""
    invoices = project.model("fct_invoices")
    contract = Contract(invoices)
    promised = world.group4.fct_invoices()
    invoices.has_rows(promised, "invoice_id", {"The rows must stay as they were, to the cent.": bool})
    invoices.reads_from(INVOICES)
    contract.promises(promised.columns, only=True)
    constraint = "A data test finds this after the table is replaced. A constraint refuses it before."
    contract.stops(
        retyped("amount_due", "double"),
        renamed("paid_on", "paid_at"),
        removed("subscriber_id"),
        *(one_value(name, "NULL", constraint) for name in ("invoice_id", "subscriber_id", "issued_on", "amount_due")),
        shared_key("invoice_id", constraint),
        one_value("amount_due", "-0.01", "A rule of your own about values is a constraint of the type `check`."),
    )
    contract.allows(one_value("amount_due", "99999999.99", "The promise sets no ceiling. Enforce it, and no more."))
    # Every real price comes to whole cents, but 10.01 less 25% is 7.5075, and 9.99 less 25% is 7.4925.
    billed, prices = world.group4.stg_billing__invoices(), cycle([("10.01", "7.51"), ("9.99", "7.49")])
    amount, due = {}, {}
    for row, price in zip(billed, prices, strict=False):
        amount[row["invoice_id"]], due[row["invoice_id"]] = map(Decimal, price)
    repriced = (row | {"amount": amount[row["invoice_id"]], "discount_pct": 25} for row in billed)
    invoices.has_rows(
        promised.with_rows(row | {"amount_due": due[row["invoice_id"]]} for row in promised),
        "invoice_id",
        {"Round to the nearest cent.": bool},
        given={INVOICES: billed.with_rows(repriced)},
        when="With every invoice at 10.01 or 9.99, less 25%, ",
    )


@step("group4/unit-tests")
def test_unit_tests(project, world):
    """The unit tests pass on late_fees, and fail on each wrong version of it."""
    edge = "An off-by-one shows only at the edge. Give it a row on each side."
    rule = "Each rule needs a row in `given` that only this rule decides, and the column that it decides in `expect`."
    UnitTests(project, "models/marts/billing/late_fees.sql").catch(
        Mutant("unpaid invoices get a row", "invoices.paid_on is not null", "true", rule),
        Mutant("an early payment gets a negative days_late", "paid_on), 0)", "paid_on), -9999)", rule),
        Mutant("the days of grace end a day early", "<= 7", "<= 6", edge),
        Mutant("the days of grace last a day longer", "<= 7", "<= 8", edge),
        Mutant("the fee is a flat 5.00", "amount * 0.10", "5", rule),
        Mutant("the fee is 20% of the amount", "* 0.10", "* 0.20", rule),
        Mutant("the fee has no ceiling", "0.10, 5)", "0.10, 99999999)", rule),
        Mutant("students pay the fee too", "plan = 'student_monthly'", "false", rule),
    )


@step("group4/versions")
def test_versions(project, world):
    """v2 is the latest, while v1 keeps its columns, its table and its reader."""
    versions = Versions(project, "dim_subscribers", latest=2)
    old, new = versions.model(1), versions.model(2)
    before, after = world.group4.dim_subscribers_v1(), world.group4.dim_subscribers_v2()
    old.has_rows(before, "subscriber_id", {"Version 1 must not change at all.": bool})
    if list(old.rows().columns) != list(before.columns):
        raise Failure(
            f"Version 1 has the columns {', '.join(old.rows().columns)}. It had {', '.join(before.columns)}.\n\n"
            "A spreadsheet that selects them all notices a new column, and a new order."
        )
    causes = {"The period is the last word of the plan. A tier can have several.": lambda d: d.changed}
    new.has_rows(after, "subscriber_id", causes)
    inputs = {SUBSCRIBERS: world.group4.stg_billing__subscribers(), "dim_subscribers_v1": before}
    new.has_rows(
        after.with_rows(row | {"tier": "kids_ad_free", "billing_period": "weekly"} for row in after),
        "subscriber_id",
        {"New tiers and periods appear. Split the plan, rather than list today's.": bool},
        given={name: t.with_rows(row | {"plan": "kids_ad_free_weekly"} for row in t) for name, t in inputs.items()},
        when="With a new plan, ",
    )
    if "plan" in new.rows().columns:
        raise Failure("Version 2 still has the column plan. Its readers would start to rely on it.")
    versions.keep_tables({1: "dim_subscribers", 2: "dim_subscribers_v2"}, custom_schema="finance")
    reader = project.model("plan_mix")
    versions.pin(reader, 1)
    reader.has_rows(world.group4.plan_mix(), "plan")


@step("group4/access")
def test_access(project, world):
    """Finance's working model is private, marketing reads the public one, and the dashboard is declared."""
    offers = project.model("upgrade_offers")
    Governed(project, "int_credit_checks").has(group="finance", email="finance@example.com", access="private")
    Governed(project, "subscriber_balances").has(group="finance", email="finance@example.com", access="public")
    Governed(project, "upgrade_offers").is_outside("finance")
    offers.reads_from("subscriber_balances")
    if offers.upstream().keys() & {INVOICES, "billing.invoices", "fct_invoices"}:
        raise Failure(
            "upgrade_offers reaches the invoices past subscriber_balances.\n\n"
            "Finance decides what counts as open, and publishes that. A second definition would drift from it."
        )
    causes = {
        "An open invoice can be for 0.00, so a balance of 0 does not show that there is none.":
            lambda d: d.extra and not d.missing and len(d.extra) < 3,
        "The same subscribers must get the offer as before.": bool,
    }  # fmt: skip
    offers.has_rows(world.group4.upgrade_offers(), "subscriber_id", causes)
    Exposure(project, "collections_dashboard").has(
        kind="dashboard", email="collections@example.com", reads=("subscriber_balances", "monthly_billings")
    )


def in_target(project, target):
    """The project in a target, among other teams' models. Two steps ask for the same, so dbt parses it once."""
    neighbours = {
        "marts/billing/next_billing_mart.sql": "select 1 as id",
        "marts/billing/next_billing_mart.yml": "models: [{name: next_billing_mart, columns: [{name: id, data_tests:"
        " [{not_null: {name: test_of_a_billing_mart, config: {store_failures: true, schema: dbt_test__audit}}}]}]}]",
        "marts/billing/tax/mart_in_a_subfolder.sql": "select 1 as id",
        "marts/billing_exports/another_teams_export.sql": "{{ config(schema='finance_exports') }} select 1 as id",
        "staging/billing/next_billing_staging.sql": "select 1 as id",
        "staging/billing/billing_staging_archive.sql": "{{ config(schema='archive') }} select 1 as id",
        "marts/jobs/another_teams_mart.sql": "select 1 as id",
        "marts/jobs/another_teams_report.sql": "{{ config(schema='reports') }} select 1 as id",
        "marts/jobs/another_teams_history.yml": "snapshots: [{name: another_teams_snapshot, relation:"
        " ref('another_teams_mart'), config: {schema: snapshots, unique_key: id, strategy: check, check_cols: all}}]",
    }
    added = {project.manifest.models_folder + path: text.encode() for path, text in neighbours.items()}
    return project.variant(added, target)


@step("group4/schemas")
def test_schemas(project, world):
    """In prod the billing marts land in `finance`. Nothing else moves, in any target."""
    if not project.find("generate_schema_name", "macro"):
        problems = [problem.message for problem in project.problems("generate_schema_name")]
        raise Failure([*problems, "The project has no macro called generate_schema_name yet, so dbt uses its own."][0])
    shared = "If two people build into one schema, they overwrite each other. Outside prod, keep dbt's default."
    others = "The macro names the schema of every node in the project. For all others, keep dbt's default."
    tests = "A test is in its model's folder, but is no mart. Its stored failures are not for the auditors."
    for target, own in (("prod", "prod"), ("dev", "main"), (OTHER_TARGET, OTHER_SCHEMA)):
        parsed = in_target(project, target)
        marts = ("finance", "By default dbt puts the target's schema in front of a custom one.")
        for name in ("fct_invoices", "next_billing_mart", "mart_in_a_subfolder"):
            lands_in(parsed, name, *(marts if target == "prod" else (f"{own}_finance", shared)))
        lands_in(parsed, "next_billing_staging", own, others)
        lands_in(parsed, "another_teams_mart", own, others)
        lands_in(parsed, "another_teams_report", f"{own}_reports", others)
        lands_in(parsed, "another_teams_snapshot", f"{own}_snapshots", others)
        lands_in(parsed, "another_teams_export", f"{own}_finance_exports", others)
        lands_in(parsed, "billing_staging_archive", f"{own}_archive", others)
        lands_in(parsed, "test_of_a_billing_mart", f"{own}_dbt_test__audit", tests, kind="test")


@step("group4/masking")
def test_masking(project, world):
    """Only prod sees addresses. Elsewhere, masks match exactly where the addresses do."""
    models = {
        SUBSCRIBERS: Personal(
            "billing.subscribers",
            world.group4.subscribers(),
            "subscriber_id",
            kept=("country", "plan", "signed_up_on"),
            addresses=("email", "invoice_email"),
        ),
        TICKETS: Personal(
            "billing.tickets", world.group4.tickets(), "ticket_id", kept=("topic", "opened_at"), addresses=("email",)
        ),
    }
    masks_addresses(project, models)
    masks_any_address(project, models)
    keeps_addresses(in_target(project, "prod"), models)
    masks_addresses(in_target(project, OTHER_TARGET), models)


@step("group4/slim-ci")
def test_slim_ci(project, world):
    """The selector picks what a pull request changed and all that follows it, with their tests."""
    tested = "models: [{name: %s, columns: [{name: id, data_tests: [not_null]}]}]"
    promised = "models: [{name: prices, config: {contract: {enforced: true}}, columns: [{name: id, data_type: int}%s]}]"
    production = {
        "dbt_project.yml": "{name: mediapulse, profile: mediapulse}",
        "macros/tax_rate.sql": "{% macro tax_rate() %} 0.21 {% endmacro %}",
        "seeds/plans.csv": "id\n1\n",
        "models/staging/stg_members.sql": "select 1 as id",
        "models/staging/stg_orders.sql": "select 1 as id",
        "models/marts/orders.sql": "from {{ ref('stg_orders') }}, {{ ref('stg_members') }}",
        "models/marts/revenue.sql": "select {{ tax_rate() }} from {{ ref('orders') }}",
        "models/marts/revenue.yml": tested % "revenue",
        "models/marts/forecast.sql": "from {{ ref('revenue') }}",
        "models/marts/members.sql": "from {{ ref('stg_members') }}, {{ ref('plans') }}",
        "models/marts/members.yml": "models: [{name: members}]",
        "models/sources.yml": "sources: [{name: shop, tables: [{name: carts}]}]",
        "models/carts.sql": "{{ config(materialized='incremental') }} from {{ source('shop', 'carts') }}",
        "models/carts.yml": "{snapshots: [{name: cart_history, relation: ref('carts'), config: {unique_key: id,"
        " strategy: check, check_cols: all}}], unit_tests: [{name: no_carts, model: carts, given: [],"
        " expect: {rows: []}}]}",
        "tests/carts_are_few.sql": "from {{ ref('cart_history') }}",
        "models/prices.sql": "select 1 as id",
        "models/prices.yml": promised % "",
        "models/link_00.sql": "select 1 as id",
        "models/marts/billing/fct_invoices.sql": "select 1 as id",  # never changes: for a selector that always adds it
    }
    chain = [f"link_{number:02}" for number in range(26)]
    production |= {f"models/{name}.sql": f"from {{{{ ref('{before}') }}}}" for before, name in pairwise(chain)}
    only_sql = "More than a model's own SQL decides what it builds."
    after_revenue = ("forecast", "not_null_revenue_id")
    selector = Selector(project, "slim_ci", production)
    selector.leaves_plain_builds_alone()
    selector.builds_exactly(
        PullRequest(
            "edits orders, in stg_orders > orders > revenue > forecast",
            {"models/marts/orders.sql": production["models/marts/orders.sql"] + " limit 5"},
            ("orders",),
            ("revenue", *after_revenue),
        ),
        PullRequest("changes nothing"),
        PullRequest(
            "edits a macro that revenue calls",
            {"macros/tax_rate.sql": "{% macro tax_rate() %} 0.09 {% endmacro %}"},
            ("revenue",),
            after_revenue,
            only_sql,
        ),
        PullRequest(
            "turns members into a table, in its YAML",
            {"models/marts/members.yml": "models: [{name: members, config: {materialized: table}}]"},
            ("members",),
            advice=only_sql,
        ),
        PullRequest(
            "gives members an alias",
            {"models/marts/members.yml": "models: [{name: members, config: {alias: people}}]"},
            ("members",),
            advice=only_sql,
        ),
        PullRequest(
            "adds a model and a test, and edits the seed plans",
            {"models/staging/stg_gifts.sql": "select 1 as id", "seeds/plans.csv": "id\n2\n"}
            | {"models/staging/stg_orders.yml": tested % "stg_orders"},
            ("stg_gifts", "not_null_stg_orders_id", "plans"),
            ("members",),
            "Whatever is new or different needs building, of any kind and in any folder.",
        ),
        PullRequest(
            "points a source at another table, in shop.carts > carts (incremental) > cart_history (a snapshot)",
            {"models/sources.yml": "sources: [{name: shop, tables: [{name: carts, identifier: carts_v2}]}]"},
            downstream=("carts", "no_carts", "cart_history", "carts_are_few"),
        ),
        PullRequest(
            "adds a column to the contract of prices",
            {"models/prices.yml": promised % ", {name: price, data_type: int}"},
            ("prices",),
            advice=only_sql,
        ),
        PullRequest(
            f"edits the first in a chain of {len(chain)} models",
            {"models/link_00.sql": "select 2 as id"},
            ("link_00",),
            tuple(chain[1:]),
        ),
    )


@step("group4/package")
def test_package(project, world):
    """daily_billings has every day, by the package's macros, and the package's test guards that."""
    daily = project.model("daily_billings")
    causes = {
        "A day without invoices has no row to group. Start from a list of all the days, and keep them all.":
            lambda d: d.missing,
        "After a left join a day without invoices still has one row, and count(*) counts it.":
            lambda d: any((e["invoices"], g["invoices"]) == (0, 1) for e, g in d.changed),
        "A day without invoices has 0 of them, and its paid_share is NULL.":
            lambda d: d.changed and all(e["invoices"] == 0 for e, _ in d.changed),
    }  # fmt: skip
    rounding = {"paid_share": 0.0001}  # a half may go either way
    expected, invoices = world.group4.daily_billings(), world.group4.stg_billing__invoices()
    daily.has_rows(expected, "issued_on", causes, tolerance=rounding)
    daily.reads_from(INVOICES)
    days = sorted(expected.by("issued_on"))
    first, *_, last = sorted(invoices.by("issued_on"))[1:-1]
    daily.has_rows(
        expected.where(lambda row: first <= row["issued_on"] <= last),
        "issued_on",
        {f"Take the first day and the last from {INVOICES}. The source holds trial invoices too.": bool},
        given={INVOICES: invoices.where(lambda row: first <= row["issued_on"] <= last)},
        tolerance=rounding,
        when="With fewer invoices in staging, ",
    )
    follows_release(daily, "pulse_utils", "day_spine", ("interval 1 day", "interval 2 day"))
    follows_release(daily, "pulse_utils", "safe_ratio", (", 4)", ", 4) / 2"))
    tests = project.tests_on("daily_billings")
    gaps = [
        Change("daily_billings", f"a day missing, {day}", f"delete from {{this}} where issued_on = date '{day}'")
        for day in (date(2026, 1, 17), days[1], days[-2])  # a Saturday, and near either end
    ]
    tests.catch(*gaps)
    for gap in gaps:
        failing = [test for test, outcome in tests.under(gap) if outcome.status == "fail"]
        if not any("macro.pulse_utils.test_no_missing_days" in test.data["depends_on"]["macros"] for test in failing):
            raise Failure("Only a test of your own stops at the gap. Use the package's, which every team shares.")
