"""The folder that a class's results are written to."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mediapulse import files
from mediapulse.cohort import exports, pages
from mediapulse.cohort.teams import Cohort
from mediapulse.errors import Refusal

MEMORY = ".remembered"
WRITTEN = ("results.json", "grades.csv", "canvas.csv", "moodle.csv", "report.html", "feedback")
SIGNATURE = b'<meta name="generator" content="MediaPulse">'


def claim(out: Path) -> Path:
    """Make sure that only an earlier run's results get overwritten. Returns where outcomes are remembered."""
    if out.exists() and not out.is_dir():
        raise Refusal(f"{out} is a file. Give --out a folder.")
    if not (out / MEMORY).is_dir() and (taken := [name for name in WRITTEN if (out / name).exists()]):
        raise Refusal(
            f"{out} already holds {', '.join(taken)}, which this command did not write. Choose another --out."
        )
    (out / MEMORY).mkdir(parents=True, exist_ok=True)
    # What a run that was killed had begun to write.
    for pattern in (*(f".{name}.*.tmp" for name in WRITTEN), "feedback/.*.html.*.tmp"):
        for draft in out.glob(pattern):
            draft.unlink(missing_ok=True)
    return out / MEMORY


def publish(cohort: Cohort, out: Path, live: bool = False) -> list[str]:
    """Returns the files that could not be replaced: on Windows, those that are open in Excel."""
    locked = []

    def write(name: str, content: bytes | Iterable[bytes]) -> None:
        with suppress(OSError):
            if isinstance(content, bytes) and (out / name).read_bytes() == content:
                return
        try:
            files.replace(out / name, content)
        except PermissionError:
            locked.append(name)

    submitted = {pages.file_name(team): team for team in cohort.teams if team.source}
    for name, team in submitted.items():
        write(f"feedback/{name}", pages.feedback(team, cohort))
    for page in list(out.glob("feedback/*.html")):
        if page.name not in submitted and SIGNATURE in page.read_bytes():
            page.unlink()
    write("grades.csv", exports.grades_csv(cohort))
    write("canvas.csv", exports.canvas_csv(cohort))
    if any(team.emails for team in cohort.teams):
        write("moodle.csv", exports.moodle_csv(cohort))
    else:
        (out / "moodle.csv").unlink(missing_ok=True)
    write("report.html", pages.report(cohort, live))
    write("results.json", exports.results_json(cohort))
    return locked
