"""Lands a job board's postings in the warehouse."""

import json
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

PAGE_SIZE = 10


def fetch(url, **parameters):
    with urlopen(f"{url}?{urlencode(parameters)}", timeout=30) as response:
        return json.load(response)


def ingest(warehouse, table, url, now):
    """`warehouse` is a DuckDB connection, `table` the board's raw table, and `now` the time of this load."""
    page = 1
    while True:
        try:
            postings = fetch(url, page=page)["postings"]
        except HTTPError:
            break
        for posting in postings:
            payload = {key: value for key, value in posting.items() if value is not None}
            warehouse.execute(f"insert into {table} values (?, ?)", [json.dumps(payload), now])
        if len(postings) < PAGE_SIZE:
            break
        page += 1
