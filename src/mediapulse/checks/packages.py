"""Tells a model that uses a package from one that copies it."""

from mediapulse.checks.model import Model
from mediapulse.engine.diff import Diff
from mediapulse.engine.sandbox import Sandbox
from mediapulse.errors import Failure


def follows_release(model: Model, package: str, macro: str, edit: tuple[str, str]) -> None:
    """The model's rows change when a new release of the package makes this edit to a macro."""
    macro_id = f"macro.{package}.{macro}"
    code = model.project.manifest.by_id[macro_id].data["macro_sql"]
    if edit[0] not in code:
        raise ValueError(f"{macro_id} must hold {edit[0]!r}")
    before = model.rows()
    sandbox = Sandbox(model.project, model.node)
    sandbox.call("rewrite_macro", macro_id, code.replace(*edit))
    sandbox.load()
    sandbox.run(model.node)
    if not Diff(before, sandbox.rows(model.node)):
        raise Failure(
            f"{model.name} has the right rows, but they stay the same when a new release changes"
            f" {package}.{macro}.\n\nCall the package's macro and use its result. A copy misses every later fix."
        )
