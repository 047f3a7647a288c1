"""Group 1: StreamVault."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from mediapulse.checks import Failure, sources, step
from mediapulse.checks.data_tests import Change, null_in, repeated_key, set_value
from mediapulse.checks.freshness import Freshness
from mediapulse.checks.keys import has_surrogate_key
from mediapulse.checks.macros import Macro
from mediapulse.checks.model import RARE
from mediapulse.checks.singular import SingularTest
from mediapulse.world.group1 import engagement, minutes_on
from mediapulse.world.group1.streamvault import NEVER_WATCHES

CATALOG, SUBSCRIPTIONS = "stg_streaming__content_catalog", "stg_streaming__subscriptions"
EVENTS, RUNTIME_TEST = "stg_streaming__watch_events", "assert_watch_within_runtime"
ROUNDED = 0.005  # minutes may be rounded to two decimals


def wrong(d, column):
    """The expected and the got value of each row in which a column is wrong."""
    return [(e[column], g[column]) for e, g in d.changed if column in d.differing(e, g)]


def handles(model, key, source, rows, expected, cases, causes, when=RARE):
    """A staging model is right on rows that today's data lacks.

    Each case is a change to one of the source's `rows`, and the change that it makes to the `expected` row.
    """
    chosen, right = list(zip(rows, cases, strict=False)), expected.by(key)
    given = rows.with_rows(row | cause for row, (cause, _) in chosen)
    wanted = expected.with_rows(right[row[key]] | effect for row, (_, effect) in chosen)
    model.has_rows(wanted, key, causes, given={source: given}, when=when)


@step("group1/sources")
def test_sources(project, world):
    """Each of the three sources leads to its raw table."""
    for name in world.group1.sources_to_declare:
        sources.declared(project, name)


@step("group1/freshness")
def test_freshness(project, world):
    """Two tables warn and error by the age of their last load, and the catalog is left alone."""
    events, subscriptions, catalog = (
        Freshness(project, sources.declared(project, f"streaming.{name}"))
        for name in ("watch_events", "subscriptions", "content_catalog")
    )
    events.ages_by("_loaded_at", warn_after=timedelta(hours=26), error_after=timedelta(hours=48))
    subscriptions.ages_by("_loaded_at", warn_after=timedelta(days=3), error_after=timedelta(days=7))
    catalog.is_off()


@step("group1/catalog")
def test_catalog(project, world):
    """Every title, with one spelling for each genre."""
    catalog = project.model(CATALOG)
    catalog.reads_from("streaming.content_catalog")

    def genres(d):
        return [got for _, got in wrong(d, "genre")]

    causes = {
        "Every title keeps its row, with or without a genre or a runtime.": lambda d: d.missing,
        "Only the genre needs cleaning. The other columns stay as they are.": lambda d: set(d.columns) - {"genre"},
        "Padding is invisible in most tools, and makes two labels of one. It can be on either side.":
            lambda d: any(got and got.strip() and got != got.strip() for got in genres(d)),
        "A genre is in lower case, and so is 'unknown'.":
            lambda d: any(got and got != got.lower() for got in genres(d)),
        "A title without a genre has the genre 'unknown', not NULL.": lambda d: None in genres(d),
        "Text that is empty, or only spaces, is not NULL, so coalesce() passes it by.":
            lambda d: any(not got.strip() for got in genres(d)),
        "A space inside a genre is part of its name.": lambda d: any(" " in e for e, _ in wrong(d, "genre")),
    }  # fmt: skip
    expected = world.group1.stg_streaming__content_catalog()
    catalog.has_rows(expected, "content_id", causes)
    titles = catalog, "content_id", "streaming.content_catalog", world.group1.content_catalog(), expected
    new = [({"genre": typed}, {"genre": typed.strip().lower()}) for typed in (" COMÉDIE & Drama ", "Sci-Fi 2")]
    cause = "Editors add genres. Clean whatever text arrives, and do not list today's."
    handles(*titles, new, {cause: bool}, when="With a new genre, ")
    blanks = [({"genre": " " * n}, {"genre": "unknown"}) for n in (1, 2, 12)]
    padded = ({"genre": f"{' ' * 9}Drama{' ' * 9}"}, {"genre": "drama"})
    kept = ({"released_on": date(2099, 1, 1)}, {"released_on": None}, {"runtime_minutes": 0})
    handles(*titles, [*blanks, padded, *((change, change) for change in kept)], causes)


@step("group1/subscriptions")
def test_subscriptions(project, world):
    """Every subscription, in dollars, with its times of day, and no end while it is open."""
    subscriptions = project.model(SUBSCRIPTIONS)
    subscriptions.reads_from("streaming.subscriptions")
    causes = {
        "The source sends its times as text. Cast them.": lambda d: {"started_at", "ended_at"} & set(d.mistyped),
        "Open subscriptions are lost. A comparison with NULL is never true, and `where` keeps only what is true.":
            lambda d: all(row["is_open"] for row in d.missing) and len(d.missing) > len(d.expected) / 4,
        "Every subscription keeps its row: free ones, short ones, and a user's second.": lambda d: d.missing,
        "The cents are lost. In DuckDB `//` drops the remainder, and round() or a cast keeps only the decimals that"
        " it is told to.":
            lambda d: any(g is not None and abs(e - float(g)) < 1 for e, g in wrong(d, "monthly_fee_dollars")),
        "The source counts in cents, and this column is in dollars.": lambda d: "monthly_fee_dollars" in d.columns,
        "A date has no time of day, so a cast to it moves everything to midnight.":
            lambda d: any(e and g for name in ("started_at", "ended_at") for e, g in wrong(d, name)),
        "An open subscription has no end: NULL. The source has two ways to say so.": lambda d: "ended_at" in d.columns,
        "is_open is true or false, and true exactly when the cleaned ended_at is NULL. Within one select, a name"
        " means the source's column, and not your alias.": lambda d: "is_open" in d.columns,
    }  # fmt: skip
    rows, expected = world.group1.subscriptions(), world.group1.stg_streaming__subscriptions()
    subscriptions.has_rows(expected, "subscription_id", causes)
    at, early = datetime(2025, 12, 31), datetime(2020, 1, 1)  # the day of the end in 9999, and before every start
    cases = [
        ({"started_at": str(at), "ended_at": str(at)}, {"started_at": at, "ended_at": at, "is_open": False}),
        ({"ended_at": str(early)}, {"ended_at": early, "is_open": False}),
        ({"monthly_fee_cents": 23_988}, {"monthly_fee_dollars": 239.88}),
        ({"monthly_fee_cents": 5}, {"monthly_fee_dollars": 0.05}),
    ]
    causes = {
        "Staging keeps every row, even with odd times. A filter hides what a test would report.": lambda d: d.missing,
        "Only an end in the year 9999 stands for none.": lambda d: "ended_at" in d.columns,
        "A fee of any size is kept to the cent.": lambda d: "monthly_fee_dollars" in d.columns,
    }
    handles(subscriptions, "subscription_id", "streaming.subscriptions", rows, expected, cases, causes)


@step("group1/watch-events")
def test_watch_events(project, world):
    """Every event, with a key that is unique and survives a reload."""
    events = project.model(EVENTS)
    events.reads_from("streaming.watch_events")
    expected = world.group1.stg_streaming__watch_events()
    columns = [name for name in expected.columns if name != "watch_event_key"]
    causes = {"Rows that share an event_id are different events, and every event stays.": lambda d: d.missing}
    events.has_rows(expected.select(*columns), ("user_id", "event_id"), causes)
    reloaded = {"streaming.playback_log_v2": world.group1.reloaded_events()}
    has_surrogate_key(events, "watch_event_key", ("user_id", "event_id"), reloaded)


@step("group1/tests")
def test_tests(project, world):
    """Tests on the keys, the accepted values and the references catch what they should, and nothing else."""
    tests = project.tests_on(CATALOG, SUBSCRIPTIONS, EVENTS, but=RUNTIME_TEST)

    types = tests.places(CATALOG, "content_type = 'film'", "runtime_minutes is null")
    states = tests.places(SUBSCRIPTIONS, "is_open", "not is_open")
    devices = tests.places(EVENTS, "device_type = 'tv'", "device_type = 'console'", "watch_seconds = 0")
    sequel = "title || ' II' as title, released_on + 9000 as released_on"
    other_user = "user_id + 9000 as user_id, started_at - interval 1 second as started_at"
    later = "event_id + 9000 as event_id, watched_at + interval 1 second as watched_at"

    def orphan(column, where="true", value=987654):
        change = set_value(EVENTS, column, str(value), f"a row whose {column} points at nothing", where)
        return replace(change, by_relationship=True)

    # Ids between two that exist, which a test of the range would let through.
    known = set(world.group1.content_catalog().by("content_id"))
    between = [orphan("content_id", value=min({id_ + 1 for id_ in known} - known))]
    # The users have no gap, so one is made. It would not reach a test that reads a source, or a copy of the model.
    if {parent.name for test in tests.on[EVENTS] for parent in project.parents(test)} - {CATALOG} == {
        EVENTS,
        SUBSCRIPTIONS,
    }:
        stranger = orphan("user_id", value=NEVER_WATCHES)
        gap = f"delete from {{{SUBSCRIPTIONS}}} where user_id = {NEVER_WATCHES}"
        between.append(replace(stranger, sql=f"{gap}; {stranger.sql}"))

    advice = "This id lies between two that exist. A test must look each id up in the other model."
    tests.catch(
        *(repeated_key(CATALOG, "content_id", sequel, where) for where in types),
        *(null_in(CATALOG, "content_id", where) for where in types),
        *(set_value(CATALOG, "content_type", "'trailer'", "an unknown content_type", where) for where in types),
        *(set_value(CATALOG, "content_type", near, f"the content_type {near}") for near in ("'Film'", "'film '", "''")),
        *tests.spare_values(CATALOG, "content_type", ("film", "episode", "short", "live")),
        *(repeated_key(SUBSCRIPTIONS, "subscription_id", other_user, where) for where in states),
        *(null_in(SUBSCRIPTIONS, "subscription_id", where) for where in states),
        *(set_value(SUBSCRIPTIONS, "plan", "'family'", "an unknown plan", where) for where in states),
        *(set_value(SUBSCRIPTIONS, "plan", near, f"the plan {near}") for near in ("'Basic'", "'basic '", "''")),
        *tests.spare_values(SUBSCRIPTIONS, "plan", ("basic", "standard", "premium")),
        *(repeated_key(EVENTS, "watch_event_key", later, where) for where in devices),
        *(null_in(EVENTS, "watch_event_key", where) for where in devices),
        *(orphan(column, where) for column in ("content_id", "user_id") for where in devices),
        *(replace(defect, advice=advice) for defect in between),
        *(null_in(EVENTS, "content_id", where) for where in devices),
    )
    western = "update {this} set genre = 'western' where genre = 'drama'"
    tests.allow(Change(CATALOG, "a new genre", f"alter table {{this}} alter genre type varchar; {western}"))


@step("group1/clean-macro")
def test_clean_macro(project, world):
    """clean_label works on any expression, and the surveys get their answers from it."""
    macro = Macro(project, "clean_label")
    plain, one, two = "{{ clean_label('a') }}", "a varchar", "a varchar, b varchar"
    macro.gives(
        plain,
        one,
        [("drama", "drama"), ("Film Noir", "film noir"), ("  ÉTÉ ", "été"), ("Kids'  TV ", "kids'  tv")],
        "The argument is SQL, to be pasted in with {{ }}, and the fallback is text, which needs quotes in SQL. A label"
        " loses its padding and its capitals, and no more. SQL must do that: Jinja never sees the rows.",
    )
    macro.gives(
        plain,
        one,
        [(None, "unknown"), ("", "unknown"), ("   ", "unknown"), (" " * 8, "unknown")],
        "NULL, empty text and mere spaces all become the fallback, which is 'unknown' unless the caller gives one.",
    )
    for call in ("{{ clean_label('a', 'not given') }}", "{{ clean_label('a', fallback='not given') }}"):
        macro.gives(
            call,
            one,
            [(None, "not given"), (" ", "not given"), ("Unknown", "unknown")],
            "The second parameter is called fallback. It is plain text, so the macro puts SQL's quotes around it.",
        )
    for fallback in (" N/A ", ""):
        macro.gives(
            f"{{{{ clean_label('a', '{fallback}') }}}}",
            one,
            [(None, fallback), (" ", fallback)],
            "The fallback comes back exactly as the caller gave it. Only the expression's text is cleaned.",
        )
    macro.gives(
        "{{ clean_label('a || b') }} || '!'",
        two,
        [(" Sci", "-Fi ", "sci-fi!"), (" ", " ", "unknown!"), ("x", None, "unknown!")],
        "The argument can be any expression, and the call can be part of a larger one.",
    )
    macro.gives(
        """{{ clean_label("replace(a, 'TV', 'Television')") }}""",
        one,
        [("Kids TV", "kids television")],
        "The argument is pasted in as it is. A Jinja filter would change the SQL, and not the rows.",
    )
    surveys = macro.caller("stg_helpdesk__exit_surveys")
    surveys.reads_from("helpdesk.exit_surveys")
    causes = {
        "A blank next_service becomes 'none', not the default.":
            lambda d: ("none", "unknown") in wrong(d, "next_service"),
        "Without quotes, none is Jinja's word for nothing, and not the text 'none'.":
            lambda d: ("none", "None") in wrong(d, "next_service"),
        "A column's name takes one pair of quotes, Jinja's. With a second pair, SQL sees text and not a column.":
            lambda d: any(got == name for name in d.columns for _, got in wrong(d, name)),
        "All three answers follow the same rule: the macro's.": lambda d: d.changed,
    }  # fmt: skip
    rows, expected = world.group1.exit_surveys(), world.group1.stg_helpdesk__exit_surveys()
    surveys.has_rows(expected, "survey_id", causes)
    answers = ("reason", "next_service", "country")
    cases = [(dict.fromkeys(answers, typed), dict.fromkeys(answers, typed.lower())) for typed in ("Unknown", "None")]
    causes = {"Only a blank answer gets the fallback. One that is typed stays, whatever it says.": bool}
    handles(surveys, "survey_id", "helpdesk.exit_surveys", rows, expected, cases, causes)
    macro.computes(surveys, "survey_id", answers, "'changed'")


@step("group1/money-macro")
def test_money_macro(project, world):
    """cents_to_dollars works on any expression and within one, and the refunds get their dollars from it."""
    macro = Macro(project, "cents_to_dollars")
    one, two = "a integer", "a integer, b integer"
    macro.gives(
        "{{ cents_to_dollars('a') }}",
        one,
        [(1999, 19.99), (5, 0.05), (0, 0), (-1250, -12.5), (99_999_999, 999_999.99), (None, None)],
        "Every cent is kept, for any amount under a million dollars, and an unknown amount stays NULL. Mind that in"
        " DuckDB `//` drops the remainder, and a `float` holds only seven digits.",
    )
    macro.gives(
        "{{ cents_to_dollars('a - b') }}",
        two,
        [(1999, 500, 14.99), (100, 350, -2.5)],
        "A macro pastes text, and does not work out its argument first. Read the compiled SQL: what binds tightest?",
    )
    macro.gives(
        "10 / {{ cents_to_dollars('a') }}",
        one,
        [(250, 4), (2000, 0.5)],
        "The macro's SQL is pasted between its neighbours, so it must hold together as one value.",
    )
    rounding = "The result is rounded to `decimals` places, which is 2 unless the caller says otherwise."
    macro.gives("{{ cents_to_dollars('a / b') }}", two, [(1000, 3, 3.33), (2000, 3, 6.67)], rounding)
    macro.gives("{{ cents_to_dollars('a / b', 4) }}", two, [(1000, 3, 3.3333), (2000, 3, 6.6667)], rounding)
    macro.gives("{{ cents_to_dollars('a', decimals=0) }}", one, [(1999, 20), (1249, 12)], rounding)
    macro.gives(
        "{{ cents_to_dollars('a', 4) }}",
        one,
        [(99_999_999, 999_999.99)],
        "The type needs room for six digits before the point, however many come after it.",
    )
    # These halves are exact in binary, so floats and decimals agree on them.
    macro.gives("{{ cents_to_dollars('a', 0) }}", one, [(1250, 13), (-1250, -13)], "A half goes away from zero.")
    macro.gives(
        "{{ cents_to_dollars('a / b') }}",
        two,
        [(12_499, 1000, 0.12)],
        "Round once. A cast to a decimal rounds too, and can lift what is just under a half to a half.",
    )
    refunds = macro.caller("stg_helpdesk__refunds")
    refunds.reads_from("helpdesk.refunds")
    causes = {
        "Every refund keeps its row.": lambda d: d.missing,
        "While used_cents is unknown, so is the refund: NULL.":
            lambda d: [e for e, _ in wrong(d, "refund_dollars")] == [None],
        "The refund is what was charged less what was used, and both are in cents.":
            lambda d: "refund_dollars" in d.columns,
    }  # fmt: skip
    rows, expected = world.group1.refunds(), world.group1.stg_helpdesk__refunds()
    refunds.has_rows(expected, "refund_id", causes)
    cases = [
        ({"charged_cents": 799, "used_cents": 1050}, {"charged_dollars": 7.99, "refund_dollars": -2.51}),
        ({"charged_cents": 0, "used_cents": 0}, {"charged_dollars": 0, "refund_dollars": 0}),
    ]
    handles(refunds, "refund_id", "helpdesk.refunds", rows, expected, cases, causes)
    macro.computes(refunds, "refund_id", ("charged_dollars", "refund_dollars"), "7.77")


@step("group1/singular-test")
def test_singular_test(project, world):
    """The test fails one second past the runtime, and not before."""
    causes = {
        "That is most events. One column is in seconds and the other in minutes, and a test selects what is wrong.":
            lambda n: n > len(world.group1.watch_events()) / 2,
        "An event may last exactly the runtime, and a title may be watched twice.": lambda n: n > 1,
        "A live title has no runtime, and so no limit. And if the query counts, a count of 0 is still a row.": bool,
    }  # fmt: skip
    test = SingularTest(project, RUNTIME_TEST, (EVENTS, CATALOG), causes)

    def overrun(order, seconds, what):
        sql = f"""
            update {{this}} set watch_seconds = runtime_minutes * 60 + {seconds} from (
                select watch_event_key as chosen, runtime_minutes from {{this}} join {{{CATALOG}}} using (content_id)
                where runtime_minutes is not null order by {order}, user_id, event_id limit 1
            ) where watch_event_key = chosen"""
        return Change(EVENTS, what, sql)

    orders = ("runtime_minutes", "runtime_minutes desc", "content_type", "watched_at", "watched_at desc", "device_type")
    test.catch(
        overrun("runtime_minutes", 600, "an event ten minutes longer than its title"),
        *(overrun(order, 1, "an event one second longer than its title") for order in orders),
    )
    live = f"select content_id from {{{CATALOG}}} where runtime_minutes is null"
    one = f"select max(watch_event_key) from {{this}} where content_id in ({live})"
    endless = f"update {{this}} set watch_seconds = 30_000_000 where watch_event_key = ({one})"
    test.allow(Change(EVENTS, "a live show that was left on for months", endless))


@step("group1/engagement")
def test_engagement(project, world):
    """Every title, watched or not, with an average over its plays."""
    mart = project.model("title_engagement")
    average = "avg_minutes_per_play"
    causes = {
        "Titles that nobody has watched are lost. What does your join, or a filter after it, do without a match?":
            lambda d: d.missing and all(row["plays"] == 0 for row in d.missing),
        "Only content_id tells two titles apart, and every title has one row.": lambda d: d.missing or d.repeated,
        "Where nobody watched, the counts and the total are 0, not NULL.":
            lambda d: any(g[name] is None for _, g in d.changed for name in ("plays", "viewers", "total_minutes")),
        "After a left join, an unwatched title still has one row, and count(*) counts it.":
            lambda d: (0, 1) in wrong(d, "plays") + wrong(d, "viewers"),
        "Every event is one play, however short, and event_id alone does not tell events apart.":
            lambda d: "plays" in d.columns,
        "A viewer counts once for each title, however often they play it.": lambda d: "viewers" in d.columns,
        "Add up every event's seconds, and then turn them into minutes, keeping the fraction.":
            lambda d: "total_minutes" in d.columns,
        "The average of no plays is NULL. It is not 0, and not the NaN of 0 / 0.":
            lambda d: any(e is None for e, _ in wrong(d, average)),
        "Each play weighs the same. An average of averages gives a viewer with one play the weight of a viewer with"
        " ten.": lambda d: average in d.columns and all(e["plays"] > e["viewers"] for e, _ in d.changed),
        "The average is the title's minutes over its plays, with the fraction kept.": lambda d: average in d.columns,
    }  # fmt: skip
    tolerance = {"total_minutes": ROUNDED, average: ROUNDED}
    mart.has_rows(world.group1.title_engagement(), "content_id", causes, tolerance=tolerance)
    mart.reads_from(CATALOG, EVENTS)
    events = world.group1.with_rare_events()
    expected = engagement(world.group1.stg_streaming__content_catalog(), events)
    causes = {
        "A play of 0 seconds is a play: it has a viewer, and a length to average.":
            lambda d: any(e["total_minutes"] == 0 for e, _ in d.changed),
        "Every event is one play, on any device, even if only its id tells it from another.": bool,
    }  # fmt: skip
    mart.has_rows(expected, "content_id", causes, given={EVENTS: events}, tolerance=tolerance, when=RARE)


@step("group1/pivot")
def test_pivot(project, world):
    """A column of minutes for each device in the var, whatever the var holds."""
    causes = {
        "A user who watches only on other devices still has a row, and a total.": lambda d: d.missing,
        "The grain is the user: one row for each who has an event.": lambda d: d.extra or d.repeated,
        "Where a user has not watched on a device, the minutes are 0. A sum of nothing is NULL.":
            lambda d: any(got is None for name in d.columns for _, got in wrong(d, name)),
        "total_minutes covers every device, listed or not.": lambda d: d.columns == ["total_minutes"],
        "Add up the seconds on that device, and then turn them into minutes, keeping the fraction.":
            lambda d: d.changed,
    }  # fmt: skip

    def pivots(project, devices, when):
        mart, expected = project.model("minutes_by_device"), minutes_on(devices, world.group1.watch_events())
        mart.reads_from(EVENTS)
        known = ("tv", "mobile", "web", "tablet", "console")
        got = [
            name for name in mart.rows().columns if name in expected.columns or name.removesuffix("_minutes") in known
        ]
        if set(got) != set(expected.columns):
            raise Failure(
                f"{when}minutes_by_device has the wrong columns.\n\n"
                f"  expected  {', '.join(expected.columns)}\n  got       {', '.join(mart.rows().columns)}\n\n"
                "There is a column for each device in the var device_types, and for no other device."
            )
        tolerance = dict.fromkeys(expected.columns, ROUNDED)
        mart.has_rows(expected, "user_id", causes, tolerance=tolerance, when=when)
        return mart, tolerance

    usual = ["tv", "mobile", "web"]
    mart, tolerance = pivots(project, usual, "")
    events = world.group1.with_rare_events()
    rare = {
        "A user whose only event lasts 0 seconds still has a row.": lambda d: d.missing,
        "A device's column counts that exact device_type, and no other.": lambda d: "tv_minutes" in d.columns,
        "total_minutes covers every event, on new devices too.": bool,
    }
    mart.has_rows(minutes_on(usual, events), "user_id", rare, given={EVENTS: events}, tolerance=tolerance, when=RARE)
    devices = ["tablet", "projector", "tv", "console"]
    pivots(project.variant(variables={"device_types": devices}), devices, f"With device_types set to {devices}, ")
