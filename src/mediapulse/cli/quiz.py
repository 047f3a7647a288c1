"""`mediapulse quiz`."""

from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from mediapulse import files, terminal
from mediapulse.cli.app import LEARN, app
from mediapulse.errors import Failure, Refusal
from mediapulse.workspace import Workspace

if TYPE_CHECKING:
    from mediapulse.quiz import Question
    from mediapulse.quiz.sheet import Sheet


@app.command(rich_help_panel=LEARN)
def quiz(
    again: Annotated[bool, typer.Option("--all", help="Also ask the questions that you have right.")] = False,
) -> None:
    """Take the fan-in quiz at a prompt. Each answer is saved as you give it."""
    from mediapulse import quiz

    project = Workspace.here().project
    path = quiz.locate(path for path, _ in files.walk(project))
    file, (tables, questions) = project / path, quiz.load()

    def sheet() -> "Sheet":
        """Read each time, since the file may be open in an editor as well."""
        try:
            return quiz.read(path, file.read_bytes() if file.exists() else b"")
        except Failure as failure:
            raise Refusal(str(failure)) from None

    def still_open() -> list["Question"]:
        answers = sheet()
        return [question for question in questions if answers.answer(question.number) != question.right]

    unsolved = still_open()
    if asked := questions if again else unsolved:
        terminal.show(f"Type a letter. Enter skips a question, and q stops. Answers go in {files.PROJECT}/{path}.", "")
    try:
        for question in asked:
            if letter := _ask(question, len(questions), tables):
                files.replace(file, sheet().with_answer(question.number, letter).encode())
                terminal.show(f"{'Right' if letter == question.right else 'Not quite'}. {question.why[letter]}")
            terminal.show("")
    except (EOFError, KeyboardInterrupt):
        terminal.show("")
    left = len(still_open())
    advice = "Run `mediapulse quiz` again for the rest." if left else "`mediapulse quiz --all` asks them again."
    terminal.show(f"You have {len(questions) - left} of {len(questions)} answers right. {advice}")


def _ask(question: "Question", total: int, tables: str) -> str | None:
    """The chosen letter, or None for a skip. Raises EOFError to stop."""
    from rich.text import Text

    from mediapulse.quiz.sheet import choose

    terminal.show(Text(f"{question.number}/{total}  {question.title}", "bold"), "")
    if "kiosk" in question.sql:
        terminal.show(Text(indent(tables, "    "), "dim"))
    if code := question.sql or question.yaml:
        terminal.show(Text(indent(code, "    "), "cyan"))
    terminal.show(question.text, *(f"  ({letter}) {text}" for letter, text in question.choices.items()))
    while typed := input("Your answer: ").strip():
        if typed.lower() in ("q", "quit", "exit"):
            raise EOFError
        if letter := choose(typed, question.choices):
            return letter
        terminal.show(f"Choose one letter of {', '.join(question.choices)}.")
    return None
