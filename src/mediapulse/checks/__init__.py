"""The vocabulary of the checks in grader/. See docs/authoring.md."""

from collections.abc import Callable
from typing import TypeVar

from mediapulse.errors import Failure, Skipped

__all__ = ["Failure", "Skipped", "step"]

Function = TypeVar("Function", bound=Callable[..., None])


def step(step_id: str) -> Callable[[Function], Function]:
    """Mark `test_x(project, world)` as the check of a step. It passes unless it raises."""

    def mark(check: Function) -> Function:
        vars(check)["step_id"] = step_id
        return check

    return mark
