"""Prints how many Python calls the worker makes for each of many saves. A count shows a slow leak on any machine."""

import io
import sys
from cProfile import Profile
from pathlib import Path

from mediapulse.dbt_bridge.serve import Server


def save(server, number):
    files = {"dbt_project.yml": b"{name: mediapulse, profile: mediapulse}", "models/a.sql": b"select %d as n" % number}
    server.open(str(number), files, "dev", {})
    server.bench.run("model.mediapulse.a")


server = Server(Path(sys.argv[1]), io.BytesIO())
for number in range(40):
    with Profile() as profile:
        save(server, number)
    print(sum(entry.callcount for entry in profile.getstats()))
