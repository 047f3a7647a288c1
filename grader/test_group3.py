"""Group 3: AdConnect."""

from datetime import date, datetime, timedelta

from mediapulse.checks import step
from mediapulse.checks.allocation import adds_up
from mediapulse.checks.data_tests import Change, null_in
from mediapulse.checks.drift import Grain
from mediapulse.checks.incremental import Feed, Settled, supposing
from mediapulse.engine.diff import plain
from mediapulse.world import LAST_DAY, clock

CAMPAIGNS, SPEND, IMPRESSIONS = "stg_ads__campaigns", "stg_ads__spend", "stg_ads__impressions"
FACT, REVENUE, RATES = "fct_ad_impressions", "revenue_by_content", "commission_lookup"
REVENUE_KEY = ("campaign_id", "content_id", "revenue_date")
DAY = ("campaign_id", "revenue_date")
FOUR_PLACES = {"click_through_rate": 0.00005}
# The longest look-back that the briefs allow, from the run before the last.
HORIZON = clock(LAST_DAY - 1).date() - timedelta(days=30)
OLD = Settled(lambda row: row["loaded_at"].date() < HORIZON, "were loaded over 30 days before", "clicks")


def wrong(d, column):
    """The expected and the actual values of a column, where they differ."""
    return [(e[column], g[column]) for e, g in d.changed if column in d.differing(e, g)]


def scaled(d, column, factor):
    """Whether every wrong value is `factor` times the right one."""
    pairs = wrong(d, column)
    return pairs and all(e and g and abs(float(g) / float(e) / factor - 1) < 0.001 for e, g in pairs)


@step("group3/campaigns")
def test_campaigns(project, world):
    """Budgets in dollars, to the cent, and one spelling for each type."""
    campaigns = project.model(CAMPAIGNS)
    campaigns.reads_from("ads.campaigns")
    causes = {
        "Every campaign keeps its row, and only campaign_id tells two apart.": lambda d: d.missing,
        "An amount is a number. Leave currency signs and separators to the dashboard.": lambda d: d.mistyped,
        "A NULL stays NULL: no cap is not a budget of zero, and no type is not a type.":
            lambda d: any(e is None for name in d.columns for e, _ in wrong(d, name)),
        "A budget of zero is a cap, and stays 0.": lambda d: (0, None) in wrong(d, "budget_dollars"),
        "The source counts in cents, and a dollar has 100 of them.": lambda d: scaled(d, "budget_dollars", 100),
        "The cents are lost. `//` and integer types drop them, and a 32-bit float has too few digits for a large"
        " budget.": lambda d: "budget_dollars" in d.columns,
        "Spaces around a type must go, before those inside it become underscores.":
            lambda d: any(g != g.strip(" _") for _, g in wrong(d, "campaign_type") if g),
        "Every space inside a type becomes an underscore. regexp_replace stops at the first, unless told otherwise.":
            lambda d: any(" " in g for _, g in wrong(d, "campaign_type") if g),
        "Only a type's case and its spaces change. No other character does, and no type is renamed, however rare.":
            lambda d: "campaign_type" in d.columns,
        "The other columns are as in the source, down to a stray space or the time of day.": lambda d: d.changed,
    }  # fmt: skip
    campaigns.has_rows(world.group3.stg_ads__campaigns(), "campaign_id", causes)


