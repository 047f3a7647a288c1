"""Lands a job board's postings in the warehouse."""

import json
import time
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

ATTEMPTS = 6


def fetch(url, **parameters):
    for attempt in range(1, ATTEMPTS + 1):
        try:
            with urlopen(f"{url}?{urlencode(parameters)}", timeout=30) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code != 429 or attempt == ATTEMPTS:
                raise
            time.sleep(int(error.headers["Retry-After"]))


def ingest(warehouse, table, url, now):
    """`warehouse` is a DuckDB connection, `table` the board's raw table, and `now` the time of this load."""
    (newest,) = warehouse.execute(f"select max(payload ->> 'updated_at') from {table}").fetchone()
    changed = {"changed_since": newest} if newest else {}

    postings, page = [], 1
    while page:
        body = fetch(url, page=page, **changed)
        postings += body["postings"]
        page = body["next_page"]

    # One statement, after the last page: a run lands everything or nothing.
    payloads = [json.dumps(posting) for posting in postings]
    warehouse.execute(f"insert into {table} select unnest(?::varchar[]), ?", [payloads, now])
