"""Fan-in: many sources, one table."""

from dataclasses import replace

from mediapulse import quiz
from mediapulse.checks import Failure, sources, step
from mediapulse.checks.model import RARE

ONLINE, STORE, ALL_SALES = "stg_online_sales", "stg_store_sales", "int_all_sales"
YEARS = ("sales_2022", "sales_2023", "sales_2024")


@step("fanin/sources")
def test_sources(project, world):
    """Each channel's source leads to its raw table."""
    sources.declared(project, "online.online_sales")
    sources.declared(project, "store.store_sales")


@step("fanin/staging")
def test_staging(project, world):
    """One model for each source, with all its rows and columns."""
    causes = {
        "A staging model reads one table and keeps its grain: no joins and no unions.": lambda d: d.repeated or d.extra,
        "Refunds and giveaways are sales too. Staging filters nothing out.":
            lambda d: d.missing and all(row["sales_amount"] <= 0 for row in d.missing),
        "Every row stays. Two sales that look alike are still two if their sale_ids differ.": lambda d: d.missing,
        "These tables are clean. Pass each value on as it is, with its cents, its time of day or its NULL.": bool,
    }  # fmt: skip
    rare = {
        "Every row stays, however odd. Staging filters nothing out.": lambda d: d.missing,
        "Pass each value on as it is: not re-cased, rounded or filled in.": bool,
    }
    for name, channel in ((ONLINE, "online"), (STORE, "store")):
        model = project.model(name)
        if f"raw.{channel}_sales" not in model.upstream():  # what the source is called was the last step's business
            model.reads_from(f"{channel}.{channel}_sales")
        model.has_rows(world.models[name](), "sale_id", causes)
        # Only this step gets a sale with nothing filled in, since the later briefs do not say what one is worth.
        sales = world.rare.models[name]()
        sales = sales.with_rows([*sales, dict.fromkeys(sales.columns) | {"sale_id": 2_000_000_000}])
        model.has_rows(sales, "sale_id", rare, given={f"raw.{channel}_sales": sales}, when=RARE)


@step("fanin/union")
def test_union(project, world):
    """Every sale of both channels once, with its channel."""
    # A union goes by the order of the staging models' columns, so the trainee's own are used if their rows are right.
    model = replace(project, own_upstream=True).model(ALL_SALES)
    model.reads_from(ONLINE, STORE)
    expected = world.fanin.int_all_sales()

    def values(rows, *columns):
        return {tuple(row[name] for name in columns) for row in rows}

    def in_store(rows, column):
        return sorted(float(row[column] or 0) for row in rows if row.get("source", "store") == "store")

    sale = "product_id", "sales_amount"
    causes = {
        "Each column holds one kind of value. A union matches columns by position, whatever their names.":
            lambda d: d.mistyped or values(d.got, "source") & values(expected, "product_id"),
        "`source` is 'online' for the web shop's sales and 'store' for the tills', in lower case.":
            lambda d: values(d.got, "source") - values(expected, "source")
            or (d.extra and values(d.missing, *sale) == values(d.extra, *sale)),
        "The stores' amounts are really their quantities. A union matches columns by position, whatever their"
        " names, and the two tables order theirs differently.":
            lambda d: in_store(d.got, "sales_amount") == in_store(world.fanin.store_sales(), "quantity"),
        "Refunds and giveaways are sales too.":
            lambda d: not d.extra and all(row["sales_amount"] <= 0 for row in d.missing),
        "Sales that look alike have been merged into one. Two people can buy the same thing at the same price."
        " Does anything in your query remove duplicates?":
            lambda d: not d.extra and values(d.missing, *sale) <= values(d.got, *sale),
        "Sales are lost. Each channel numbers its own, so an equal sale_id does not mean the same sale.":
            lambda d: not d.extra,
        "There are more rows than sales. Each channel is stacked once, and nothing is joined.":
            lambda d: len(d.got) > len(expected),
        "One row is one sale. Stack the two tables, without joining them or adding anything up.":
            lambda d: len(d.got) < len(expected),
        "A sale's product and amount are passed on unchanged. The amount is already that of the whole sale.": bool,
    }  # fmt: skip
    model.has_rows(expected, causes=causes)
    causes = {"Every sale is here once and unchanged, however odd or large.": bool}
    model.has_rows(world.rare.fanin.int_all_sales(), causes=causes, rare=True)


@step("fanin/totals")
def test_totals(project, world):
    """One row per product, with the sum of both channels."""
    model = project.model("final_sales")
    if not {ONLINE, STORE} <= model.upstream().keys():
        model.reads_from(ALL_SALES)
    channels = world.fanin.channel_comparison().by("product_id")

    def off_by(expected, got):
        return abs(float(expected["total_sales"]) - float(got["total_sales"]))

    causes = {
        "What you group by is the grain. Is there more in it than the product?": lambda d: d.repeated,
        "A product whose sales were all refunded keeps its row, with 0.":
            lambda d: d.missing and all(row["total_sales"] == 0 for row in d.missing),
        "A product counts even if only one channel sells it.": lambda d: d.missing or d.extra,
        "A number plus NULL is NULL, and some products have no sales in one of the channels.":
            lambda d: any(g["total_sales"] is None for _, g in d.changed),
        "Refunds are negative, and lower the total.":
            lambda d: d.changed and all(e["total_sales"] == 0 for e, _ in d.changed),
        "The two channels' totals are equal here, and only one was counted. Does anything remove duplicates?":
            lambda d: d.changed and all(channels[e["product_id"]]["difference"] == 0 for e, _ in d.changed),
        "The total is exact to the cent. Do not round it.":
            lambda d: d.changed and all(off_by(e, g) < 1 for e, g in d.changed),
        "The total is the plain sum of sales_amount. Every sale counts once, even one that equals another.":
            lambda d: d.changed,
    }  # fmt: skip
    model.has_rows(world.fanin.final_sales(), "product_id", causes)
    rare = {
        "Every product with a sale has a row, even if it was only given away or refunded.": lambda d: d.missing,
        "The total is the plain sum, and can be negative.": lambda d: any(e["total_sales"] < 0 for e, _ in d.changed),
    }
    model.has_rows(world.rare.fanin.final_sales(), "product_id", rare | causes, rare=True)


