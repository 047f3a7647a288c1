"""The `mediapulse` command."""

import sys

from mediapulse.cli import check, cohort, data, doctor, hunt, init, lab, learn, pipeline, quiz, sql  # noqa: F401  (each adds its commands to the app)
from mediapulse.cli.app import app
from mediapulse.errors import Refusal


def main() -> None:
    try:
        app(prog_name="mediapulse")
    except (Refusal, OSError) as error:
        from mediapulse.terminal import show

        show(str(error), stderr=True)
        sys.exit(2)
