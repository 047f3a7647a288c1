"""Spreads submissions over grading processes, and remembers what came of each project."""

import json
import multiprocessing
import os
import queue
import shutil
import tempfile
import threading
import time
import traceback
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from mediapulse import files, last_result
from mediapulse.cohort import marking
from mediapulse.cohort.marking import Terms
from mediapulse.cohort.submissions import Submission
from mediapulse.cohort.teams import OUR_FAULT, Outcome, Team
from mediapulse.engine import worker
from mediapulse.errors import Refusal
from mediapulse.files import Files

SECONDS = 300  # for one submission; each query and template has a far shorter limit of its own


def default_jobs() -> int:
    """One for each core, as far as memory allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // 2**20 // worker.MEMORY_MB))


class Lane:
    """A grading process, started when it is first needed and again whenever it has been stopped."""

    def __init__(self, terms: Terms, seconds: float) -> None:
        self.terms, self.seconds = terms, seconds
        self.process: Any = None
        self.closing = False

    def grade(self, project: Files) -> Outcome:
        for _ in range(2):  # one death may be the machine's doing
            try:
                return self._ask(project)
            except (EOFError, OSError, MemoryError):
                self.stop()
        return Outcome(problem="The grader stopped twice while it was grading this submission.")

    def _ask(self, project: Files) -> Outcome:
        if self.closing:
            raise CancelledError
        if fresh := not self.process:
            self._start()
        self.pipe.send(project)
        deadline = time.monotonic() + self.seconds
        while not self.pipe.poll(0.1):
            if self.closing:
                raise CancelledError
            if time.monotonic() > deadline:
                return self._give_up(f"It was stopped after {self.seconds:g} seconds, the limit for one submission.")
            if worker.usage(self.process.pid)[1] > worker.MEMORY_MB * (2 if os.name == "nt" else 1):
                if not fresh:
                    raise MemoryError  # perhaps an earlier submission's
                return self._give_up(f"Grading it took more than {worker.MEMORY_MB} MB of memory, and was stopped.")
        kind, value = self.pipe.recv()
        if kind == "refusal":
            raise Refusal(value)
        if kind == "crash":
            return self._give_up(f"{OUR_FAULT}\n\n{value}")
        return Outcome.from_json(value)

    def _give_up(self, problem: str) -> Outcome:
        self.stop()
        return Outcome(problem=problem)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.scratch = Path(tempfile.mkdtemp(prefix="mediapulse-"))
        self.pipe, theirs = context.Pipe()
        process = context.Process(target=marking.serve, args=(theirs, self.terms, self.scratch))
        with theirs:
            process.start()
        self.process = process

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(psutil.Error):
                psutil.Process(process.pid).suspend()  # or it would replace the dbt that is killed next
            marking.kill_below(process.pid)
            process.kill()
            process.join()
            self.pipe.close()
            shutil.rmtree(self.scratch, ignore_errors=True)


class Pool:
    """`memory` is a folder in which outcomes are kept by content, so that another run can pick them up."""

    def __init__(self, terms: Terms, memory: Path, jobs: int, seconds: float = SECONDS) -> None:
        grader = last_result.grader_print(terms.workspace)
        self.terms, hunts = terms, [hunt.to_toml() for hunt in terms.hunts]
        self.memory = memory / files.digest(grader, sorted(terms.selectors), terms.seed, terms.trusted, hunts)[:16]
        self.lanes = [Lane(terms, seconds) for _ in range(jobs)]
        self.idle: queue.LifoQueue[Lane] = queue.LifoQueue()  # the warmest first
        for lane in self.lanes:
            self.idle.put(lane)
        self.threads = ThreadPoolExecutor(jobs)
        self.latest: dict[str, tuple[str, Outcome]] = {}  # by team: its content's key, and the outcome
        self.saving = threading.Lock()
        self.graded = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for lane in self.lanes:
            lane.closing = True
        try:
            self.threads.shutdown(cancel_futures=True)
        finally:
            for lane in self.lanes:
                lane.stop()

    def submit(self, submission: Submission) -> Future[Team]:
        """It is read only when its turn comes, so that memory does not grow with the class."""
        return self.threads.submit(self._team, submission)

    def forget_the_rest(self) -> None:
        """Drop the outcomes of versions that no team holds any longer."""
        with self.saving, suppress(OSError):
            current = {key for key, _ in list(self.latest.values())}
            for path in list(self.memory.iterdir()):
                if path.stem not in current:
                    path.unlink()

    def _team(self, submission: Submission) -> Team:
        try:
            project = submission.read()
        except Refusal as refusal:
            outcome = Outcome(problem=str(refusal))
        except Exception:
            outcome = Outcome(problem=f"{OUR_FAULT}\n\n{traceback.format_exc()}")
        else:
            outcome = self._outcome(submission.name, project)
        return Team(submission.name, outcome, submission.source, submission.canvas_id, submission.late)

    def _outcome(self, name: str, project: Files) -> Outcome:
        key = files.digest(project)
        if name in self.latest and self.latest[name][0] == key:
            return self.latest[name][1]
        path = self.memory / f"{key}.json"
        with suppress(OSError, ValueError, KeyError, TypeError):  # it is only a cache
            self.latest[name] = key, Outcome.from_json(json.loads(path.read_bytes()))
            return self.latest[name][1]
        lane = self.idle.get()
        try:
            outcome = lane.grade(project)
        finally:
            self.idle.put(lane)
        with self.saving:
            self.latest[name] = key, outcome
            self.graded += 1
            # What depends on this machine on this day is tried again by the next run.
            unsure = outcome.result.having("error") or (self.terms.trusted and outcome.result.having("skipped"))
            if not (outcome.problem or unsure):
                files.replace(path, json.dumps(outcome.to_json()).encode())
        return outcome
