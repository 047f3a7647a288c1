"""The one-page report of `mediapulse check --html`."""

from mediapulse.files import Files
from mediapulse.grading import Grader
from mediapulse.lineage.picture import COLOURS, OTHER, TEMPLATES, pictures
from mediapulse.results import Result
from mediapulse.terminal import MARKS


def render(grader: Grader, project: Files, result: Result) -> str:
    return TEMPLATES.get_template("check.html.jinja").render(
        result=result,
        titles=grader.course.groups,
        pictures=pictures(grader, project, result),
        other=OTHER,
        marks=MARKS,
        colours=COLOURS,
    )