@step("group3/spend")
def test_spend(project, world):
    """The last statement of each campaign's day, in dollars and net of fees."""
    spend = project.model(SPEND)
    spend.reads_from("ads.spend")
    causes = {
        "The rows that remain are identical: a statement can be delivered twice. Does your method break ties?":
            lambda d: d.repeated and all(row == rows[0] for rows in d.repeated for row in rows),
        "A day can be restated, with another amount. What makes two rows statements of the same thing?":
            lambda d: d.repeated,
        "Days are being lost. Two days, or two campaigns, can cost exactly the same, and a day can cost nothing.":
            lambda d: d.missing,
        "A NULL fee means that there was none. Any arithmetic with NULL gives NULL.":
            lambda d: any(g is None for name in d.columns for _, g in wrong(d, name)),
        "The source counts in cents, and a dollar has 100 of them.":
            lambda d: any(scaled(d, name, 100) for name in d.columns),
        "The cents are lost. `//` and integer types drop them, and a 32-bit float has too few digits for a large sum.":
            lambda d: d.changed and all(abs(float(e) - float(g)) < 1 for n in d.columns for e, g in wrong(d, n)),
        "Net spend is the spend less the fee, with both in one unit.": lambda d: d.columns == ["net_spend_dollars"],
        "The last statement waived the fee, and an older fee shows through. Keep the latest row whole.":
            lambda d: d.changed and "spend_dollars" not in d.columns,
        "The statement that counts is the one loaded last, to the second, whether it is higher or lower and however"
        " late it comes. It replaces the earlier ones.": lambda d: d.changed,
    }  # fmt: skip
    spend.has_rows(world.group3.stg_ads__spend(), ("campaign_id", "spend_date"), causes)

    # Correct data has no such day, and the last step's test relies on staging to show one.
    statement = world.group3.spend().rows[0] | {"spend_cents": 100, "platform_fee_cents": 250}
    overdrawn = statement | {"spend_dollars": 1, "fee_dollars": 2.5, "net_spend_dollars": -1.5}
    spend.has_rows(
        world.group3.stg_ads__spend().with_rows([overdrawn]),
        ("campaign_id", "spend_date"),
        {"Report a net below zero as it is. If staging hides a billing error, no test can find it.": bool},
        given={"ads.spend": world.group3.spend().with_rows([statement])},
        when="With a fee larger than the spend, ",
    )


@step("group3/impressions")
def test_impressions(project, world):
    """The latest row of each id, with a click-through rate that is NULL at zero."""
    impressions = project.model(IMPRESSIONS)
    impressions.reads_from("ads.impressions")
    rate = "click_through_rate"
    causes = {
        "The rows that remain are identical: a row can be delivered twice. Does your method break ties?":
            lambda d: d.repeated and all(row == rows[0] for rows in d.repeated for row in rows),
        "A correction has the id of the row that it replaces. Its figures, and even its content, may differ.":
            lambda d: d.repeated,
        "A row with no impressions keeps its place. Only its rate is unknown.":
            lambda d: d.missing and all(row["impressions_count"] == 0 for row in d.missing),
        "Rows are being lost. Only impression_id tells two apart: a campaign can run in two slots of one page.":
            lambda d: d.missing,
        "The row that counts is the one loaded last, to the second, whether its figures are higher or lower.":
            lambda d: set(d.columns) - {rate},
        "Without impressions there is no rate, so it is NULL, and not 0. DuckDB makes inf of 1/0 and NaN of 0/0,"
        " and either spoils every average that it enters.":
            lambda d: d.changed and all(e is None for e, _ in wrong(d, rate)),
        "The rate is clicks divided by impressions: a fraction, with four decimals or more, and 0 without clicks.":
            lambda d: d.changed,
    }  # fmt: skip
    impressions.has_rows(world.group3.stg_ads__impressions(), "impression_id", causes, tolerance=FOUR_PLACES)


@step("group3/commission")
def test_commission(project, world):
    """The rate card is a seed, with fractions for rates."""
    causes = {
        "A rate is the plain number by which an amount is multiplied.": lambda d: d.mistyped,
        "A type that is listed twice would double every row that joins to it.": lambda d: d.repeated,
        "Spell each type as the staging model does: a join compares letter by letter.": lambda d: d.missing and d.extra,
        "The seed holds the five types of the rate card, and no row for the rest.": lambda d: d.missing or d.extra,
        "A rate is multiplied by an amount, so it is a fraction. As it is, AdConnect would earn more than it bills.":
            lambda d: scaled(d, "commission_rate", 100),
        "Compare with the rate card. If the file is right, does the column's type keep enough decimals?":
            lambda d: d.changed,
    }  # fmt: skip
    project.seed(RATES).has_rows(world.group3.commission_lookup(), "campaign_type", causes)


