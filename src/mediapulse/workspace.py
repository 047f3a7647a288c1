"""A workspace: a checkout, or a folder written by `init`."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from itertools import count
from pathlib import Path

from mediapulse import files, hunt_file
from mediapulse.course import BUNDLE, Course
from mediapulse.errors import Refusal
from mediapulse.files import PROJECT, Files

COPIED = ("exercises", "solutions", "grader", "notebooks", "docs", "data/raw")
FOR_MENTORS = ("solutions/", "docs/mentors/")
TEMPLATES = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class Workspace:
    root: Path
    graded: Path | None = None  # somebody else's work, which may be a bug hunt and bring its own steps

    @classmethod
    def around(cls, folder: Path) -> "Workspace | None":
        folder = folder.resolve()
        found = (f for f in (folder, *folder.parents) if (f / PROJECT).is_dir() and (f / "exercises").is_dir())
        return next(map(cls, found), None)

    @classmethod
    def here(cls) -> "Workspace":
        if workspace := cls.around(Path.cwd()):
            return workspace
        raise Refusal(
            f"{Path.cwd()} is not inside a MediaPulse workspace: a folder with {PROJECT}/ and exercises/.\n"
            "Change to one, or make one with `mediapulse init DIR`."
        )

    @classmethod
    def here_or_installed(cls) -> "Workspace":
        """For grading other people's projects, which needs only the course."""
        return cls.around(Path.cwd()) or cls(BUNDLE)

    @classmethod
    def judging(cls, graded: Path) -> "Workspace":
        """Whose checks grade other people's work. Never their own, even if the command is run from there."""
        here = cls.here_or_installed()
        return cls(BUNDLE if here.project.is_relative_to(graded.resolve()) else here.root, graded)

    @cached_property
    def hunt(self) -> hunt_file.Hunt | None:
        projects = [self.graded, self.graded / PROJECT, self.project] if self.graded else [self.project]
        found = next(filter(None, map(hunt_file.in_folder, projects)), None)
        if not found and (self.root / "grader" / "test_hunt.py").exists():
            raise Refusal(f"{PROJECT}/{hunt_file.FILE} is missing. Copy it back from the hunt as it was handed out.")
        return found

    @cached_property
    def course(self) -> Course:
        return self.hunt.course(self.root) if self.hunt else Course.load(self.root)

    @property
    def shipped(self) -> Files:
        """The dbt project as it was handed out."""
        return self.hunt.project() if self.hunt else files.starter()

    @property
    def project(self) -> Path:
        return self.root / PROJECT

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def state(self) -> Path:
        """Backups, hints seen and the last result."""
        return self.root / ".mediapulse"

    def new_backup(self, reason: str) -> Path:
        """An empty folder for what is about to be overwritten."""
        stem = f"{datetime.now():%Y-%m-%d_%H%M%S}_{reason}"
        folders = (self.state / "backups" / (f"{stem}_{n}" if n > 1 else stem) for n in count(1))
        folder = next(folder for folder in folders if not folder.exists())
        folder.mkdir(parents=True)
        return folder


def find_project(folder: Path) -> Path:
    """The dbt project in a folder that is one, or that is a workspace."""
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder.")
    for candidate in (folder, folder / PROJECT):
        if (candidate / "dbt_project.yml").is_file():
            if candidate != folder and candidate.is_symlink():
                raise Refusal(f"{candidate} is a link, and links are not followed.")
            return candidate
    raise Refusal(f"{folder} is not a dbt project: neither it nor {PROJECT}/ in it holds a dbt_project.yml.")


def course_files(root: Path, trainee: bool = False) -> Files:
    """The course as a workspace or the installed package holds it."""
    content = {name: (BUNDLE / name).read_bytes() for name in ("checklist.md", "LICENSE", ".gitignore")}
    for folder in COPIED:
        found = files.read_all(root / folder).items()
        content |= {f"{folder}/{path}": text for path, text in found if not f"/{path}".count("/.")}
    return {path: text for path, text in content.items() if not (trainee and path.startswith(FOR_MENTORS))}


@cache
def _installer() -> Files:
    """What trainees and the GitHub workflow install MediaPulse from. It holds no solutions."""
    from mediapulse import wheel

    name, content = wheel.build(course_files(BUNDLE, trainee=True))
    return {f"install/{name}": content}


def contents(solved: bool = False, trainee: bool = False) -> Files:
    """Every file of a new workspace, from the installed package."""
    project = Course.load(BUNDLE).solved_project() if solved else files.starter()
    content = {f"{PROJECT}/{path}": text for path, text in project.items()}
    return content | course_files(BUNDLE, trainee) | _installer() | files.read_all(TEMPLATES / "workspace")


def create(folder: Path, content: Files) -> Workspace:
    """Write a workspace into a new folder, or one that holds none of its files."""
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is a file. Choose a new folder.")
    if taken := sorted({top for top in (path.partition("/")[0] for path in content) if (folder / top).exists()}):
        raise Refusal(f"{folder} already holds {', '.join(taken)}. Nothing was written. Choose a new folder.")
    files.write(folder, content)
    return Workspace(folder.resolve())
