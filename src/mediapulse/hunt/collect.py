"""What a hunt's grader/test_hunt.py imports. Hunts that have been handed out rely on this name."""

from pathlib import Path

from mediapulse.checks import step
from mediapulse.grading import Check
from mediapulse.hunt.checks import checks_of
from mediapulse.workspace import Workspace


def tests_of(test_file: str) -> dict[str, Check]:
    hunt = Workspace(Path(test_file).parents[1]).hunt
    checks = checks_of(hunt) if hunt else {}
    return {f"test_{step_id.replace('/', '_')}": step(step_id)(check) for step_id, check in checks.items()}
