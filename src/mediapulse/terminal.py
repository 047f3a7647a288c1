"""Results as terminal text. Messages are added as `Text`, so that nothing in them is read as markup."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from mediapulse.results import Result, StepResult

STYLES = {"passed": "green", "failed": "red", "blocked": "yellow", "skipped": "dim", "error": "magenta"}
MARKS = {"passed": "✓", "failed": "✗", "blocked": "…", "skipped": "-", "error": "!"}
PLAIN = str.maketrans("✓✗…█░·", "+x.#..")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
FEW = 3  # failures that are worth showing in full without being asked


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, soft_wrap=True)


def show(*texts: Text | str, stderr: bool = False) -> None:
    out = console(stderr)
    for text in texts:
        text = for_encoding(text if isinstance(text, Text) else Text(safe(text)), out.encoding)
        out.print(_wrapped(text, out) if out.is_terminal else text)


def _wrapped(text: Text, out: Console) -> Text:
    """Break long lines between words, keeping their indentation. Pipes get them whole."""
    lines = []
    for row in text.split(allow_blank=True):
        indent = len(row.plain) - len(row.plain.lstrip())
        parts = row[indent:].wrap(out, max(20, min(out.width, 120) - indent), overflow="ignore" if indent > 2 else None)
        lines += [Text(" " * indent) + part for part in parts]
    return Text("\n").join(lines)


def for_encoding(text: Text, encoding: str) -> Text:
    """A terminal that cannot show a character gets a stand-in, and never an exception."""
    if not encoding.lower().startswith("utf"):
        text = text.copy()
        text.plain = text.plain.translate(PLAIN).encode(encoding, "replace").decode(encoding)
    return text


def safe(text: str) -> str:
    """A project's text must not move the cursor or retitle the window."""
    return CONTROL.sub("?", text)


def line(step: StepResult, width: int = 0) -> Text:
    text = Text.assemble((f"{MARKS[step.status]} {step.id:{width}}", STYLES[step.status]), f"  {safe(step.title)}")
    return text.append(f"  ({step.status})", "dim") if step.status in ("blocked", "skipped", "error") else text


def detail(step: StepResult) -> Text:
    heading = line(step)
    heading.stylize("bold")
    body = "\n".join(f"  {row}".rstrip() for row in safe(step.message).splitlines())
    return Text("\n").join([heading, Text(body)])


def to_do_list(result: Result) -> Text:
    width = max(len(step.id) for step in result.steps)
    return Text("\n").join(line(step, width) for step in result.steps)


def hints(seen: list[str]) -> Text:
    return Text("\n\n").join(Text(hint, "cyan" if hint is seen[-1] else "dim") for hint in seen)


def scores(result: Result, titles: dict[str, str]) -> Text:
    groups = result.by_group()
    width = max(map(len, ["total", *groups]))
    rows = []
    for name, part in (groups | {"total": result} if len(groups) > 1 else groups).items():
        passed, steps = len(part.having("passed")), len(part.steps)
        filled = 20 * passed // steps
        skipped = f"{len(part.having('skipped'))} skipped" if part.having("skipped") else ""
        remark = ", ".join(filter(None, [titles.get(name), skipped]))
        counts = f" {passed:2}/{steps:<2} steps  {part.points:3}/{part.max_points:<3} points  "
        bar = ("█" * filled, "green"), ("░" * (20 - filled), "dim")
        rows.append(Text.assemble((f"{name:{width}}  ", "bold"), *bar, counts, (remark, "dim")))
    return Text("\n").join(rows)


def notes(result: Result) -> list[Text]:
    return [Text.assemble(("Note: ", "yellow"), safe(note)) for note in result.notes]


def report(result: Result, titles: dict[str, str], everything: bool = False) -> Text:
    """A to-do list, then the failures worth reading now, then the score."""
    failing = result.having("failed")
    upcoming = result.next_step()
    shown = failing if everything or len(failing) <= FEW else [step for step in failing if step is upcoming]
    # Steps that are skipped, or that the grader failed on, for one reason are explained once.
    explained = {step.message: step for step in reversed(result.having("skipped", "error"))}
    blocks = [to_do_list(result)] if len(result.steps) > 1 else []
    alone = result.steps if len(result.steps) == 1 else []
    blocks += map(detail, alone or [*shown, *reversed(explained.values())])
    if len(shown) < len(failing):
        blocks.append(Text(f"{len(failing) - len(shown)} more to do. Name a step, or add -v, to see why.", "dim"))
    return Text("\n\n").join([*blocks, *notes(result), scores(result, titles)])


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """A bar on standard error that leaves no trace, and is not drawn into a pipe. Yields its `advance`."""
    out = console(stderr=True)
    if not out.is_terminal:
        yield lambda: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    with Progress(label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), console=out, transient=True) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