@step("fanin/full-join")
def test_full_join(project, world):
    """Every product of either channel, with 0 for the channel that does not sell it."""
    totals = "online_total", "store_total"
    causes = {
        "Some rows have no product_id. Where one side of a join has no match, all its columns are NULL, its key"
        " included.": lambda d: any(row["product_id"] is None for row in d.got),
        "Each product has one row. Bring each channel to that grain before the two meet.": lambda d: d.repeated,
        "A product whose sales were all refunded keeps its row.":
            lambda d: d.missing and not any(row[name] for row in d.missing for name in totals),
        "One channel's own products are here, and the other's are not. The join must keep both sides.":
            lambda d: d.missing and any(not any(row[name] for row in d.missing) for name in totals),
        "These products were sold in one channel only. What does the join do with a row that has no match?":
            lambda d: d.missing,
        "A channel that never sold a product has a total of 0, not NULL.":
            lambda d: any(g[name] is None for _, g in d.changed for name in totals),
        "Each total is one channel's plain sum. If it is too large, a join has repeated rows before they were added.":
            lambda d: set(totals) & set(d.columns),
        "Arithmetic with NULL gives NULL, and a comparison with NULL is never true. Fill in the 0 before the totals"
        " are used.": lambda d: d.changed and all(0 in (e["online_total"], e["store_total"]) for e, _ in d.changed),
        "The difference is online minus store, and may be negative.": lambda d: "difference" in d.columns,
        "The stronger channel is 'online' or 'store', and 'tie' where the totals are equal.": lambda d: d.changed,
    }  # fmt: skip
    model = project.model("channel_comparison")
    model.has_rows(world.fanin.channel_comparison(), "product_id", causes)
    rare = {
        "Every product with a sale has a row, even if it was only given away or refunded.": lambda d: d.missing,
        "A total is the plain sum, and can be negative.": lambda d: set(totals) & set(d.columns),
        "Compare the totals as they are: a cent decides, and 0 is larger than a negative total.": bool,
    }
    model.has_rows(world.rare.fanin.channel_comparison(), "product_id", rare, rare=True)


@step("fanin/precedence")
def test_precedence(project, world):
    """Every order once, with the latest amount that is not NULL."""
    model = project.model("orders_unified")
    model.reads_from(*(f"archive.{year}" for year in YEARS))
    expected = world.fanin.orders_unified()

    def repeats_skip(d, year):
        listed = world.raw[f"raw.sales_{year}"]().by("order_id")
        return d.repeated and not any(rows[0]["order_id"] in listed for rows in d.repeated)

    causes = {
        "Some rows have no order_id. After a full join, the key must come from whichever year has it.":
            lambda d: any(row["order_id"] is None for row in d.got),
        "These orders are not in 2022, so a join on that year's order_id cannot bring their other years together.":
            lambda d: repeats_skip(d, 2022),
        "These orders are not in 2023, so a join on that year's order_id cannot bring their other years together.":
            lambda d: repeats_skip(d, 2023),
        "These orders are not in 2024, so a join on that year's order_id cannot bring their other years together.":
            lambda d: repeats_skip(d, 2024),
        "An order can be listed in several years. Stacking them is half the work: one row must win.":
            lambda d: d.repeated,
        "An order with no amount in any year keeps its row, with NULL.":
            lambda d: d.missing and all(row["amount"] is None for row in d.missing),
        "No year lists every order, so no year can be the table that the others are joined to.":
            lambda d: d.missing and not all(row["amount"] in (None, 0) for row in d.missing),
        "0 is an amount like any other: a cancelled order stays, and is worth 0.":
            lambda d: d.missing or (d.changed and all(e["amount"] == 0 for e, _ in d.changed)),
        "A NULL in a later year does not erase an earlier amount. Fall back to the latest year that has one.":
            lambda d: d.changed and all(g["amount"] is None for _, g in d.changed),
        "An amount that is unknown stays NULL. 0 would say that the order was cancelled.":
            lambda d: d.changed and all(e["amount"] is None for e, _ in d.changed),
        "The latest year that has an amount wins, whether that is larger or smaller. It is taken as it is.":
            lambda d: d.changed,
    }  # fmt: skip
    model.has_rows(expected, "order_id", causes)
    causes = {"Every order stays, and an amount of any size or sign is kept.": bool}
    model.has_rows(world.rare.fanin.orders_unified(), "order_id", causes, rare=True)


@step("fanin/quiz")
def test_quiz(project, world):
    """Every question has its right answer. The questions are in the package, out of a trainee's way."""
    path = quiz.locate(project.paths())
    if faults := quiz.review(path, project.file(path)):
        raise Failure(faults)
