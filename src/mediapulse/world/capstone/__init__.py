"""The capstone: MediaPulse Careers.

On a day of the story the raw tables hold the loads up to the day before. Today's load is the trainee's
pipeline's to make, and after it the right rows are those of `day + 1`.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property
from statistics import fmean
from typing import Any

from mediapulse.table import Row, Table
from mediapulse.world.base import Slice, clock, model, raw
from mediapulse.world.capstone import boards, events
from mediapulse.world.capstone.boards import BOARDS

LANDED = "payload json, loaded_at timestamp"
POSTING = "posting_id varchar, title varchar, company varchar, city varchar, is_open boolean, posted_at timestamp"


def grouped(rows: Iterable[Row], key: Callable[[Row], Any]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def average_salary(jobs: list[Row]) -> float | None:
    stated = [(job["salary_min"] + job["salary_max"]) / 2 for job in jobs if job["salary_min"]]
    return fmean(stated) if stated else None


class Careers(Slice):
    @cached_property
    def _postings(self) -> dict[str, list[list[Row]]]:
        return boards.postings(self.rng("postings"), self.scale)

    @cached_property
    def _events(self) -> list[Row]:
        job_ids = [f"{board}-{1001 + n}" for n in range(12 * self.scale) for board in BOARDS]
        return events.app_events(self.rng("events"), job_ids, self.scale)

    def _current(self, board: str, day: int) -> list[Row]:
        """Each posting as it stands at noon on a day."""
        now = clock(day)
        known = ([v for v in versions if v["updated_at"] <= now] for versions in self._postings[board])
        return [versions[-1] for versions in known if versions]

    def on_offer(self, board: str, day: int, since: datetime | None = None) -> list[Row]:
        """What a board's API sends on a day, over all its pages: the latest change first."""
        changed = [p for p in self._current(board, day) if since is None or p["updated_at"] > since]
        changed.sort(key=lambda posting: posting["updated_at"], reverse=True)
        return [boards.as_sent(board, posting) for posting in changed for _ in range(1 + posting["sent_twice"])]

    def _landed(self, board: str, day: int) -> Table:
        rows = [
            {"payload": json.dumps(posting, ensure_ascii=False), "loaded_at": clock(load)}
            for load in range(boards.FIRST_LOAD, day)
            for posting in self.on_offer(board, load, clock(load - 1) if load > boards.FIRST_LOAD else None)
        ]
        self.rng(f"order/{board}/{day}").shuffle(rows)
        return Table.of(LANDED, rows)

    @raw("careers.bylines_postings")
    def bylines_postings(self, day: int) -> Table:
        return self._landed("bylines", day)

    @raw("careers.greenroom_postings")
    def greenroom_postings(self, day: int) -> Table:
        return self._landed("greenroom", day)

    @raw("careers.app_events")
    def app_events(self, day: int) -> Table:
        return Table.of(
            "event_id bigint, job_id varchar, event_type varchar, user_id varchar, occurred_at timestamp,"
            " loaded_at timestamp",
            (event for event in self._events if event["loaded_at"] < clock(day)),
        )

    def events_in_app(self, day: int) -> Table:
        """What the backend's own table holds at noon on a day."""
        return self.app_events(day + 1).select("event_id", "job_id", "event_type", "user_id", "occurred_at")

    @model
    def stg_careers__app_events(self, day: int) -> Table:
        return self.app_events(day)

    @model
    def stg_careers__bylines(self, day: int) -> Table:
        columns = f"{POSTING}, salary_min integer, salary_max integer, skills varchar[]"
        return Table.of(columns, self._current("bylines", day - 1))

    @model
    def stg_careers__greenroom(self, day: int) -> Table:
        current = self._current("greenroom", day - 1)
        rows = (p | {"day_rate": p["day_rate_cents"] / 100, "tags": boards.tags(p)} for p in current)
        return Table.of(f"{POSTING}, day_rate decimal(9,2), tags varchar", rows)

    def _open_jobs(self, day: int) -> list[Row]:
        return [
            posting
            | {"job_id": f"{board}-{posting['posting_id']}", "source": board}
            | {"day_rate": posting["day_rate_cents"] / 100 if board == "greenroom" else None}
            for board in BOARDS
            for posting in self._current(board, day - 1)
            if posting["is_open"]
        ]

    @model
    def jobs(self, day: int) -> Table:
        return Table.of(
            "job_id varchar, source varchar, title varchar, company varchar, city varchar, posted_at timestamp,"
            " salary_min integer, salary_max integer, day_rate decimal(9,2)",
            self._open_jobs(day),
        )

    @model
    def job_skills(self, day: int) -> Table:
        rows = (
            {"job_id": job["job_id"], "skill": skill}
            for job in self._open_jobs(day)
            for skill in sorted({skill.strip().lower() for skill in job["skills"]} - {""})
        )
        return Table.of("job_id varchar, skill varchar", rows)

    @model
    def jobs_by_city(self, day: int) -> Table:
        rows = (
            {"city": city, "open_jobs": len(jobs), "companies": len({job["company"] for job in jobs})}
            | {"average_salary": average_salary(jobs)}
            for city, jobs in grouped(self.jobs(day), lambda job: job["city"] or "Remote").items()
        )
        return Table.of("city varchar, open_jobs bigint, companies bigint, average_salary double", rows)

    @model
    def stats_by_skill(self, day: int) -> Table:
        jobs = self.jobs(day).by("job_id")
        asking = grouped((jobs[row["job_id"]] | row for row in self.job_skills(day)), lambda row: row["skill"])
        rows = (
            {"skill": skill, "open_jobs": len(found), "share_of_jobs": len(found) / len(jobs)}
            | {"average_salary": average_salary(found)}
            for skill, found in asking.items()
        )
        return Table.of("skill varchar, open_jobs bigint, share_of_jobs double, average_salary double", rows)

    @model
    def companies(self, day: int) -> Table:
        rows = []
        for company, jobs in grouped(self.jobs(day), lambda job: job["company"]).items():
            top = max((job["salary_max"] for job in jobs if job["salary_max"]), default=None)
            rows.append(
                {"company": company, "open_jobs": len(jobs), "vacancies": len(jobs)}
                | {"top_salary": top, "top_salary_label": top and f"{top // 1000}k"}
                | {"last_posted_at": max(job["posted_at"] for job in jobs)}
                | {"remote_jobs": sum(job["city"] is None for job in jobs)}
            )
        return Table.of(
            "company varchar, open_jobs integer, top_salary integer, last_posted_at timestamp,"
            " vacancies integer, top_salary_label varchar, remote_jobs integer",
            rows,
        )

    @model
    def job_popularity(self, day: int) -> Table:
        by_day = grouped(self.app_events(day), lambda event: (event["job_id"], event["occurred_at"].date()))
        rows = (
            {"job_id": job_id, "event_date": date}
            | {"views": sum(event["event_type"] == "view" for event in found)}
            | {"applications": sum(event["event_type"] == "apply" for event in found)}
            | {"visitors": len({event["user_id"] for event in found} - {None})}
            | {"last_loaded_at": max(event["loaded_at"] for event in found)}
            for (job_id, date), found in by_day.items()
        )
        return Table.of(
            "job_id varchar, event_date date, views bigint, applications bigint, visitors bigint,"
            " last_loaded_at timestamp",
            rows,
        )

    def awkward_jobs(self, day: int) -> Table:
        """The jobs, with titles that a careless copy would spoil."""
        titles = ("", "NULL", "\\N", "Editor,\n\\.\nnights", " 100% 'remote'\t", "Rédacteur 編集者")
        jobs = self.jobs(day).rows
        retitled = [job | {"title": title} for job, title in zip(jobs, titles, strict=False)]
        return self.jobs(day).with_rows([*retitled, *jobs[len(titles) :]])

    def jobs_with_a_new_column(self, day: int) -> Table:
        """It is not the last one, so a copy by position goes wrong."""
        jobs = self.awkward_jobs(day)
        rows = [job | {"is_remote": job["city"] is None} for job in jobs]
        return Table({"is_remote": "boolean"} | jobs.columns, rows)
