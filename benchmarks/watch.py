"""Save to verdict in `watch`, and the commands that must answer at once."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median

from measuring import Figure, cold_dbt, megabytes, new_workspace, seconds

from mediapulse import files
from mediapulse.answers import known_answers
from mediapulse.course import Step
from mediapulse.files import Files
from mediapulse.workspace import Workspace

# These get 20 edits each: the node whose cold `dbt build -s` they are measured against, and the goal.
CLOSE_UP = {
    "group2/articles": ("stg_news__articles", 10),
    "group2/engagement": ("content_performance", 10),
    "group2/snapshot": ("snap_articles", 4),
    "group3/late-data": ("fct_ad_impressions", 4),
    "group4/contract": ("fct_invoices", 4),
}
# Their checks replay days, mutate the model or parse it for other targets.
REPLAYED = {"incremental", "late-data", "microbatch", "inbound", "contract", "masking"}


class Watch:
    """`mediapulse watch --json` on every step of the course."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.saves = workspace, 0
        self.files = self.solved = files.read(workspace.project)
        self.steps = [step for step in workspace.course.select() if not step.needs]
        command = [sys.executable, "-m", "mediapulse", "watch", "--json", *(step.id for step in self.steps)]
        self.process = subprocess.Popen(command, cwd=workspace.root, stdout=subprocess.PIPE)
        self.process.stdout.readline()

    def save(self, project: Files, step: Step) -> float:
        """Seconds from the save to a verdict on every step."""
        self.saves += 1
        time.sleep(0.1 + self.saves % 7 / 100)  # people do not save in step with the polling
        start = time.perf_counter()
        for path in self.files.keys() - project.keys():
            (self.workspace.project / path).unlink()
        files.write(self.workspace.project, dict(project.items() - self.files.items()))
        line = self.process.stdout.readline()
        taken, self.files = time.perf_counter() - start, project
        verdict = next(result for result in json.loads(line)["steps"] if result["id"] == step.id)
        if verdict["status"] != "passed":  # a quick failure would prove nothing
            raise RuntimeError(f"A right answer does not pass: {verdict}")
        return taken

    def edit(self, step_id: str) -> float:
        """An edit that no earlier one equals, and that changes the node."""
        step = self.workspace.course.steps[step_id]
        path, text = step.files[0], self.solved[step.files[0]]
        if path.endswith(".sql"):
            text += b"-- edit %d\n" % self.saves
        else:
            text = text.replace(b"description: ", b"description: Edit %d. " % self.saves, 1)
        return self.save(self.solved | {path: text}, step)

    def other_answers(self, step: Step) -> float:
        """The median of a step's first known right answers, each saved over the step's solution."""
        course = self.workspace.course
        right = [answer for answer in known_answers(course, step) if answer.right][:3]
        solved, times = self.solved | course.solution([step]), []
        for answer in right:
            if self.files != solved:
                self.save(solved, step)
            times.append(self.save(answer.applied_to(solved), step))
        return median(times)


def measure() -> Iterator[Figure]:
    with new_workspace() as workspace:
        cold_dbt(workspace, "build", runs=1)
        cold = {node: cold_dbt(workspace, "build", "-s", node, parse_cache=True) for node, _ in CLOSE_UP.values()}
        quickest = min(cold.values())
        yield "the quickest cold dbt build -s MODEL, seconds", quickest, ""
        watch = Watch(workspace)
        with watch.process:
            try:
                for step_id, (node, goal) in CLOSE_UP.items():
                    taken = median(watch.edit(step_id) for _ in range(20))
                    yield f"{step_id}, 20 edits: times faster", cold[node] / taken, f"at least {goal}"
                before = megabytes(watch.process.pid)
                times = [watch.edit("group2/articles") for _ in range(200)]
                yield "time of the last 20 of 200 more saves / the first 20", sum(times[-20:]) / sum(times[:20]), "flat"
                yield "memory after them / before", megabytes(watch.process.pid) / before, "flat"
                yield from _every_step(watch, quickest)
            finally:
                watch.process.kill()
        files.write(workspace.project, watch.solved)
        seconds("mediapulse", cwd=workspace.root)
        for name, *arguments in (["--help", "--help"], ["hint", "hint", "group2/mart"], ["with nothing changed"]):
            taken = median(seconds("mediapulse", *arguments, cwd=workspace.root) for _ in range(5))
            yield f"mediapulse {name} / that dbt call", taken / quickest, "under 0.2"


def _every_step(watch: Watch, cold: float) -> Iterator[Figure]:
    kinds: dict[tuple[str, int], dict[str, float]] = {}
    for step in watch.steps:
        is_model = all(path.startswith("models/") and path.endswith(".sql") for path in step.files)
        kind = ("model steps", 10) if is_model and step.id.partition("/")[2] not in REPLAYED else ("other steps", 4)
        kinds.setdefault(kind, {})[step.id] = cold / watch.other_answers(step)
    for (name, goal), ratios in kinds.items():
        about = f"known right answers to {len(ratios)} {name}"
        yield f"{about}, median step: times faster", median(ratios.values()), f"at least {goal}"
        for step_id in sorted(ratios, key=ratios.get):
            if ratios[step_id] < goal:
                yield f"  {step_id}", ratios[step_id], f"at least {goal}"
