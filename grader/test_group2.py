"""Group 2: content performance."""

from dataclasses import replace

from mediapulse.checks import step
from mediapulse.checks.data_tests import Change, null_in, orphan, repeated_key, set_value
from mediapulse.checks.model import Model
from mediapulse.engine.diff import Diff
from mediapulse.engine.sandbox import unless_failing
from mediapulse.files import starter

ARTICLES, EPISODES, MART = "stg_news__articles", "stg_podcasts__episodes", "content_performance"
VIEWS, LISTENS, SHOWS = "stg_news__page_views", "stg_podcasts__listens", "stg_podcasts__shows"
CONTENT = ("content_id", "platform", "title", "category", "category_group", "published_at")
AUDIENCE = ("plays", "unique_users")
STATUSES, PLATFORMS = ("published", "draft", "archived"), ("news", "podcasts")
VERSIONED = ("title", "category", "status", "updated_at")
UNCHANGED = "Pass each value on as it is: not re-cased, rounded or filled in."


def lowered_shows(project):
    """The trainee's own shows as an input, if they lower the category there and not in the mart."""
    node, right = project.find(SHOWS, "model"), project.world.group2.shows()
    if not node or project.is_stand_in(node) or project.file(node.path) == starter().get(node.path):
        return None
    own = unless_failing(Model(project, node).rows)
    lowered = right.with_rows(row | {"category": row["category"] and row["category"].lower()} for row in right)
    return {SHOWS: own} if own and not Diff(lowered, own) else None


def own_history(model):
    """The trainee's own snapshot as an input, if it is right and the model cannot run without a column of it."""
    project = model.project
    if not project.own_upstream or unless_failing(model.rows) is not None:
        return None
    right = project.world.group2.snap_articles
    own = unless_failing(lambda: project.snapshot("snap_articles").keeps_history(right, "article_id", VERSIONED))
    return own and {"snap_articles": own}


@step("group2/audit")
def test_audit(project, world):
    """List each duplicated article_id with its number of rows."""
    audit = project.analysis("duplicate_articles")
    audit.reads_from("news.articles")
    causes = {
        "An article with a single row is not duplicated. Filter the groups after counting.": lambda d: d.extra,
        "Count every row: two identical rows are still two.": lambda d: d.changed,
        "Two rows are enough to be duplicated, whether or not they differ.": lambda d: d.missing,
    }
    audit.has_rows(world.group2.duplicate_articles(), "article_id", causes)
    causes = {"Every row counts, whatever is in it, and every duplicated article is listed.": bool}
    audit.has_rows(world.rare.group2.duplicate_articles(), "article_id", causes, rare=True)


@step("group2/articles")
def test_articles(project, world):
    """Keep one row per article: its newest version."""
    articles = project.model(ARTICLES)
    articles.reads_from("news.articles")

    def stale(d):
        return [(e["updated_at"], g["updated_at"]) for e, g in d.changed if g["updated_at"] and e != g]

    causes = {
        "The rows that remain are identical: a version can be delivered twice. Does your method break ties?":
            lambda d: d.repeated and all(row == rows[0] for rows in d.repeated for row in rows),
        "The source holds a row for each saved version, and more than one of them gets through.":
            lambda d: d.repeated,
        "An article keeps its row whatever its status. Is something filtering drafts or archived ones?":
            lambda d: d.missing and all(row["status"] != "published" for row in d.missing),
        "Articles are being lost. Only article_id tells two articles apart, and no article is filtered out.":
            lambda d: d.missing,
        "A NULL in the newest version has been filled in. Keep the newest row whole, as it is.":
            lambda d: all(e[name] is None for e, g in d.changed for name in d.differing(e, g)),
        "These articles are drafts or archived now, and you show an earlier version. A filter on status that runs"
        " before the newest row is chosen brings an old one back.":
            lambda d: d.changed and all(e["status"] not in ("published", g["status"]) for e, g in d.changed),
        "These articles were edited twice on the same day, so the date alone cannot order their versions.":
            lambda d: "updated_at" in d.columns and all(new.date() == old.date() for new, old in stale(d)),
        "You keep an older or the oldest version of each article. Look at how the versions are ordered.":
            lambda d: "updated_at" in d.columns,
        "The time is the newest version's, and other values are not. Keep that one row whole and unchanged: a max()"
        " of each column mixes versions.": lambda d: d.changed,
    }  # fmt: skip
    articles.has_rows(world.group2.stg_news__articles(), "article_id", causes)

    causes = {
        "Every article stays, however odd its values.": lambda d: d.missing,
        "An earlier version has won. Order by the exact updated_at, and filter nothing out beforehand.":
            lambda d: "updated_at" in d.columns and "word_count" in d.columns,
        UNCHANGED: bool,
    }  # fmt: skip
    articles.has_rows(world.rare.group2.stg_news__articles(), "article_id", causes, rare=True)


