"""Waits for a save, grades, and tells."""

import json
import sys
from collections.abc import Callable
from contextlib import nullcontext

from mediapulse import last_result, terminal
from mediapulse.course import Step
from mediapulse.grading import Grader
from mediapulse.results import Result, StepResult
from mediapulse.watch.folder import Folder
from mediapulse.watch.keys import keyboard
from mediapulse.watch.screen import KEYS, Screen
from mediapulse.workspace import Workspace


class Outdated(Exception):
    """A file was saved while grading. Finished steps are remembered, so starting again costs little."""


def settled_result(grader: Grader, folder: Folder, steps: list[Step], advance: Callable[[], None]) -> Result:
    """The result for the files as they are when it is returned."""

    def each(_: StepResult) -> None:
        advance()
        if folder.changed_lately():
            raise Outdated

    while True:
        if folder.refusal:
            return Result([StepResult(step.id, step.title, "failed", 0, step.points, folder.refusal) for step in steps])
        try:
            result = grader.grade(folder.files, steps, each)
        except Outdated:
            continue
        if not folder.changed():
            return result


def watch(workspace: Workspace, grader: Grader, steps: list[Step], as_json: bool, remember: bool) -> None:
    """`remember` keeps each result for a bare `mediapulse`."""
    folder, screen, out = Folder(workspace.project), Screen(workspace), terminal.console()
    interactive = out.is_terminal and not as_json

    def draw() -> None:
        out.clear()
        terminal.show(screen.text(keys=interactive and sys.stdin.isatty()), "")

    with keyboard(interactive) as wait:
        while True:
            if folder.changed():
                with terminal.progress("Grading", len(steps)) if interactive else nullcontext(lambda: None) as advance:
                    result = settled_result(grader, folder, steps, advance)
                if as_json:
                    print(json.dumps(result.to_json()), flush=True)
                else:
                    screen.update(result, folder.saved)
                    draw()
                folder.saved.clear()
                if remember and not folder.refusal:
                    last_result.save(workspace, folder.files, result)
                grader.worker.start()  # so that a stopped one is warm again by the next save
            key = wait(folder.pause).lower()
            if key == "q":
                return
            if key in KEYS:
                screen.press(key)
                draw()
