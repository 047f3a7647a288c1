"""The capstone: MediaPulse Careers."""

from contextlib import suppress

from mediapulse.checks import Failure, pipeline, step
from mediapulse.checks.contracts import Contract, removed, renamed, retyped
from mediapulse.checks.drift import Grain
from mediapulse.checks.incremental import Feed, Incremental, Settled
from mediapulse.world import LAST_DAY, clock

BYLINES, GREENROOM, EVENTS = "stg_careers__bylines", "stg_careers__greenroom", "stg_careers__app_events"


def wrong(d, column):
    """The expected and the actual value, wherever they differ."""
    return [(e[column], g[column]) for e, g in d.changed if column in d.differing(e, g)]


@step("capstone/ingest")
def test_ingest(project, world):
    """Every page, only what changed, exactly as sent; through a rerun, an outage and a rate limit."""
    with pipeline.loader(project) as loader:
        loader.lands(1, "On the first load", "A board sends a page at a time. Only next_page says if there is more.")
        loader.lands(1, "Run again on the same day", "")
        loader.lands(2, "On the next day", "A posting that the table already has can change, at any time of day.")
        for outage in ("answers 500", "hangs up", "keeps answering 429"):
            loader.reports_outage(3, outage)
        loader.lands(
            4,
            "After a run that failed on page 2, and a good one a day later",
            "The next run must start where the last good one ended. The latest changes come first, so what does"
            " the table say about that if a failed run has landed page 1?",
        )
        busy = {2: 2, 3: 0, 4: 0, 5: 0}
        loader.lands(5, "When the board answers 429 four times", "A 429 is not the end of the pages.", busy)


@step("capstone/staging")
def test_staging(project, world):
    """One row per posting of each board, as its latest load has it."""

    def lost(d):
        return [*d.missing, *(expected for expected, _ in d.changed)]

    causes = {
        "The skills are still JSON. Make them a list of plain text.":
            lambda d: "json" in d.got.columns.get("skills", ""),
        "`->>` always gives text. Cast it, and an id stays text.": lambda d: d.mistyped,
        "The rows that remain are identical: one load can hold a posting twice. Does your method break ties?":
            lambda d: d.repeated and all(row == rows[0] for rows in d.repeated for row in rows),
        "Postings are being lost. Only the id tells two postings of a board apart.":
            lambda d: any(row["is_open"] for row in d.missing),
        "A board sends a posting again whenever it changes, and more than one version gets through.":
            lambda d: d.repeated,
        "A posting can end in more than one way. Look at all the values of status.":
            lambda d: "skills" in d.got.columns and d.columns == ["is_open"] and not all(r["is_open"] for r in d.got),
        "Closed postings stay in staging. Filtering them out first even brings an older, open version back.":
            lambda d: all(row["is_open"] for row in d.got) and all(not e["is_open"] for e in lost(d)),
        "These values come from an older load. Keep the row of the latest load, whole.":
            lambda d: {"title", "is_open"} & set(d.columns) and len(d.changed) < len(d.expected),
        "A value that a later load has withdrawn comes back. Keep the row of the latest load whole, NULLs and all.":
            lambda d: any(e is None and g for e, g in wrong(d, "salary_min")),
        "The tags stay as they were sent, even when they are empty.": lambda d: d.columns == ["tags"],
        "Remote is not a city, and a city has no country after it.": lambda d: "city" in d.columns,
        "`published` counts seconds since 1970. What does your function count?":
            lambda d: "tags" in d.got.columns and "posted_at" in d.columns,
        "The day rate arrives in cents. Give it in euros, and keep the cents.": lambda d: "day_rate" in d.columns,
    }  # fmt: skip
    for name, table in {BYLINES: "bylines_postings", GREENROOM: "greenroom_postings"}.items():
        model = project.model(name)
        model.reads_from(f"careers.{table}")
        model.has_rows(world.models[name](), "posting_id", causes)
    project.model(BYLINES).has_integers("salary_min", "salary_max")


@step("capstone/jobs")
def test_jobs(project, world):
    """Every open posting of both boards once, under a key that names its board."""
    jobs = project.model("jobs")
    only_one_board = ("salary_min", "salary_max", "day_rate")
    causes = {
        "Both boards number their postings from 1001, so job_id needs the board's name: bylines-1001.":
            lambda d: d.missing and d.extra,
        "A job is one row. Its skills have a table of their own, and the two boards have nothing to join on.":
            lambda d: d.repeated,
        "Only open postings are jobs.": lambda d: d.extra,
        "Postings that look alike, or share an id across boards, are not duplicates. They all stay.":
            lambda d: d.missing,
        "A field that a board does not have is NULL. A 0 would be counted in every average.":
            lambda d: any(e is None and g == 0 for name in only_one_board for e, g in wrong(d, name)),
        "Values have landed in another column. A union matches columns by position.": lambda d: len(d.columns) > 1,
    }  # fmt: skip
    jobs.has_rows(world.capstone.jobs(), "job_id", causes)
    jobs.reads_from(BYLINES, GREENROOM)


