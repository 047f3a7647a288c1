"""Looks for what is wrong around the exercises: the installation, the settings and a stale warehouse."""

import os
import platform
import shutil
import sysconfig
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from mediapulse import database, files, warehouse
from mediapulse.checks.model import Model
from mediapulse.checks.project import Project
from mediapulse.engine.manifest import Manifest
from mediapulse.errors import Failure, Refusal
from mediapulse.grading import Grader
from mediapulse.workspace import Workspace
from mediapulse.world import LAST_DAY

Finding = tuple[Literal["passed", "failed", "skipped"], str]
# These change where or how plain dbt builds. The grader ignores them.
STEERING = "TARGET PROFILE PROFILES_DIR PROJECT_DIR FULL_REFRESH EMPTY DEFER STATE WARN_ERROR".split()  # noqa: SIM905


def findings(workspace: Workspace, grader: Grader) -> Iterator[Finding]:
    versions = ", ".join(f"{name} {version(name)}" for name in ("mediapulse", "dbt-core", "dbt-duckdb", "duckdb"))
    yield "passed", f"Python {platform.python_version()}, {versions}"
    yield _dbt_on_path()
    for name in (prefix + name for name in STEERING for prefix in ("DBT_", "DBT_ENGINE_")):
        if name in os.environ:
            yield "failed", f"{name} is set. Grading ignores it, but your own dbt commands will not: unset it."
    if _restore_packages(workspace):
        yield "passed", "Files were missing from dbt_packages/, which `dbt deps` empties. They are back."
    manifest = None
    try:
        manifest = grader.parse(files.read(workspace.project))
        yield from (("failed", problem.message) for problem in manifest.problems)
        missing = sorted(node.name for node in manifest.all if node.path in manifest.stand_ins - manifest.files.keys())
        if missing:
            yield "failed", f"Plain dbt will stop, since these are referred to but not found: {', '.join(missing)}."
        elif not manifest.problems:
            yield "passed", "The dbt project parses."
    except (Failure, Refusal) as error:
        yield "failed", str(error)
    try:
        day = warehouse.ensure(workspace.data)
        yield "passed", f"The warehouse opens, and is on day {day} of {LAST_DAY}."
        if manifest:
            yield from _stale_tables(workspace, grader, manifest)
    except Refusal as refusal:
        yield "failed", str(refusal)


def _restore_packages(workspace: Workspace) -> bool:
    """Writes only what is missing, so there is nothing to back up."""
    vendored = {path: content for path, content in files.starter().items() if path.startswith("dbt_packages/")}
    missing = {path: content for path, content in vendored.items() if not (workspace.project / path).exists()}
    files.write(workspace.project, missing)
    return bool(missing)


def _dbt_on_path() -> Finding:
    found, ours = shutil.which("dbt"), Path(sysconfig.get_path("scripts"))
    if found and Path(found).resolve().parent == ours.resolve():
        return "passed", "`dbt` is the one that MediaPulse installed."
    problem = f"`dbt` is another installation, {found}" if found else "`dbt` is not on your PATH"
    return "skipped", f"{problem}. To run it yourself, activate this environment or use {ours / 'dbt'}."


def _stale_tables(workspace: Workspace, grader: Grader, manifest: Manifest) -> Iterator[Finding]:
    """dbt refills seeds and incremental models in place, so their columns outlive a change."""
    project = Project(manifest, grader.world, grader.worker, grader.parse, trusted=True)
    for node in (*manifest.of_kind("seed"), *manifest.of_kind("model")):
        if node.enabled and node.config["materialized"] in ("seed", "incremental"):
            try:
                with database.warehouse(workspace.data / warehouse.FILE, read_only=True) as connection:
                    built = database.fetch(connection, f"from {database.quoted(*node.table.split('.', 1))}", 1).columns
                fresh = Model(project, node).rows().columns
            except (database.Error, Failure):
                continue  # not built yet, or broken, which `check` explains
            # A seed is loaded by position, so there the order counts too.
            if built != fresh or (node.kind == "seed" and list(built) != list(fresh)):
                command = f"dbt {'seed' if node.kind == 'seed' else 'run'} --full-refresh -s {node.name}"
                yield "failed", f"Your warehouse still has the old columns of {node.name}. Run `{command}`."
