"""Grades the masking of email addresses by what the rows give away, whatever the method."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from string import ascii_lowercase
from typing import Any

from mediapulse.checks.lesson import grid, lesson, paragraphs
from mediapulse.checks.project import Project
from mediapulse.engine.diff import Diff
from mediapulse.errors import Failure
from mediapulse.table import Row, Table

HIDDEN = "An address is hidden only if no part of its name can be read or decoded, in any column."
# Different people, whom a mask mixes up if it drops a part of the address or has too few digits.
LOOKALIKES = [
    *(f"{name}@example.com" for name in ("ann.lee", "annlee", "ann_lee", "ann-lee", "ann.lee+tv", "ann.lee2")),
    *(f"ann.lee@{domain}" for domain in ("example.org", "mail.example.com")),
    *(f"viewer.{number}@example.com" for number in range(10_000)),
]
ROT13 = str.maketrans(ascii_lowercase, ascii_lowercase[13:] + ascii_lowercase[:13])


@dataclass(frozen=True)
class Personal:
    """A model that passes on a source's `key` and its columns `kept` as they are, and masks its `addresses`."""

    source: str
    rows: Table  # the source's
    key: str
    kept: tuple[str, ...]
    addresses: tuple[str, ...]

    def holding(self, addresses: Iterable[str]) -> "Personal":
        """With a row for each of these, in place of the real ones."""
        first = self.rows.rows[0]
        rows = (first | {self.key: f"X{n}"} | dict.fromkeys(self.addresses, one) for n, one in enumerate(addresses))
        return replace(self, rows=self.rows.with_rows(rows))


@dataclass(frozen=True)
class Seen:
    where: str
    real: str | None
    got: Any

    @property
    def address(self) -> str | None:
        return self.real and self.real.strip().lower()


def keeps_addresses(project: Project, models: Mapping[str, Personal]) -> None:
    """Every address comes through. It may have been trimmed or lowered."""
    for name, model in models.items():
        for one in _seen(name, model, _built(project, name, models)):
            if _tidy(one.got) != one.address:
                cause = "Production sends the invoices."
                raise _failure(project, f"{one.where} must hold the real address.", [one], cause)


def masks_addresses(project: Project, models: Mapping[str, Personal]) -> None:
    """No column holds an address, and masks are equal exactly where addresses are."""
    cause = HIDDEN
    if project.manifest.target != "dev":
        cause = "Ask whether the target is prod, and mask otherwise: then a new target is safe from the start."
    seen = []
    for name, model in models.items():
        built = _built(project, name, models)
        for row, got in zip(model.rows, built, strict=True):
            for address, (column, value) in product((row[c] for c in model.addresses if row[c]), got.items()):
                if _tidy(address).partition("@")[0][:8] in str(value).lower():
                    leak = Seen(f"{name}.{column}", address, value)
                    raise _failure(project, f"{leak.where} gives an address away.", [leak], cause)
        seen += _seen(name, model, built)
    _join_alike(project, seen)


def masks_any_address(project: Project, models: Mapping[str, Personal]) -> None:
    """On addresses made up for the purpose, no mask keeps a part of a name, and no two masks are equal."""
    for name in models:
        _hides_every_part(project, name, models)
    name, model = list(models.items())[-1]  # one will do, since all columns mask alike
    crowd = model.holding(LOOKALIKES)
    _join_alike(project, _seen(name, crowd, _built(project, name, {name: crowd})))


def _hides_every_part(project: Project, name: str, models: Mapping[str, Personal]) -> None:
    """Take names that share one half. What their masks have in common is either fixed text, such as the domain,
    or made from that half. Only the latter changes when the half does, however it is encoded.
    """
    others = ["".join(letters) * 2 for letters in product("bfhl", repeat=3)]
    names = [f"dameki{other}" for other in others] + [f"{other}jicega" for other in others]
    # From a-m to n-z: the names keep their order, so masks that number them in order stay the same.
    probes = [[f"{one.translate(shift)}@example.com" for one in names] for shift in ({}, ROT13)]
    builds = [_built(project, name, {n: model.holding(probe) for n, model in models.items()}) for probe in probes]
    for start, column in product((0, len(others)), builds[0][0]):
        first, second = ([row[column] for row in rows[start : start + len(others)]] for rows in builds)
        if _in_common(first) != _in_common(second):
            where = f"{name}.{column}"
            shown = [Seen(where, probes[0][start + n], first[n]) for n in (0, len(others) - 1)]
            cause = f"What these two names share, their masks share too. {HIDDEN}"
            raise _failure(project, f"{where} gives an address away, or a part of it.", shown, cause)


def _in_common(values: Sequence[Any]) -> list[dict[int, str]]:
    """The characters that all have in the same place, counted from the left and from the right."""
    return [
        {n: found[0] for n, found in enumerate(zip(*texts, strict=False)) if len(set(found)) == 1}
        for texts in ([str(value) for value in values], [str(value)[::-1] for value in values])
    ]


def _join_alike(project: Project, seen: Iterable[Seen]) -> None:
    by_address: dict[str | None, Seen] = {}
    by_mask: dict[str | None, Seen] = {}
    for one in seen:
        if (one.real is None) != (one.got is None):
            cause = "A NULL stays NULL, or everybody without an address would join. An address never becomes NULL."
            raise _failure(project, f"{one.where} is wrong about what is missing.", [one], cause)
        if one.got is not None and not isinstance(one.got, str):
            cause = "Models downstream treat it as they would an address, with functions such as lower()."
            raise _failure(project, f"{one.where} must still hold text.", [one], cause)
        if (twin := by_address.setdefault(one.address, one)).got != one.got:
            cause = "A mask may depend on the address alone, and must be made in the same way everywhere."
            if twin.real != one.real:
                cause = "Capitals and padding change a hash beyond repair. Tidy the address before it is hidden."
            raise _failure(project, "one address gets two masks, so joins on it lose rows.", [twin, one], cause)
        if (twin := by_mask.setdefault(_tidy(one.got), one)).address != one.address:
            cause = "A mask must tell all addresses apart: make it from the whole address, and keep it long enough."
            raise _failure(project, "two addresses get one mask, so joins on it mix people up.", [twin, one], cause)


def _built(project: Project, name: str, models: Mapping[str, Personal]) -> list[Row]:
    """The model's row for each of the source's. Fails the step if anything but an address has changed."""
    model = models[name]
    got, inputs = project.model(name).built(given={one.source: one.rows for one in models.values()})
    if diff := Diff(model.rows.select(model.key, *model.kept), got, [model.key]):
        raise Failure(lesson(name, diff, inputs, {"Only addresses may change.": bool}, ""))
    if absent := [column for column in model.addresses if column not in got.columns]:
        raise Failure(f"{name} lacks the column {absent[0]}. It stays, with a mask in it, so that joins work.")
    by_key = got.by(model.key)
    return [by_key[row[model.key]] for row in model.rows]


def _seen(name: str, model: Personal, built: Sequence[Row]) -> list[Seen]:
    pairs = zip(model.rows, built, strict=True)
    return [Seen(f"{name}.{column}", row[column], got[column]) for row, got in pairs for column in model.addresses]


def _tidy(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _failure(project: Project, what: str, seen: Iterable[Seen], cause: str) -> Failure:
    shown = grid(["in the source", "got"], [(one.where, {"in the source": one.real, "got": one.got}) for one in seen])
    return Failure(paragraphs(f"For the target {project.manifest.target}, {what}", shown, cause))