@step("capstone/job-skills")
def test_job_skills(project, world):
    """One row per open job and clean skill, and none of that in jobs."""
    skills = project.model("job_skills")

    def extra(d):
        return [row["skill"] or "" for row in d.extra]

    causes = {
        "The jobs of both boards belong here, each under its own board's name.":
            lambda d: not any(str(row["job_id"]).startswith("greenroom-") for row in d.got),
        "Greenroom's tags have commas between them, and not always a space.":
            lambda d: any("," in (row["skill"] or "") and "greenroom" in str(row["job_id"]) for row in d.extra),
        "Bylines' skills are a list already, and one of them can hold a comma.":
            lambda d: d.missing and all("," in row["skill"] for row in d.missing),
        "Two spellings of a skill are the same only after they are cleaned.": lambda d: d.repeated,
        "A skill is in lower case, with no spaces around it.": lambda d: any(s != s.strip().lower() for s in extra(d)),
        "A skill is never empty, on either board. Splitting an empty text gives one empty piece.":
            lambda d: "" in extra(d),
        "Each open job has a row for each of its skills, under the job_id that it has in jobs.": lambda d: d.missing,
        "Only open jobs are listed, or a search would find jobs that are gone.": lambda d: d.extra,
    }  # fmt: skip
    skills.has_rows(world.capstone.job_skills(), ("job_id", "skill"), causes)
    skills.reads_from(BYLINES, GREENROOM)

    jobs = None
    with suppress(Failure):  # capstone/jobs reports whatever else is wrong with it
        jobs = project.model("jobs").rows()
    if jobs and {"job_id", "skill"} <= jobs.columns.keys() and len(jobs) > len(jobs.by("job_id")):
        raise Failure(
            f"jobs fans out: with its skill column it has {len(jobs)} rows for {len(jobs.by('job_id'))} jobs.\n\n"
            "Skills belong in job_skills alone."
        )


@step("capstone/summaries")
def test_summaries(project, world):
    """One summary by city and one by skill, with each job counted once in each row."""
    causes = {
        "Jobs without a city count too, under Remote.":
            lambda d: any("Remote" in row.values() for row in d.missing) or 0 in dict(wrong(d, "open_jobs")).values(),
        "Jobs without skills make no row here.": lambda d: any(row.get("skill", "") is None for row in d.extra),
        "Too many jobs point to fan-out. What is one row, just before they are grouped?":
            lambda d: any(g > e for e, g in wrong(d, "open_jobs")),
        "A company with several jobs in a city is still one company.": lambda d: "companies" in d.columns,
        "The share is a fraction of all open jobs, also those that list no skill.":
            lambda d: "share_of_jobs" in d.columns,
        "With no salary to average, the average is NULL.":
            lambda d: d.changed and all(e is None for e, _ in wrong(d, "average_salary")),
        "A job that states no salary has NULL, not a salary of 0, and stays out of the average.":
            lambda d: d.changed and all((g or 0) < (e or 1) for e, g in wrong(d, "average_salary")),
        "Each job weighs once in the average, at the middle of its range. A join can repeat it, even where"
        " count(distinct) hides that.": lambda d: d.changed,
    }  # fmt: skip
    rounding = {"average_salary": 0.5, "share_of_jobs": 0.0005}
    by_city = project.model("jobs_by_city")
    by_city.has_rows(world.capstone.jobs_by_city(), "city", causes, tolerance=rounding)
    by_city.reads_from("jobs")
    by_skill = project.model("stats_by_skill")
    by_skill.has_rows(world.capstone.stats_by_skill(), "skill", causes, tolerance=rounding)
    by_skill.reads_from("jobs", "job_skills")


@step("capstone/contract")
def test_contract(project, world):
    """The live backend's columns are as they were, the new page has its own, and dbt guards them all."""
    companies = project.model("companies")
    live = {"company": "varchar", "open_jobs": "integer", "top_salary": "integer", "last_posted_at": "timestamp"}
    new = {"vacancies": "integer", "top_salary_label": "varchar", "remote_jobs": "integer"}
    if gone := [name for name in live if name not in companies.rows().columns]:
        raise Failure(
            f"The live backend's query fails, because companies has no column {' or '.join(gone)}.\n\n"
            "The backend and the pipeline are not deployed at the same moment. Which changes can a reader not notice?"
        )
    causes = {
        "The live backend reads this column into a typed field. A new type needs a new column.":
            lambda d: live.keys() & d.mistyped.keys(),
        "A column that the live backend reads must keep the same meaning.": lambda d: live.keys() & set(d.columns),
        "The label is the whole thousands, rounded down, and a k. It is NULL without a salary.":
            lambda d: "top_salary_label" in d.columns,
    }  # fmt: skip
    companies.has_rows(world.capstone.companies().select(*live), "company", causes)
    companies.has_rows(world.capstone.companies(), "company", causes)
    companies.reads_from("jobs")
    contract = Contract(companies)
    contract.promises(live | new)
    contract.stops(renamed("open_jobs", "jobs"), removed("last_posted_at"), retyped("top_salary", "varchar"))