@step("group2/episodes")
def test_episodes(project, world):
    """Build the episodes, with the season and the episode read out of the code."""
    episodes = project.model(EPISODES)
    episodes.reads_from("podcasts.episodes")
    causes = {
        "Every episode stays, however odd its values. Only episode_id tells two apart.": lambda d: d.missing,
        "Both numbers in a code can have any number of digits. Compare the code with what you made of it.":
            lambda d: {"season_number", "episode_number"} & set(d.columns),
        "A part cut out of text is still text, and sorts 10 before 2. Cast it.": lambda d: d.mistyped,
    }  # fmt: skip
    episodes.has_rows(world.group2.stg_podcasts__episodes(), "episode_id", causes)
    episodes.has_integers("season_number", "episode_number")
    episodes.has_rows(world.rare.group2.stg_podcasts__episodes(), "episode_id", causes | {UNCHANGED: bool}, rare=True)


@step("group2/seed")
def test_seed(project, world):
    """The category mapping is a seed with the brief's rows."""
    causes = {
        "Copy the brief's table exactly, in lower case: a join compares letter by letter.":
            lambda d: d.changed or (d.missing and d.extra),
        "A category that is listed twice would double every row that joins to it.": lambda d: d.repeated,
        "The seed holds the brief's ten categories, no more and no fewer. The mart deals with any others.":
            lambda d: d.missing or d.extra,
    }  # fmt: skip
    project.seed("category_mapping").has_rows(world.group2.category_mapping(), "category", causes)


@step("group2/seed-types")
def test_seed_types(project, world):
    """Region codes keep their leading zeros."""
    seed = project.seed("region_codes")
    typed = seed.node.config.get("column_types") or {}
    unknown = ", ".join(name for name in typed if name not in world.group2.region_codes().columns)
    described = any(column.get("data_type") for column in seed.node.data["columns"].values())
    causes = {
        f"`column_types` names {unknown}, and the file's header does not. dbt passes over a name that it cannot"
        " match, and guesses the type.": lambda d: d.mistyped and unknown,
        "`column_types` asks for a type that holds numbers, and numbers have no leading zeros.":
            lambda d: d.mistyped and "region_code" in typed,
        "A column's `data_type` only documents it. The type that a seed loads with is set in its `config`.":
            lambda d: d.mistyped and described,
        "dbt guesses each column's type from its values, in quotes or not. These look like numbers, and numbers have"
        " no leading zeros.": lambda d: d.mistyped,
        "The codes in the CSV file were right as they were, zeros and all.": lambda d: d.changed,
    }  # fmt: skip
    seed.has_rows(world.group2.region_codes(), "region_name", causes)


