"""What `watch` shows in a terminal: progress, the current step, and the keys."""

from rich.text import Text

from mediapulse import hints, terminal
from mediapulse.engine.problems import plain_name
from mediapulse.results import Result, StepResult
from mediapulse.workspace import Workspace

KEYS = {"h": "hint", "n": "next", "p": "previous", "l": "list", "q": "quit"}


class Screen:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.result = Result([])
        self.current: StepResult | None = None
        self.news: list[StepResult] = []  # steps that the last save solved or broke
        self.hints: list[str] = []
        self.listing = False

    def update(self, result: Result, saved: set[str]) -> None:
        """Follow the trainee: stay on the open step whose file was saved, else on the same one, else move on."""
        before = {step.id: step.status == "passed" for step in self.result.steps}
        self.news = [s for s in result.steps if s.id in before and before[s.id] != (s.status == "passed")]
        names = {plain_name(path) for path in saved} if before else set()
        steps = self.workspace.course.steps
        failing = result.having("failed", "error")
        edited = [step for step in failing if names & {plain_name(path) for path in steps[step.id].files}]
        last = self.current.id if self.current else ""
        same = [step for step in edited or failing if step.id == last]
        order = list(steps)
        later = [step for step in failing if last and order.index(step.id) > order.index(last)]
        self.result = result
        self._go_to(next(iter([*same, *edited, *later]), result.next_step()))

    def press(self, key: str) -> None:
        unfinished = self.result.having("failed", "error", "blocked", "skipped")
        if key == "l":
            self.listing = not self.listing
        elif key == "h" and self.current:
            self.hints = hints.next_hint(self.workspace, self.workspace.course.steps[self.current.id])
        elif key in ("n", "p") and unfinished:
            here = unfinished.index(self.current) if self.current in unfinished else -1
            self._go_to(unfinished[(here + (1 if key == "n" else -1)) % len(unfinished)])
            self.news = []

    def _go_to(self, step: StepResult | None) -> None:
        if not (step and self.current and step.id == self.current.id):
            self.hints = []
        self.current = step

    def text(self, keys: bool) -> Text:
        blocks = [terminal.scores(self.result, self.workspace.course.groups)]
        if self.listing:
            blocks.append(terminal.to_do_list(self.result))
        if self.news:
            words = {True: "now passes", False: "no longer passes"}
            lines = (terminal.line(s).append(f"  {words[s.status == 'passed']}", "bold") for s in self.news[:6])
            blocks.append(Text("\n").join(lines))
        blocks += terminal.notes(self.result)
        if self.current:
            blocks.append(terminal.detail(self.current))
        else:
            skipped = " that can be graded here" if self.result.having("skipped") else ""
            blocks.append(Text(f"Every step{skipped} passes. Well done.", "bold green"))
        blocks += [terminal.hints(self.hints)] if self.hints else []
        footer = Text("Save a file to grade it.", "dim")
        for key, action in KEYS.items() if keys else ():
            footer += Text.assemble(("   " + key, "not dim bold"), f" {action}")
        return Text("\n\n").join([*blocks, footer])
