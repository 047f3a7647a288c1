"""Grades a class once, or for as long as an event lasts."""

import re
import time
from concurrent.futures import Future, as_completed, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from textwrap import shorten

from mediapulse import terminal
from mediapulse.cohort import folder, hunts, mistakes, roster, submissions
from mediapulse.cohort.pool import Pool
from mediapulse.cohort.teams import Cohort, Outcome, Person, Team
from mediapulse.errors import Refusal

PAUSE = 2  # seconds between two looks at the submissions
LISTED = 10  # lines of one kind in the terminal; the report has them all


@dataclass
class Run:
    pool: Pool
    path: Path
    out: Path
    people: list[Person]
    busy: dict[str, Future[Team]] = field(default_factory=dict)
    known: dict[str, Team] = field(default_factory=dict)
    locked: str = ""  # what to do about files that could not be replaced

    def once(self) -> Cohort:
        with ExitStack() as cleanup:
            found = submissions.find(self.path, cleanup, self.out.resolve())
            if not found:
                raise Refusal(f"{self.path} holds no submissions. Each is a folder or a zip with a dbt project in it.")
            with terminal.progress("Grading", len(found)) as advance:
                teams = []
                for future in as_completed([self.pool.submit(submission) for submission in found]):
                    teams.append(future.result())
                    advance()
        cohort = self._cohort(teams)
        self._publish(cohort, live=False)
        if self.locked:
            raise Refusal(f"{self.locked} Then run this again: nothing needs grading twice.")
        return cohort

    def watch(self) -> Cohort:
        """Until Ctrl-C. A team that is slow to grade keeps its last result meanwhile, and holds up no other."""
        shown, said = None, ""
        try:
            while True:
                try:
                    cohort = self._cohort(self._look())
                except (Refusal, OSError) as error:  # such as a download that is half replaced
                    if not shown:
                        raise
                    news = f"{error} Trying again."
                else:
                    if cohort != shown or self.locked:
                        self._publish(cohort, live=True, tidy=not self.busy)
                    shown = cohort
                    news = f"{headline(cohort)} {sum(t.result.points for t in cohort.teams):,} points. {self.locked}"
                if news != said:
                    terminal.show(f"{datetime.now():%H:%M:%S}  {news}".strip())
                said = news
                time.sleep(PAUSE)
        except KeyboardInterrupt:
            if not shown:
                raise
            self._publish(shown, live=False, tidy=False)
            return shown

    def _look(self) -> list[Team]:
        """Send every submission that is not being graded to the pool, and take what is ready."""
        with ExitStack() as cleanup:
            found = {s.name: s for s in submissions.find(self.path, cleanup, self.out.resolve())}
            self.busy |= {name: self.pool.submit(s) for name, s in found.items() if name not in self.busy}
            # What is inside a zip can be read only while that is open.
            zipped = any(not isinstance(item, Path) for s in found.values() for item in s.listing.values())
            wait(self.busy.values(), None if zipped else PAUSE)
        self.known |= {name: self.busy.pop(name).result() for name in list(self.busy) if self.busy[name].done()}
        waiting = Outcome(problem="It is waiting for its turn.")
        return [self.known.get(name) or Team(name, waiting, s.source) for name, s in found.items()]

    def _cohort(self, teams: list[Team]) -> Cohort:
        teams, warnings = roster.match(sorted(teams, key=_order), self.people) if self.people else (teams, [])
        skipped = dict.fromkeys(step.headline for team in teams for step in team.result.having("skipped"))
        warnings += [f"Some steps were skipped, and earn no points. {reason}" for reason in skipped]
        if faulty := [team.name for team in teams if team.result.having("error")]:
            warnings.append(f"The grader failed on a step of {', '.join(sorted(faulty))}. The imports hold no score.")
        warnings += hunts.doubts(sorted(teams, key=_order), self.pool.terms.hunts)
        return Cohort(self.pool.terms.course, sorted(teams, key=_order), warnings)

    def _publish(self, cohort: Cohort, live: bool, tidy: bool = True) -> None:
        locked = folder.publish(cohort, self.out, live)
        if tidy:
            self.pool.forget_the_rest()
        self.locked = f"Could not replace {', '.join(locked)} in {self.out}. Close what has it open." if locked else ""


def _order(team: Team) -> tuple[str, str]:
    """team2 comes before team10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), team.name.casefold()), team.name


def headline(cohort: Cohort) -> str:
    counts = {status: len(cohort.having(status)) for status in ("graded", "not graded", "not submitted")}
    return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count or status == "graded") + "."


def summary(cohort: Cohort) -> list[str]:
    """For the terminal: the leaders, where teams are stuck, and what needs the mentor's attention."""
    sections = {
        "Leaders": [f"{rank:2}  {t.result.points:3}/{t.result.max_points}  {t.name}" for rank, t in cohort.ranked()],
        "Stuck": [
            f"{sum(len(mistake.teams) for mistake in found):2} on {step.id}: {shorten(found[0].cause, 80)}"
            for step, found in mistakes.by_step(cohort)
        ],
        "Not graded": [f"{t.name}: {t.outcome.problem.splitlines()[0]}" for t in cohort.having("not graded")],
        "Not submitted": [team.name for team in cohort.having("not submitted")],
        "Warnings": cohort.warnings,
    }
    lines = []
    for title, rows in sections.items():
        more = [f"and {len(rows) - LISTED:,} more"] if len(rows) > LISTED else []
        lines += [title, *(f"  {row}" for row in rows[:LISTED] + more), ""] if rows else []
    return lines
