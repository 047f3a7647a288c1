"""Save to verdict in `watch`, and the commands that must answer at once."""

import json
import subprocess
import sys
import time
from statistics import median

from measuring import Figure, cold_dbt, megabytes, new_workspace, seconds

from mediapulse.workspace import Workspace

# The step, and the node whose cold `dbt build -s` it is measured against.
MODEL_STEPS = {"group2/articles": "stg_news__articles", "group2/mart": "content_performance"}
REPLAYED_STEPS = {"group2/snapshot": "snap_articles"}


class Watch:
    """`mediapulse watch --json` on every step."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.saves = workspace, 0
        command = [sys.executable, "-m", "mediapulse", "watch", "--json"]
        self.process = subprocess.Popen(command, cwd=workspace.root, stdout=subprocess.PIPE)
        self.verdict()

    def verdict(self) -> None:
        steps = json.loads(self.process.stdout.readline())["steps"]
        if wrong := [step for step in steps if step["status"] not in ("passed", "skipped")]:
            raise RuntimeError(f"The solved project does not pass: {wrong[0]}")

    def save(self, step_id: str) -> float:
        """Seconds from an edit that no earlier one equals, and that changes the node, to the verdict."""
        self.saves += 1
        path = self.workspace.project / self.workspace.course.steps[step_id].files[0]
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".sql":
            text += f"-- edit {self.saves}\n"
        else:
            text = text.replace("description: ", f"description: Edit {self.saves}. ", 1)
        time.sleep(0.1 + self.saves % 7 / 100)  # people do not save in step with the polling
        start = time.perf_counter()
        path.write_text(text, encoding="utf-8")
        self.verdict()
        return time.perf_counter() - start


def measure() -> list[Figure]:
    figures: list[Figure] = []
    with new_workspace() as workspace:
        cold_dbt(workspace, "build", runs=1)
        nodes = MODEL_STEPS | REPLAYED_STEPS
        cold = {step: cold_dbt(workspace, "build", "-s", node, parse_cache=True) for step, node in nodes.items()}
        one_model = min(cold.values())
        figures.append(("cold dbt build -s MODEL, seconds", one_model, ""))
        watch = Watch(workspace)
        with watch.process:
            try:
                for step in nodes:
                    ratio = cold[step] / median(watch.save(step) for _ in range(20))
                    figures.append(
                        (f"watch, {step}: times faster", ratio, f"at least {10 if step in MODEL_STEPS else 4}")
                    )
                before = megabytes(watch.process.pid)
                for n in range(200):
                    watch.save(list(MODEL_STEPS)[n % len(MODEL_STEPS)])
                figures.append(
                    ("watch: memory after 200 more saves / before", megabytes(watch.process.pid) / before, "flat")
                )
            finally:
                watch.process.kill()
        seconds("mediapulse", cwd=workspace.root)
        for arguments in (["--help"], ["hint", "group2/mart"], []):
            taken = median(seconds("mediapulse", *arguments, cwd=workspace.root) for _ in range(5))
            name = " ".join(["mediapulse", *arguments[:1]]) + ("" if arguments else ", nothing changed")
            figures.append((f"{name} / that dbt call", taken / one_model, "under 0.2"))
    return figures
