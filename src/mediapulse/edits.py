"""The only code that changes a trainee's files. Whatever it overwrites or removes is backed up first."""

from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from mediapulse import files
from mediapulse.engine.problems import plain_name
from mediapulse.files import Files
from mediapulse.workspace import Workspace

Changes = dict[str, bytes | None]  # None removes the file


def forms_of(path: str, project: Iterable[str]) -> list[str]:
    """The files that stand for one of a step's: itself, moved, misnamed, or a snapshot in its other form."""
    name = plain_name(path)
    names = {name, str(PurePosixPath(name).with_suffix(".sql"))} if path.startswith("snapshots/") else {name}
    course_files = files.starter().keys() - {path}
    return [other for other in project if plain_name(other) in names and other not in course_files]


def plan(project: Files, wanted: Mapping[str, bytes | None]) -> Changes:
    """What must change for each path to have its content, with no second copy left to collide with it."""
    changes: Changes = {form: None for path in wanted for form in forms_of(path, project)}
    return {path: content for path, content in (changes | dict(wanted)).items() if project.get(path) != content}


def apply(workspace: Workspace, changes: Changes, reason: str) -> Path | None:
    """Returns the backup's folder, if anything needed one."""
    old = {path: (workspace.project / path).read_bytes() for path in changes if (workspace.project / path).is_file()}
    backup = workspace.new_backup(reason) if old else None
    if backup:
        files.write(backup, old)
    # Removals first: where case does not count, Orders.sql and orders.sql are one file.
    for path, content in sorted(changes.items(), key=lambda change: change[1] is not None):
        if content is None:
            (workspace.project / path).unlink()
        else:
            files.replace(workspace.project / path, content)
    return backup
