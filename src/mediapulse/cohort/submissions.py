"""Finds the submissions in a folder or a bulk download, and the dbt project in each."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mediapulse import archive, files
from mediapulse.archive import Member
from mediapulse.errors import Refusal
from mediapulse.files import PROJECT, Files

# By path. A `Path` may be a folder that has not been looked into yet.
Listing = Mapping[str, Path | Member]

SETTINGS = "dbt_project.yml"
CANVAS = re.compile(
    r"(?P<name>[^_]+(?:_[^_\d]+)*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?:\d{3,}_.+|(?:text|link)\.html)"
)
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_.*)?")
OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tgz", ".gz")
# A workspace's other folders, where a dbt_project.yml is not the team's.
NOT_SEARCHED = {*files.OUTPUT, *files.LITTER, "solutions", "exercises", "site-packages"}
MAX_SEARCHED = 50_000
MAX_ZIPS = 5
MAX_NESTING = 3


class NoProject(Refusal):
    pass


@dataclass(frozen=True)
class Submission:
    name: str
    source: str  # its file or folder, as it came
    listing: Listing
    canvas_id: str = ""
    late: bool = False

    def read(self) -> Files:
        with ExitStack() as cleanup:
            try:
                return _read(self.listing, cleanup, MAX_NESTING)
            except OSError as error:
                raise Refusal(f"It could not be read: {error}") from None


def single(path: Path) -> Submission:
    """A folder or zip as one submission."""
    path = path.resolve()
    return Submission(_printable(path.name.removesuffix(".zip")), _printable(path.name), {path.name: path})


def find(path: Path, cleanup: ExitStack, skip: Path | None = None) -> list[Submission]:
    """Those inside a zip can be read until `cleanup` closes. `skip` is a folder that is no submission."""
    listing = _inside(path.name, path.resolve(), cleanup)
    if _is_one(listing):
        return [single(path)]
    for _ in range(MAX_NESTING):
        found = _split({name: item for name, item in listing.items() if item != skip})
        if len(found) != 1 or not (inner := _unwrapped(found[0], cleanup)):
            break
        listing = inner
    return found


def _is_one(listing: Listing) -> bool:
    """A project or a workspace, as opposed to a class in which one team sent a bare folder of the project's name."""
    tops = {path.partition("/")[0] for path in listing}
    if SETTINGS in tops or {PROJECT, "exercises"} <= tops:
        return True
    return PROJECT in tops and all(path.startswith(f"{PROJECT}/") for path in _search(listing)[0])


def _inside(name: str, item: Path | Member, cleanup: ExitStack) -> Listing:
    if isinstance(item, Path) and item.is_dir():
        return {child.name: child for child in item.iterdir()}
    return archive.members(name, item, cleanup)


def _unwrapped(only: Submission, cleanup: ExitStack) -> Listing | None:
    """What is in a lone folder or zip, if that is the class rather than one team."""
    (name, item), *more = only.listing.items()
    if only.canvas_id or MOODLE.fullmatch(only.source) or (isinstance(item, Path) and item.is_symlink()):
        return None
    with suppress(Refusal, OSError):
        if "/" in name or more:
            inner: Listing = {path.partition("/")[2]: member for path, member in only.listing.items()}
        else:
            inner = _inside(name, item, cleanup)
        if any(CANVAS.fullmatch(path) or MOODLE.fullmatch(path.partition("/")[0]) for path in inner):
            return inner
        if not _is_one(inner) and len(_split(_search(inner)[0])) > 1:
            return inner
    return None