@step("group2/mart")
def test_mart(project, world):
    """One row per article or episode, grouped by the seed."""
    mart = project.model(MART)
    causes = {
        "A join multiplies rows that match several others. Articles and episodes are two lists of one kind of"
        " thing, with nothing to match on.": lambda d: d.repeated,
        "Content whose category is not in the seed has vanished. What does your join do without a match?":
            lambda d: d.missing and all(row["category_group"] == "other" for row in d.missing),
        "Every article and episode belongs here, whatever its status or audience.": lambda d: d.missing,
        "The category is in lower case, and stays NULL if it is NULL. An episode's is its show's.":
            lambda d: "category" in d.columns,
        "Without a match in the seed, the group is 'other'.":
            lambda d: d.changed and all(g["category_group"] is None for _, g in d.changed),
        "The seed is in lower case, and shows are not. Lower the category before it is joined.":
            lambda d: d.changed and all(g["category_group"] == "other" for _, g in d.changed),
    }  # fmt: skip
    shows = lowered_shows(project)
    mart.has_rows(world.group2.content_performance().select(*CONTENT), "content_id", causes, given=shows)
    mart.reads_from(ARTICLES, EPISODES, SHOWS, "category_mapping")

    revised = world.group2.revised_mapping()
    mart.has_rows(
        world.group2.content_grouped_by(revised).select(*CONTENT),
        "content_id",
        {"The groups must come from the seed alone, so that an editor can change them without SQL.": bool},
        given=(shows or {}) | {"category_mapping": revised},
        when="After an edit to the seed, ",
    )

    causes = {
        "Every article and episode belongs here, however odd its values.": lambda d: d.missing,
        "The category stays NULL if it is NULL, a show's too.": lambda d: "category" in d.columns,
        "The whole category, in lower case, must equal the seed's.": lambda d: "category_group" in d.columns,
        UNCHANGED: bool,
    }  # fmt: skip
    expected = world.rare.group2.content_performance().select(*CONTENT)
    mart.has_rows(expected, "content_id", causes, given=lowered_shows(project.rare()), rare=True)


@step("group2/engagement")
def test_engagement(project, world):
    """The mart counts plays and unique users, without fan-out."""
    mart = project.model(MART)
    expected = world.group2.content_performance()

    def got(d, column):
        return [(e[column], g[column]) for e, g in d.changed if e[column] != g[column]]

    causes = {
        "Where nobody came the count is 0, not NULL.":
            lambda d: any(g[name] is None for _, g in d.changed for name in AUDIENCE),
        "After a left join, content with no audience still has one row, and count(*) counts it.":
            lambda d: got(d, "plays") and set(got(d, "plays")) == {(0, 1)},
        "Every view and listen is one play: anonymous ones, and repeats by one user, too.":
            lambda d: any(g < e for e, g in got(d, "plays")),
        "Too many plays point to fan-out: a join repeats rows before they are counted.":
            lambda d: "plays" in d.columns,
        "A user counts once for each piece of content. An anonymous view is not a user.":
            lambda d: "unique_users" in d.columns,
    }  # fmt: skip
    mart.has_rows(expected, "content_id", causes, given=lowered_shows(project))
    mart.reads_from(VIEWS, LISTENS)

    causes = {
        "Every view and listen is one play, whatever its length, its time or its NULLs.":
            lambda d: "plays" in d.columns,
        "The mart's grain and its other columns stay as they were.":
            lambda d: d.missing or set(d.columns) - set(AUDIENCE),
    } | causes  # fmt: skip
    expected = world.rare.group2.content_performance()
    mart.has_rows(expected, "content_id", causes, given=lowered_shows(project.rare()), rare=True)