@step("capstone/roles")
def test_roles(project, world):
    """Each role can do its work, on later tables too, and PostgreSQL refuses it everything else."""

    def writes(table, column):
        update = f"update {table} set {column} = null"
        return f"insert into {table} ({column}) values (null)", update, f"delete from {table}", f"truncate {table}"

    def trigger(table):
        return f"create trigger mine before update on {table} execute function suppress_redundant_updates_trigger()"

    reach = "To reach a table, a role needs a right on the table and one on its schema."
    with pipeline.grants(project) as roles:
        roles.can(
            "backend",
            "create table app.payments (card text)",
            "select * from app.app_events",
            *writes("app.app_events", "job_id"),
            why="The schema app is the backend's own, and it keeps its rights there.",
        )
        roles.can("owner", "create table app.invoices (amount int)", why="The owner is a member of both roles.")
        roles.cannot(
            "pipeline",
            "select count(*) from app.users",
            "select count(*) from app.payments",
            "select count(*) from app.invoices",
            *writes("app.app_events", "job_id"),
            "create table app.scratch (id int)",
            "create table public.scratch (id int)",
            "create schema scratch",
            why="Outside analytics, the pipeline reads app.app_events, and that is all.",
        )
        roles.can("pipeline", "select * from app.app_events", why=reach)
        roles.can(
            "pipeline",
            "create table analytics.published_later (id int)",
            *writes("analytics.jobs", "title"),
            why="The pipeline fills the tables in analytics, and creates new ones.",
        )
        roles.can("backend", "select * from analytics.jobs", why=f"{reach} This table was there before your script.")
        roles.can(
            "backend",
            "select * from analytics.published_later",
            why="The pipeline created this table after your script had run. `all tables` means those that exist,"
            " and a default applies only to what one role creates.",
        )
        roles.cannot(
            "backend",
            *writes("analytics.jobs", "title"),
            *writes("analytics.published_later", "id"),
            *map(trigger, ("analytics.jobs", "analytics.published_later")),
            "create table analytics.scratch (id int)",
            why="The backend only reads analytics. The next publish would silently undo whatever it wrote.",
        )
        roles.cannot(
            "analyst",
            *(f"select count(*) from analytics.{table}" for table in ("jobs", "published_later")),
            *(f"select count(*) from app.{table}" for table in ("app_events", "users")),
            *(f"create table {schema}.scratch (id int)" for schema in ("analytics", "app")),
            why="No other role gets anything. `public` means every role, now and in future.",
        )


@step("capstone/publish")
def test_publish(project, world):
    """Readers see the old rows or the new; a failure leaves the old; grants and views survive."""
    careers = world.capstone
    today = {"jobs": careers.awkward_jobs(3), "job_skills": careers.job_skills(3)}
    with pipeline.publisher(project, *today) as publisher:
        publisher.publishes(today, "On a new day")
        publisher.survives_failure({"jobs": careers.jobs(4), "job_skills": careers.job_skills(4)})
        publisher.publishes(
            today | {"jobs": careers.jobs_with_a_new_column(3), "jobs_by_city": careers.jobs_by_city(3)},
            "With a new table and a new column",
            "dbt's models change. The publisher creates the tables and adds the columns that PostgreSQL lacks.",
        )
        no_skills = {"jobs": careers.jobs_with_a_new_column(4), "job_skills": careers.job_skills(4).with_rows([])}
        publisher.publishes(no_skills, "With a table that has become empty")


@step("capstone/dag")
def test_dag(project, world):
    """Ingest, build, test, publish: daily, one run at a time, and nothing after a step that fails."""
    pipeline.dag_is_safe(project)


@step("capstone/inbound")
def test_inbound(project, world):
    """Popularity by job and date, kept equal to a full rebuild by recounting only what new events touch."""
    model = Incremental(project, project.node("job_popularity", "model"))
    model.reads_from(EVENTS)
    popularity = world.capstone.job_popularity
    feed = Feed(popularity, Grain(("job_id", "event_date"), "event_date", "last_loaded_at"), days=(1, 2, 4, 5))
    causes = {
        "Different visitors cannot be added up: one person can be in two loads. Count them again from the events.":
            lambda d: d.columns == ["visitors"] and not (d.missing or d.repeated),
        "A row is replaced by a count of the new events alone. Its earlier events count too.":
            lambda d: not (d.missing or d.repeated or "last_loaded_at" in d.columns),
        "These rows got an event that was sent late, and were not counted again. No lookback is long enough.":
            lambda d: d.changed and not d.repeated and len(d.missing) < 3,
    }  # fmt: skip
    busy_dates = {row["event_date"] for row in popularity() if row["last_loaded_at"] >= clock(LAST_DAY - 3)}
    settled = Settled(lambda row: row["event_date"] not in busy_dates, "had no new event for three loads", "views")
    model.keeps_up(feed, causes, settled)
    model.recovers_from_empty(feed, EVENTS)