def feed_of(world, impressions):
    """`impressions` gives the staging model's rows on a day. The run on day 3 is missed."""
    grain = Grain(("impression_id",), "impression_date", "loaded_at")
    return Feed(
        impressions, grain, lambda day: world.group3.with_impressions(impressions(day)), (1, 2, 4, 5), FOUR_PLACES
    )


@step("group3/incremental")
def test_incremental(project, world):
    """On a punctual feed, each run adds the new rows and leaves the old ones alone."""
    fact = project.incremental(FACT)
    fact.reads_from(IMPRESSIONS)
    feed = feed_of(world, world.group3.punctual_impressions)
    fact.keeps_up(feed, settled=OLD)
    long_ago = datetime(2026, 1, 18, 12)
    early = feed.expected().where(lambda row: row["loaded_at"] <= long_ago)
    fact.catches_up(feed, long_ago, world.group3.with_impressions(early))


@step("group3/late-data")
def test_late_data(project, world):
    """On the real feed, it survives late rows, corrections and an empty first load."""
    fact = project.incremental(FACT)

    def lost(d):
        return [] if d.repeated or d.extra else [*d.missing, *(expected for expected, _ in d.changed)]

    causes = {
        "Each of these was loaded a full seven days after its impression_date. Your window falls just short.":
            lambda d: lost(d) and all((r["loaded_at"].date() - r["impression_date"]).days == 7 for r in lost(d)),
        "All of these were loaded in the afternoon, after that day's run. Compare load times as they are: cut"
        " to a date, or shifted, they no longer tell one load from the next.":
            lambda d: lost(d) and all(row["loaded_at"].hour >= 12 for row in lost(d)),
    }  # fmt: skip
    fact.keeps_up(feed_of(world, world.group3.stg_ads__impressions), causes, OLD)
    fact.recovers_from_empty(feed_of(world, world.group3.archived_impressions), IMPRESSIONS, "ads.impressions")


@step("group3/microbatch")
def test_microbatch(project, world):
    """A backfill builds its own days, and leaves the others as they were."""
    daily = project.microbatch("ad_delivery_daily", "impression_date", "day", switch="backfill")
    daily.begins_by(date(2026, 1, 16))
    if FACT not in daily.upstream():
        daily.reads_from(IMPRESSIONS)
    first, second = (datetime(2026, 2, 26), datetime(2026, 3, 1)), (datetime(2026, 2, 27), datetime(2026, 2, 28))
    oldest = datetime(2026, 1, 16), datetime(2026, 1, 17)
    causes = {
        "Days outside the window were built. dbt cuts an input down to the batch only if that input has an"
        " event_time of its own, and it must be the time that the batches go by.":
            lambda d: any(not first[0] <= plain(row["impression_date"]) < first[1] for row in d.extra),
        "A batch holds one row for each campaign, with the sums of its day.": lambda d: d.repeated,
        "Each batch must see all of its day's rows, whenever they were loaded, and dbt does the filtering. Look at"
        " the input's event_time, at any filter of your own, and at the sums.": lambda d: d.missing or d.changed,
    }  # fmt: skip
    key = ("campaign_id", "impression_date")
    runs = (1, *first), (LAST_DAY, *second), (LAST_DAY, *oldest)
    daily.backfills(world.group3.ad_delivery_daily, key, *runs, causes=causes)


def workings(world):
    return {"the staging models": world.group3.revenue_workings()}