@step("group2/tests")
def test_tests(project, world):
    """Tests on the keys, the accepted values and the authors catch what they should."""
    tests = project.tests_on(ARTICLES, EPISODES, MART)
    statuses = tests.places(ARTICLES, *(f"status = '{status}'" for status in STATUSES))
    platforms = tests.places(MART, *(f"platform = '{platform}'" for platform in PLATFORMS))
    episodes = tests.places(EPISODES, "true")
    retitled = "title || ' (2)' as title"
    tests.catch(
        *(
            repeated_key(ARTICLES, "article_id", f"{retitled}, updated_at + interval 1 hour as updated_at", s)
            for s in statuses
        ),
        repeated_key(ARTICLES, "article_id", "title as title"),
        repeated_key(ARTICLES, "article_id", "0 as word_count, null as category"),
        *(null_in(ARTICLES, "article_id", status) for status in statuses),
        *(set_value(ARTICLES, "status", "'retracted'", "an unknown status", status) for status in statuses),
        *(set_value(ARTICLES, "status", near, f"the status {near}") for near in ("'Published'", "'draft '", "''")),
        *(orphan(ARTICLES, "author_id", status) for status in statuses),
        *(repeated_key(EPISODES, "episode_id", f"{retitled}, 99 as episode_number", where) for where in episodes),
        repeated_key(EPISODES, "episode_id", "title as title"),
        repeated_key(EPISODES, "episode_id", "0 as duration_seconds, published_at + interval 1 day as published_at"),
        *(null_in(EPISODES, "episode_id", where) for where in episodes),
        *(repeated_key(MART, "content_id", retitled, platform) for platform in platforms),
        repeated_key(MART, "content_id", "title as title"),
        replace(
            repeated_key(MART, "content_id", "'podcasts' as platform", platforms[0]),
            advice="The two rows are on different platforms. A content_id is unique by itself.",
        ),
        *(null_in(MART, "content_id", platform) for platform in platforms),
        *(set_value(MART, "platform", "'radio'", "an unknown platform", platform) for platform in platforms),
        *(set_value(MART, "platform", near, f"the platform {near}") for near in ("'podcast'", "'News'", "'news '")),
        *tests.spare_values(ARTICLES, "status", STATUSES),
        *tests.spare_values(MART, "platform", PLATFORMS),
    )


@step("group2/test-review")
def test_test_review(project, world):
    """The shipped tests can fail."""
    tests = project.tests_on(EPISODES, SHOWS, VIEWS, LISTENS)
    newest, later = "viewed_at = (select max(viewed_at) from {this})", "listened_at + interval 1 second as listened_at"
    views = tests.places(VIEWS, "user_id is null", "user_id is not null", newest)
    stray = orphan(VIEWS, "article_id")
    tests.catch(
        *(orphan(EPISODES, "show_id", where) for where in tests.places(EPISODES, "true")),
        *(orphan(VIEWS, "article_id", where) for where in views),
        replace(stray, sql=stray.sql.replace(" set ", " set referrer_source = null, ")),
        *(repeated_key(LISTENS, "listen_id", later, where) for where in tests.places(LISTENS, "true")),
        repeated_key(LISTENS, "listen_id", "user_id as user_id"),
        repeated_key(LISTENS, "listen_id", "null as user_id, 0 as listen_duration_seconds"),
    )
    new_show = "insert into {this} select * replace ('P99' as show_id, 'Coming Soon' as show_name) from {this} limit 1"
    tests.allow(Change(SHOWS, "a new show with no episodes yet", new_show))


@step("group2/docs")
def test_docs(project, world):
    """The mart and every column are described, one through a doc block."""
    mart = project.properties_of(MART)
    mart.is_documented([*CONTENT, *AUDIENCE])
    mart.uses_doc_block()


@step("group2/snapshot")
def test_snapshot(project, world):
    """Every version of an article that a daily run can see, with exact validity."""
    snapshot = project.rare().snapshot("snap_articles")  # five days are slow to replay, so only this world is
    snapshot.uses_strategy("timestamp")
    snapshot.is_in_schema("snapshots")
    causes = {
        "The versions start at midnight, so updated_at has been cut to a date. A second edit on the same day"
        " then looks like no change, and is missed.":
            lambda d: all(str(row["dbt_valid_from"])[11:19] in ("", "00:00:00") for row in d.got),
        "A version is valid from its updated_at. Which column does the snapshot watch?":
            lambda d: any(row["dbt_valid_from"] != row["updated_at"] for row in d.got),
        "A version is valid from its exact updated_at, fractions of a second included.":
            lambda d: d.missing and d.extra and not any(row["updated_at"].microsecond for row in d.extra),
        "The snapshot must see the newest version of every article, whatever its status or its other values.":
            lambda d: d.missing,
        UNCHANGED: lambda d: set(VERSIONED) & set(d.columns),
    }  # fmt: skip
    snapshot.keeps_history(world.rare.group2.snap_articles, "article_id", VERSIONED, causes)


