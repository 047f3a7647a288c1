"""A made-up class from the course's known answers, to rehearse with and to measure on."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from mediapulse import files
from mediapulse.answers import known_answers
from mediapulse.course import Course, Step
from mediapulse.files import Files


def projects(course: Course, steps: Sequence[Step], count: int, seed: int = 0) -> Iterator[Files]:
    """Each team has come some way through each group, with right and wrong answers.

    Every SQL file that a team has worked on is signed, so that no two teams hold the same one.
    """
    rng = random.Random(seed)
    # Answers that bring files of their own would clash with each other.
    answers = {step.id: [a for a in known_answers(course, step) if not (a.write or a.delete)] for step in steps}
    solutions = {step.id: course.solution([step]) for step in steps}
    shipped = files.starter()
    for number in range(count):
        project, pace, slips = dict(shipped), rng.uniform(0.2, 1.2), rng.uniform(0.05, 0.45)
        for group in dict.fromkeys(step.group for step in steps):
            own = [step for step in steps if step.group == group]
            for step in own[: round(len(own) * pace * rng.uniform(0.7, 1.1))]:
                project |= solutions[step.id]
                right = rng.random() > slips
                choices = [answer for answer in answers[step.id] if answer.right == right]
                if choices and (not right or rng.random() < 0.5):
                    with suppress(ValueError, KeyError):  # an earlier answer has changed what this one edits
                        weights = [1 / rank for rank in range(1, len(choices) + 1)]
                        project = rng.choices(choices, weights)[0].applied_to(project)
        signed = [path for path, text in project.items() if path.endswith(".sql") and text != shipped.get(path)]
        signature = f"-- team {number}\n".encode()
        yield project | {path: signature + project[path] for path in signed} | {"NOTES.md": signature}
