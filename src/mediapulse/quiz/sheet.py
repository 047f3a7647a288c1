"""A text file of answers, read as people type it and edited without losing a word of it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

Choices = Mapping[str, str]  # letter: text

LINE = re.compile(r"[^\r\n\ufeff]+")
# `1: `, `1. `, `- Q1 = `, `(1) `, `**Question 1:** `. What follows, up to a comment, is the answer.
NUMBERED = re.compile(r"\W*(?:q(?:uestion)?[ _]?)?(\d{1,2})(?!\d)[^\w(\[?]*", re.I)
PAIR = re.compile(r"(?<!\w)q?(\d{1,2})[^\w#]{0,4}([a-z])(?!\w)", re.I)
LEAD_IN = re.compile(r"^\W*(?:answer|option|choice)\b", re.I)


@dataclass(frozen=True)
class Entry:
    number: int
    line: int
    start: int  # where `text` is in the file
    text: str
    letter: str | None


def choose(text: str, choices: Choices) -> str | None:
    """The one choice that some words mean: `B`, `(b)`, `b, because ...`, or the choice's own text."""
    words = _words(text := LEAD_IN.sub("", text))
    for letter, choice in choices.items():
        if words in (_words(choice), [letter, *_words(choice)]):
            return letter
    if not words or words[0] not in choices:
        return None
    first, *rest = words
    others = set(rest) - {first}
    hedged = others and (rest[0] in ("or", "and") or others <= {*choices, "or", "and", "maybe"})
    # "a full join" is a phrase, and not the first choice.
    article = re.match(r"\W*a\s+(?!because\b|since\b|as\b|i\b)\w", text, re.I)
    return None if hedged or article else first


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


class Sheet:
    def __init__(self, text: str, questions: Mapping[int, Choices]) -> None:
        self.text, self.questions = text, questions
        self.entries: list[Entry] = []
        self.stray: list[tuple[int, str]] = []  # lines that are neither an answer nor a comment
        start = 0
        for line, whole in enumerate(re.split(r"(?<=\n)|(?<=\r)(?!\n)", text), 1):
            if (found := LINE.search(whole)) and (said := found[0].partition("#")[0]).strip():
                entries = list(self._entries(said, line, start + found.start()))
                self.entries += entries
                if not entries:
                    self.stray.append((line, said.strip()))
            start += len(whole)

    def _entries(self, said: str, line: int, start: int) -> Iterator[Entry]:
        if not _words(PAIR.sub("", said)):  # nothing but `1b`, or `1: b, 2: c`
            spans = [(int(pair[1]), pair.start(2), pair[2]) for pair in PAIR.finditer(said)]
        else:
            found = NUMBERED.match(said)
            spans = [(int(found[1]), found.end(), said[found.end() :].rstrip())] if found else []
        for number, offset, text in spans:
            if number in self.questions:
                yield Entry(number, line, start + offset, text, choose(text, self.questions[number]))

    def about(self, number: int) -> list[Entry]:
        return [entry for entry in self.entries if entry.number == number]

    def answer(self, number: int) -> str | None:
        """None unless the file gives exactly one."""
        letters = {entry.letter for entry in self.about(number) if entry.letter}
        return letters.pop() if len(letters) == 1 else None

    def with_answer(self, number: int, letter: str) -> str:
        """The file's text with an answer changed or added. Remarks on the old answer become a comment."""
        text, entries = self.text, self.about(number)
        if not entries:
            newline = "\r\n" if "\r\n" in text else "\n"
            gap = newline if text.strip("\ufeff") and not text.endswith(("\n", "\r")) else ""
            return f"{text}{gap}{number}: {letter}{newline}"
        for entry in reversed([entry for entry in entries if entry.letter] or entries[:1]):
            before, after = text[: entry.start], text[entry.start + len(entry.text) :]
            new = f"{letter}  # was: {entry.text}" if len(entry.text) > 1 else letter
            if not entry.text:
                new = ("" if before[-1].isspace() else " ") + new + (" " if after.startswith("#") else "")
            text = before + new + after
        return text
