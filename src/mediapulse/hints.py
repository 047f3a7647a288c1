"""Hands out a step's hints one at a time, and remembers how many have been seen."""

import json
from contextlib import suppress

from mediapulse import files
from mediapulse.course import Step
from mediapulse.workspace import Workspace


def next_hint(workspace: Workspace, step: Step) -> list[str]:
    """The hints seen so far and one more, each with its number."""
    path, seen = workspace.state / "hints.json", {}
    with suppress(OSError, ValueError, TypeError):  # losing the count loses no work
        seen = {name: int(number) for name, number in dict(json.loads(path.read_bytes())).items()}
    seen[step.id] = min(seen.get(step.id, 0) + 1, len(step.hints))
    files.replace(path, json.dumps(seen, indent=2).encode())
    return [f"Hint {n} of {len(step.hints)}: {hint}" for n, hint in enumerate(step.hints[: seen[step.id]], 1)]