@step("group2/snapshot-check")
def test_snapshot_check(project, world):
    """A new version when title or duration change, and none while an episode is withdrawn."""
    snapshot = project.rare().snapshot("snap_episodes")
    snapshot.uses_strategy("check")
    snapshot.is_in_schema("snapshots")
    on_offer = world.rare.group2.episodes().by("episode_id")
    causes = {
        "A withdrawn episode's last version is closed, and no row is added for the withdrawal.":
            lambda d: "dbt_is_deleted" in d.got.columns,
        "A version starts when the run finds it. The source has no column that says when it changed.":
            lambda d: d.missing and d.extra and len(d.missing) > len(d.expected) / 2,
        "A withdrawn episode is still open. By default a snapshot ignores rows that vanish.":
            lambda d: any(e["episode_id"] not in on_offer and not g["dbt_valid_to"] for e, g in d.changed),
        "There is a version for a change that is not tracked. Only the title and the duration count.":
            lambda d: d.extra,
        "A change to the title or the duration made no version. Both are tracked, for every episode, however"
        " small the change.": lambda d: d.missing,
        UNCHANGED: lambda d: {"title", "duration_seconds"} & set(d.columns),
    }  # fmt: skip
    snapshot.keeps_history(world.rare.group2.snap_episodes, "episode_id", ["title", "duration_seconds"], causes)


@step("group2/point-in-time")
def test_point_in_time(project, world):
    """Views by the category that the article had at that moment."""
    model = project.model("views_by_category")
    model.reads_from("snap_articles", VIEWS)

    def inputs(model):
        versions = model.project.world.group2.snap_articles()
        quoted = versions.select("article_id", "category", "dbt_valid_from", "dbt_valid_to")
        return {"given": own_history(model), "evidence": {"snap_articles": quoted}}

    def surplus(d):
        return sum(row["views"] or 0 for row in d.got) - sum(row["views"] for row in d.expected)

    causes = {
        "Views of an article with no category count too, in a row whose category is NULL.":
            lambda d: [row["category"] for row in d.missing] == [None],
        "Only the NULL category has too many views. A view from before the first version of its article matches"
        " none, and is left out. What does your join do with it?":
            lambda d: not d.mistyped and surplus(d) > 0 and [e["category"] for e, _ in d.changed] == [None],
        "Each view matches one version at most, and you count more than that. Look at views on the boundary"
        " between two versions, and at views from before the first.": lambda d: not d.mistyped and surplus(d) > 0,
        "Some views are lost. Look at the open version, which has no end yet, at views at the very moment when a"
        " version starts, and at anything that merges views that look alike.":
            lambda d: not d.mistyped and surplus(d) < 0,
        "The total is right, but some views sit in the wrong category. A view on the boundary belongs to the"
        " version that starts there.": lambda d: d.changed,
    }  # fmt: skip
    model.has_rows(world.group2.views_by_category(), "category", causes, **inputs(model))
    causes = {
        "A category has a row if it has had a view, even a single one, and otherwise has none.":
            lambda d: d.missing or d.extra,
        "Every view counts, whatever its NULLs or its article's status. Times are compared exactly, fractions of a"
        " second included.": bool,
    }  # fmt: skip
    rare = inputs(project.rare().model(model.name))
    model.has_rows(world.rare.group2.views_by_category(), "category", causes, rare=True, **rare)