def _split(listing: Listing) -> list[Submission]:
    """One submission for each entry at the top, or for each person in a platform's download."""
    tops = {path: path.partition("/")[0] for path in sorted(listing)}
    # Loose files named like `team_1_2026_notes.zip` are Canvas's only if all of them are.
    loose = [top for path, top in tops.items() if _is_zip(top) and not top.startswith(".")]
    from_canvas = all(map(CANVAS.fullmatch, loose))
    owners: dict[str, Submission] = {}
    parts: dict[str, dict[str, Path | Member]] = defaultdict(dict)
    for path, top in tops.items():
        item = listing[path]
        is_folder = "/" in path or (isinstance(item, Path) and (item.is_dir() or item.is_symlink()))
        if top.startswith((".", "~$")) or top in files.LITTER:
            continue
        if named := MOODLE.fullmatch(top):
            key, owner = f"/{named['id']}", Submission(named["name"], top, {})
        elif from_canvas and not is_folder and (named := CANVAS.fullmatch(top)):
            key, owner = f"/{named['id']}", Submission(named["name"], top, {}, named["id"], bool(named["late"]))
        elif is_folder or _is_zip(top) or top.lower().endswith(OTHER_ARCHIVES):
            key, owner = top, Submission(top if is_folder else top.rpartition(".")[0], top, {})
        else:
            continue  # a roster, or somebody's notes
        owners.setdefault(key, owner)
        parts[key][path] = item
    uses = Counter(_printable(owner.name) for owner in owners.values())
    found, taken = [], Counter[str]()
    for key, owner in owners.items():
        name = _printable(owner.name)
        if uses[name] > 1:
            name = f"{name} ({key[1:]})" if key.startswith("/") else _printable(owner.source)
        taken[name] += 1
        name += f" ({taken[name]})" if taken[name] > 1 else ""
        found.append(replace(owner, name=name, source=_printable(owner.source), listing=parts[key]))
    return found


def _printable(name: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in unicodedata.normalize("NFC", name))


def _is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def _search(listing: Listing) -> tuple[Listing, list[str]]:
    """Every dbt_project.yml and zip that may be the team's work, and the names of some other files."""
    marks: dict[str, Path | Member] = {}
    others = []
    waiting = list(listing.items())
    for seen, (path, item) in enumerate(waiting):
        *folders, name = path.split("/")
        if name.startswith(".") or any(f.startswith(".") or f in NOT_SEARCHED for f in folders[1:]):
            continue
        if folders and folders[0] in files.LITTER:
            continue
        if seen > MAX_SEARCHED and isinstance(item, Path):
            raise Refusal(f"It holds more than {MAX_SEARCHED:,} files beside its dbt project.")
        if isinstance(item, Path) and item.is_symlink():
            others.append(f"{name} (a link, and links are not followed)")
        elif isinstance(item, Path) and item.is_dir():
            if os.path.lexists(item / SETTINGS):
                marks[f"{path}/{SETTINGS}"] = item / SETTINGS
            elif not (folders and name in NOT_SEARCHED):
                waiting += [(f"{path}/{child.name}", child) for child in sorted(item.iterdir())]
        elif (name == SETTINGS or _is_zip(name)) and (isinstance(item, Member) or item.is_file()):
            marks[path] = item
        else:
            others.append(name)
    return marks, others


def _read(listing: Listing, cleanup: ExitStack, nesting: int) -> Files:
    marks, others = _search(listing)
    if roots := [path.removesuffix(SETTINGS) for path in marks if not _is_zip(path)]:
        root = _choose(roots)
        settings = marks[root + SETTINGS]
        if isinstance(settings, Path):
            return files.read(settings.parent)
        inside = {p.removeprefix(root): m for p, m in listing.items() if p.startswith(root) and isinstance(m, Member)}
        return archive.unpack(inside)
    if marks and (len(marks) > MAX_ZIPS or not nesting):
        raise Refusal("It holds too many zips, or zips inside zips. Send one, made with `mediapulse submit`.")
    projects, lacking = {}, None
    for path, item in marks.items():
        try:
            projects[path] = _read(archive.members(path.rpartition("/")[2], item, cleanup), cleanup, nesting - 1)
        except NoProject as reason:
            lacking = reason
    if len({files.digest(project) for project in projects.values()}) > 1:
        raise _several(list(projects))
    if projects:
        return projects.popitem()[1]
    if lacking:
        raise lacking
    if not others:
        raise NoProject("It is empty.")
    held = ", ".join(others[:3]) + (f" and {len(others) - 3:,} more" if len(others) > 3 else "")
    raise NoProject(f"It holds no {SETTINGS}, only {held}. Send the zip that `mediapulse submit` makes.")


def _choose(roots: list[str]) -> str:
    """Not a package inside another project; then the one with the course's name; then the least nested."""
    roots = sorted(roots, key=len)[:50]
    outer = [root for root in roots if not any(root != other and root.startswith(other) for other in roots)]
    rank = {root: (not f"/{root}".endswith(f"/{PROJECT}/"), root.count("/")) for root in outer}
    best = [root for root in outer if rank[root] == min(rank.values())]
    if len(best) > 1:
        raise _several(best)
    return best[0]


def _several(names: list[str]) -> Refusal:
    return Refusal(f"It holds several dbt projects ({', '.join(sorted(names)[:4])}). Keep only the one to grade.")