@step("group3/revenue")
def test_revenue(project, world):
    """Each day's net spend is shared out over content by impressions, and earns the seed's commission."""
    # Days without impressions, and the last cents, are the next step's.
    revenue = supposing(project, world.group3.without_idle_days()).model(REVENUE)
    roughly = {"allocated_dollars": 0.1, "commission_dollars": 0.1}

    def expected(rates=None):
        return world.group3.exact_revenue(rates).where(lambda row: row["content_id"])

    def surplus(d):
        return sum(float(g or 0) - float(e) for e, g in wrong(d, "allocated_dollars"))

    causes = {
        "A campaign can run in several slots of one piece of content. Add those up first, and join on the whole of"
        " the other table's key.": lambda d: d.repeated,
        "Whole campaigns have vanished. What does your join do with a type that is not in the seed, or NULL?":
            lambda d: {row["campaign_id"] for row in d.missing} - {row["campaign_id"] for row in d.got},
        "Impressions on a day without a row of spend earn nothing, and have no row here.": lambda d: d.extra,
        "A day that was billed at zero still has its rows.":
            lambda d: d.missing and all(row["allocated_dollars"] == 0 for row in d.missing),
        "Every day with spend and impressions has its rows, however small a share, and whatever the campaign's"
        " dates.": lambda d: d.missing and not d.changed,
        "impressions_count is the sum for this campaign, content and day. Two slots can have equal figures, and two"
        " campaigns can share a page.": lambda d: "impressions_count" in d.columns,
        "More is shared out than was spent. Is it the net spend, and do a day's shares add up to one?":
            lambda d: surplus(d) > 0,
        "A share is of the impressions of one campaign on one day. Campaigns overlap, in time and on content.":
            lambda d: "allocated_dollars" in d.columns,
        "A type that is not in the seed, or NULL, earns the standard rate.":
            lambda d: d.changed and not any(g for _, g in wrong(d, "commission_dollars")),
        "The commission is the allocated amount times the rate, which is a fraction already.": lambda d: d.changed,
    }  # fmt: skip
    revenue.has_rows(expected(), REVENUE_KEY, causes, tolerance=roughly, evidence=workings(world))
    revenue.reads_from(CAMPAIGNS, SPEND, RATES, FACT if FACT in revenue.upstream() else IMPRESSIONS)

    revised = world.group3.revised_rates()
    revenue.has_rows(
        expected(revised),
        REVENUE_KEY,
        {"The rates must come from the seed alone, so that finance can change them without SQL.": bool},
        given={RATES: revised},
        tolerance=roughly,
        evidence=workings(world),
        when="After an edit to the seed, ",
    )


@step("group3/reconcile")
def test_reconcile(project, world):
    """The whole cents of each campaign's day add up to its net spend, with or without impressions."""
    revenue = project.model(REVENUE)
    causes = {
        "A day whose rows all have 0 impressions has nothing to share by. It gets the one row without content.":
            lambda d: d.extra and all(row["impressions_count"] == 0 for row in d.extra),
        "A day that was billed at zero has its row too.":
            lambda d: d.missing and all(row["allocated_dollars"] == 0 for row in d.missing),
        "Spend on a day without impressions has vanished. Which side of your join decides what is kept?":
            lambda d: d.missing and all(row["content_id"] is None for row in d.missing),
        "The row without content has 0 impressions, the whole of the day's net spend, and the usual commission.":
            lambda d: any(e["content_id"] is None for e, _ in d.changed),
        "Every row must stay within a cent of its exact share. Round no share before it is multiplied, and spread"
        " the leftover cents: a day can have more of them than one row can take.":
            lambda d: "allocated_dollars" in d.columns,
    }  # fmt: skip
    a_cent = {"allocated_dollars": 0.01, "commission_dollars": 0.01}
    revenue.has_rows(world.group3.exact_revenue(), REVENUE_KEY, causes, tolerance=a_cent, evidence=workings(world))
    adds_up(revenue, "allocated_dollars", world.group3.exact_revenue(), DAY, "content_id")


