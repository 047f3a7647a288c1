"""Runs the trainee's loader against the job boards, day after day, and looks at what it lands."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from mediapulse import database
from mediapulse.capstone import calls, child
from mediapulse.capstone.boards import Boards, Outage, serving
from mediapulse.checks.lesson import count, paragraphs
from mediapulse.errors import Failure
from mediapulse.table import Table
from mediapulse.world import clock
from mediapulse.world.capstone import LANDED, Careers
from mediapulse.world.capstone.boards import BOARDS

MOST_REQUESTS = 400  # ten times what a first load needs
Landed = Counter[tuple[str, datetime]]  # by payload and loaded_at


def _text(posting: Any) -> str:
    return json.dumps(posting, sort_keys=True, ensure_ascii=False)


def _id(text: str) -> object:
    posting = json.loads(text)
    return str(posting.get("id") or posting.get("ref")) if isinstance(posting, dict) else None


class Loader:
    def __init__(self, folder: Path, careers: Careers, process: child.Child) -> None:
        self.folder, self.careers, self.warehouse = folder, careers, folder / "warehouse.duckdb"
        self.process = process
        self.loaded_until: datetime | None = None
        with database.warehouse(self.warehouse) as connection:
            for board in BOARDS:
                database.load(connection, tuple(calls.raw_table(board).split(".")), Table.of(LANDED, []))
        self.held: dict[str, Landed] = {board: Counter() for board in BOARDS}

    def lands(self, day: int, when: str, why_missing: str, busy: dict[int, int] | None = None) -> None:
        """A run adds what has changed since the last good one, as it was sent, and nothing else."""
        with self._boards(Boards(self.careers, day, busy or {}), when) as boards:
            try:
                self._run(boards)
            except child.Raised as error:
                advice = "A 429 means: ask again later. It can come several times in a row." if busy else ""
                raise Failure(paragraphs("the loader stopped with an exception.", str(error), advice)) from None
            changed = {board: self.careers.on_offer(board, day, self.loaded_until) for board in BOARDS}
            for board, landed in self._landed().items():
                self._compare(board, landed, Counter(map(_text, changed[board])), day, why_missing)
                self.held[board] = landed
            if boards.hasty:
                raise Failure(
                    f"the loader asked again {count(boards.hasty, 'time')} before Retry-After was over.\n\n"
                    "That header is the number of seconds to wait. A real board bans a client that ignores it."
                )
            # Room for an overlap that the loader then weeds out itself.
            everything = sum(len(self.careers.on_offer(board, day)) for board in BOARDS)
            if self.loaded_until and not busy and boards.postings_sent >= everything:
                raise Failure(
                    f"the loader fetched {boards.postings_sent} postings, although"
                    f" {sum(map(len, changed.values()))} had changed.\n\nLet the board filter, with changed_since."
                )
        self.loaded_until = clock(day)

    def reports_outage(self, day: int, outage: Outage) -> None:
        """When a board fails after its first page, the run ends in an exception."""
        with self._boards(Boards(self.careers, day, outage=outage), f"When a board {outage} on page 2") as boards:
            try:
                self._run(boards)
            except child.Raised:
                return
            if boards.failed:  # a loader that skipped the page is caught by the next load
                raise Failure(
                    "the loader ends as if all were well.\n\n"
                    "The pipeline would go on to publish a part of the jobs. It learns of trouble only by an exception."
                )

    @contextmanager
    def _boards(self, boards: Boards, when: str) -> Iterator[Boards]:
        try:
            with serving(boards):
                yield boards
        except Failure as failure:
            # A port number would make two gradings of one project differ.
            raise Failure(f"{when}, {failure}".replace(boards.address, "")) from None

    def _run(self, boards: Boards) -> None:
        def watch() -> None:
            if boards.requests > MOST_REQUESTS:
                advice = "It did not wait for Retry-After." if boards.hasty else "Does every loop in it have an end?"
                advice = "When a board does not recover, it must give up." if boards.failed else advice
                raise Failure(f"the loader sent more than {MOST_REQUESTS} requests, and was stopped.\n\n{advice}")

        urls = {board: boards.url(board) for board in BOARDS}
        self.process.call(calls.ingest, self.folder, self.warehouse, urls, clock(boards.day), meanwhile=watch)

    def _landed(self) -> dict[str, Landed]:
        found = {}
        with database.warehouse(self.warehouse) as connection:
            for board in BOARDS:
                try:
                    select = f"select json(payload), loaded_at::timestamp from {calls.raw_table(board)}"
                    rows = connection.execute(select).fetchall()
                except database.Error as error:
                    table, cause = calls.raw_table(board), str(error).splitlines()[0]
                    raise Failure(f"{table} no longer has a JSON payload and a loaded_at. {cause}") from None
                found[board] = Counter((_text(json.loads(payload or "null")), at) for payload, at in rows)
        return found

    def _compare(self, board: str, landed: Landed, sent: Counter[str], day: int, why_missing: str) -> None:
        table, new = calls.raw_table(board), landed - self.held[board]
        if lost := self.held[board] - landed:
            raise Failure(
                f"{table} has lost or changed {count(lost.total(), 'row')} of earlier loads.\n\n"
                "A raw table is only ever added to: a board cannot send yesterday's version again."
            )
        payloads = Counter(payload for payload, _ in new.elements())
        offered = {_id(text): text for text in map(_text, self.careers.on_offer(board, day))}
        if altered := sorted(payloads.keys() - offered.values()):
            original = offered.get(_id(altered[0]))
            raise Failure(
                paragraphs(
                    f"{count(len(altered), 'payload')} in {table} differ from what the board sent.",
                    "\n".join(_difference(original, altered[0])),
                    "Land each posting whole, as one JSON object. What is cleaned away here is gone for good, while"
                    " a mistake in staging is mended by running dbt again.",
                )
            )
        if missing := sorted(sent.keys() - payloads.keys()):
            closed = not any('"status": "open"' in text or '"active": true' in text for text in missing)
            raise Failure(
                paragraphs(
                    f"{table} lacks {len(missing)} of the {count(len(sent), 'posting')} to land, such as"
                    f" {_id(missing[0])}, updated at {json.loads(missing[0])['updated_at']}.",
                    "They are all closed. That a job has closed is news that dbt needs." if closed else why_missing,
                )
            )
        # Landing only one of two identical postings loses nothing.
        if surplus := payloads - sent:
            raise Failure(
                f"{table} got {count(surplus.total(), 'row')} that it already had.\n\n"
                "Ask only for what has changed since the newest change that the table holds, to the second,"
                " and land each page once."
            )
        if stamps := sorted({str(at) for _, at in new if at != clock(day)}):
            raise Failure(f"a new row in {table} has the loaded_at {stamps[0][:10]}, and `now` was {clock(day)}.")


def _difference(sent: str | None, landed: str) -> list[str]:
    if sent is None:
        return [f"  landed  {landed[:160]}"]
    sides = {"sent": json.loads(sent), "landed": json.loads(landed)}
    keys = sorted({*sides["sent"], *sides["landed"]})
    differing = [key for key in keys if sides["sent"].get(key, ...) != sides["landed"].get(key, ...)][:3]
    return [
        f"  {label:6}  {_text({k: side[k] for k in differing if k in side})[:160]}" for label, side in sides.items()
    ]
