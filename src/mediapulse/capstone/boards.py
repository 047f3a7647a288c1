"""The job boards' HTTP API, on loopback: `GET /<board>/postings?page=2&changed_since=2026-03-01T12:00:00`."""

import json
import math
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

from mediapulse import warehouse
from mediapulse.workspace import Workspace
from mediapulse.world.capstone import Careers
from mediapulse.world.capstone.boards import BOARDS

PAGE_SIZES = (10, 8, 9)  # in turn, so that a short page is not always the last
Outage = Literal["answers 500", "hangs up", "keeps answering 429"]


@dataclass
class Boards:
    """What the boards do, and what they have seen."""

    careers: Careers
    day: int
    busy: dict[int, int] = field(default_factory=dict)  # the nth request gets a 429, with this Retry-After
    outage: Outage | None = None  # on every page but the first
    address: str = ""
    requests: int = 0
    postings_sent: int = 0
    failed: bool = False  # whether a request has met the outage
    hasty: int = 0  # requests that came before Retry-After was over
    closed_until: float = 0

    def url(self, board: str) -> str:
        return f"{self.address}/{board}/postings"

    def answer(self, target: str) -> tuple[int, dict[str, Any], int | None]:
        """The status, the body and the Retry-After. Raises `ConnectionError` to hang up."""
        self.requests += 1
        if (wait := self.closed_until - time.monotonic()) > 0:
            self.hasty += 1
            return 429, {"error": "Too many requests."}, math.ceil(wait)
        if self.requests in self.busy:
            self.closed_until = time.monotonic() + self.busy[self.requests] * 0.9  # clocks differ a little
            return 429, {"error": "Too many requests."}, self.busy[self.requests]
        path, query = urlsplit(target)[2:4]
        board = next((board for board in BOARDS if path == f"/{board}/postings"), None)
        if not board:
            return 404, {"error": f"Try {' or '.join(map(self.url, BOARDS))}."}, None
        try:
            page, since = _parameters(dict(parse_qsl(query)))
        except (ValueError, OverflowError) as error:
            advice = "The parameters are page, from 1, and changed_since, such as 2026-03-01T12:00:00."
            return 400, {"error": f"{error}. {advice}"}, None
        if self.outage and page > 1:
            self.failed = True
            if self.outage == "hangs up":
                raise ConnectionError
            return 500 if self.outage == "answers 500" else 429, {"error": "The board is down."}, 0
        postings = self.careers.on_offer(board, self.day, since)
        rounds, rest = divmod(page - 1, len(PAGE_SIZES))
        start = rounds * sum(PAGE_SIZES) + sum(PAGE_SIZES[:rest])
        end = start + PAGE_SIZES[rest]
        self.postings_sent += len(postings[start:end])
        return 200, {"postings": postings[start:end], "next_page": page + 1 if end < len(postings) else None}, None


def _parameters(query: dict[str, str]) -> tuple[int, datetime | None]:
    page, text = int(query.pop("page", "1")), query.pop("changed_since", None)
    if query or page < 1:
        raise ValueError(f"There is no parameter {min(query)}" if query else f"There is no page {page}")
    since = datetime.fromisoformat(text) if text else None
    return page, since.astimezone(UTC).replace(tzinfo=None) if since and since.tzinfo else since


class _Server(ThreadingHTTPServer):
    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer would look its own name up, which is slow on a closed network


@contextmanager
def serving(boards: Boards) -> Iterator[Boards]:
    one_at_a_time = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            with suppress(ConnectionError):
                with one_at_a_time:
                    status, body, wait = boards.answer(self.path)
                content = json.dumps(body, ensure_ascii=False, indent=2).encode() + b"\n"
                self.send_response(status, body.get("error", "OK").encode("ascii", "replace").decode().splitlines()[0])
                self.send_header("Content-Type", "application/json; charset=utf-8")
                self.send_header("Content-Length", str(len(content)))
                if wait is not None:
                    self.send_header("Retry-After", str(wait))
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_: Any) -> None:
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        boards.address = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield boards
        finally:
            server.shutdown()


def todays(workspace: Workspace) -> AbstractContextManager[Boards]:
    """The boards on the day that a workspace's warehouse is on, busy now and then."""
    careers, day = warehouse.world_of(workspace.data).capstone, warehouse.ensure(workspace.data)
    return serving(Boards(careers, day, busy=dict.fromkeys(range(2, 1000, 25), 1)))