@step("group3/budgets")
def test_budgets(project, world):
    """A new version when a budget changes, and for nothing else."""
    snapshot = project.snapshot("snap_campaign_budgets")
    snapshot.uses_strategy("check")
    snapshot.is_in_schema("snapshots")

    def moments(d, column):
        return {(row["campaign_id"], row[column]) for row in d.got if row[column]}

    causes = {
        "A campaign that an export leaves out has not ended. Its version stays open, and no row is added.":
            lambda d: "dbt_is_deleted" in d.got.columns or moments(d, "dbt_valid_to") - moments(d, "dbt_valid_from"),
        "The budget is in dollars, to the cent, and NULL where there is no cap.":
            lambda d: "budget_dollars" in d.columns,
        "A version starts when the run finds it, and every campaign has one, with or without a cap.":
            lambda d: d.missing and not any(row["dbt_valid_to"] for row in d.expected),
        "There is a version in which the budget did not change. Which columns does the snapshot compare, and which"
        " of them change with every export?": lambda d: d.extra,
        "A change of budget made no version. Every change counts, be it one cent, or to or from NULL.":
            lambda d: d.missing,
    }  # fmt: skip
    snapshot.keeps_history(world.group3.snap_campaign_budgets, "campaign_id", ["budget_dollars"], causes)


@step("group3/singular-tests")
def test_singular_tests(project, world):
    """Tests catch revenue that does not reconcile, negative spend and unknown amounts."""
    tests = project.tests_on(REVENUE, SPEND)
    # A row, one of the same campaign on another day, and one of another campaign on that other day.
    rows = [row for row in world.group3.revenue_by_content() if row["content_id"] and row["allocated_dollars"] > 1]
    one = rows[0]
    other = next(row for row in rows if row["campaign_id"] != one["campaign_id"])
    later = next(
        r for r in rows if r["campaign_id"] == one["campaign_id"] and r["revenue_date"] == other["revenue_date"]
    )

    def its(row, key=REVENUE_KEY):
        return " and ".join(f"{name} = '{row[name]}'" for name in key)

    def nudged(what, *changes):
        add = "update {{this}} set allocated_dollars = allocated_dollars + {} where {}"
        return Change(REVENUE, what, "; ".join(add.format(amount, its(row)) for row, amount in changes))

    # Both tables get the negative amount, so that the two still reconcile.
    idle = next(row for row in world.group3.revenue_by_content() if not row["content_id"])
    negative = (
        f"update {{{REVENUE}}} set allocated_dollars = -0.01, commission_dollars = 0 where {its(idle, DAY)};"
        " update {this} set fee_dollars = spend_dollars + 0.01, net_spend_dollars = -0.01"
        f" where campaign_id = '{idle['campaign_id']}' and spend_date = '{idle['revenue_date']}'"
    )
    free = next(row for row in world.group3.revenue_by_content() if row["allocated_dollars"] == 0)
    not_zero = "A day that one side lacks is a defect whatever its amount. Does your test take a missing day for $0?"

    def dropped(row):
        return f"delete from {{this}} where {its(row, DAY)}"

    def unbilled(row):
        return (
            f"insert into {{this}} select * replace (date '2025-12-31' as revenue_date) from {{this}} where {its(row)}"
        )

    tests.catch(
        nudged("a cent too much on one day", (one, 0.01)),
        nudged("a cent too little on one day", (one, -0.01)),
        nudged("a cent moved to another day of the same campaign", (one, -0.01), (later, 0.01)),
        nudged("a cent moved to another campaign on the same day", (later, -0.01), (other, 0.01)),
        Change(REVENUE, "no rows for a day with spend", dropped(one)),
        Change(REVENUE, "a row for a day without spend", unbilled(one)),
        Change(REVENUE, "no rows for a day that was billed at $0", dropped(free), advice=not_zero),
        Change(REVENUE, "a row of $0 for a day that was never billed", unbilled(free), advice=not_zero),
        Change(SPEND, "a negative net_spend_dollars", negative),
        null_in(REVENUE, "allocated_dollars", "allocated_dollars = 0"),
        null_in(REVENUE, "commission_dollars", "content_id is not null"),
        null_in(REVENUE, "commission_dollars", "content_id is null"),
    )
