"""The fan-in quiz: its questions, and the verdict on a file of answers.

The key is here in the package, like the right rows of the other steps, and not among a workspace's files.
"""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mediapulse.engine.problems import place, plain_name
from mediapulse.errors import Failure
from mediapulse.quiz.sheet import Sheet

FILE = "quiz_answers.txt"
MAX_BYTES = 100_000


@dataclass(frozen=True)
class Question:
    number: int
    title: str
    text: str
    right: str
    choices: dict[str, str]  # by letter
    why: dict[str, str]
    sql: str = ""
    yaml: str = ""


@cache
def load() -> tuple[str, list[Question]]:
    """The SQL that makes the questions' tables, and the questions."""
    quiz = tomllib.loads(Path(__file__).with_name("questions.toml").read_text(encoding="utf-8"))
    questions = []
    for number, entry in enumerate(quiz["questions"], 1):
        choices = entry.pop("choices")
        texts, why = ({letter: choice[key] for letter, choice in choices.items()} for key in ("text", "why"))
        questions.append(Question(number, choices=texts, why=why, **entry))
    return quiz["tables"], questions


def locate(paths: Iterable[str]) -> str:
    """The file of answers among a project's files, wherever it has moved."""
    found = [path for path in paths if plain_name(path).removesuffix(".txt") == plain_name(FILE)]
    return FILE if FILE in found else min(found, default=FILE)


def read(path: str, content: bytes) -> Sheet:
    if len(content) > MAX_BYTES:
        raise Failure(
            f"{place(path)} is larger than the limit of {MAX_BYTES // 1000} kB. Keep only your answers in it."
        )
    # UTF-16 without a byte order mark decodes as UTF-8, with a NUL after each letter.
    if b"\0" not in content:
        try:
            return Sheet(content.decode(), {question.number: question.choices for question in load()[1]})
        except UnicodeDecodeError:
            pass
    raise Failure(f"{place(path)}: this file's encoding cannot be read. Save it as UTF-8.")


def review(path: str, content: bytes | None) -> str:
    """What is wrong with the answers, or nothing if all are right."""
    how = "Write each answer as in `1: a`, or run `mediapulse quiz` to be asked."
    if content is None:
        return f"{place(path)} is missing.\n\n{how}"
    sheet, questions = read(path, content), load()[1]
    right, blank, faults = 0, [], []
    for question in questions:
        heading = f"Question {question.number}, {question.title.lower()}"
        entries, letter = sheet.about(question.number), sheet.answer(question.number)
        written = [entry for entry in entries if entry.text]
        if letter == question.right:
            right += 1
        elif letter:
            faults.append(f"{heading}: not ({letter}) {question.choices[letter]}.\n  {question.why[letter]}")
        elif len(answered := [entry for entry in entries if entry.letter]) > 1:
            lines = " and ".join(dict.fromkeys(place(path, entry.line) for entry in answered[:4]))
            faults.append(f"{heading}: it has different answers, at {lines}. Keep one.")
        elif written:
            faults.append(
                f"{heading}: {place(path, written[0].line)} says {written[0].text[:40]!r}."
                f" Choose one letter of {', '.join(question.choices)}."
            )
        else:
            blank.append(str(question.number))
    if blank:
        stray = [
            f"{place(path, line)} does not start with a question's number: {text[:40]!r}." for line, text in sheet.stray
        ]
        faults.append("\n".join([f"Not answered yet: {', '.join(blank)}. {how}", *stray[:3]]))
    return "\n\n".join([f"You have {right} of {len(questions)} answers right.", *faults]) if faults else ""
