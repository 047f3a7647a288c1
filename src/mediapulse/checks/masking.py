"""Grades the masking of email addresses by what the rows give away, whatever the method."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mediapulse.checks.lesson import grid, paragraphs
from mediapulse.checks.project import Project
from mediapulse.errors import Failure
from mediapulse.table import Table


@dataclass(frozen=True)
class Personal:
    """A model's right rows with their real addresses, and the columns that hold those."""

    rows: Table
    key: str
    columns: tuple[str, ...]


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
    for seen, _ in _built(project, models):
        for one in seen:
            if _tidy(one.got) != one.address:
                headline = f"For the target {project.manifest.target}, {one.where} must hold the real address."
                raise Failure(paragraphs(headline, _shown(one), "Production sends the invoices."))


def masks_addresses(project: Project, models: Mapping[str, Personal]) -> None:
    """No column gives an address away, and masks are equal exactly where addresses are."""
    target = f"For the target {project.manifest.target}, "
    by_address: dict[str | None, Seen] = {}
    by_mask: dict[str, Seen] = {}
    for seen, leak in _built(project, models):
        leak = leak or _keeps_beginning([one for one in seen if one.address])
        if leak:
            cause = "An address is hidden only if no part of its name can be read or decoded, in any column."
            if project.manifest.target != "dev":
                cause = "Ask whether the target is prod, and mask otherwise: then a new target is safe from the start."
            raise Failure(paragraphs(f"{target}{leak.where} gives an address away.", _shown(leak), cause))
        for one in seen:
            if (one.real is None) != (one.got is None):
                cause = "A NULL stays NULL, or everybody without an address would join. An address never becomes NULL."
                raise Failure(paragraphs(f"{target}{one.where} is wrong about what is missing.", _shown(one), cause))
            if one.got is not None and not isinstance(one.got, str):
                cause = "Models downstream treat it as they would an address, with functions such as lower()."
                raise Failure(paragraphs(f"{target}{one.where} must still hold text.", _shown(one), cause))
            if (twin := by_address.setdefault(one.address, one)).got != one.got:
                cause = "A mask may depend on the address alone, and must be made in the same way everywhere."
                if twin.real != one.real:
                    cause = "Capitals and padding change a hash beyond repair. Tidy the address before it is hidden."
                headline = f"{target}one address gets two masks, so joins on it lose rows."
                raise Failure(paragraphs(headline, _shown(twin, one), cause))
            if (twin := by_mask.setdefault(repr(_tidy(one.got)), one)).address != one.address:
                headline = f"{target}two addresses get one mask, so joins on it mix people up."
                raise Failure(paragraphs(headline, _shown(twin, one), "A mask must tell all addresses apart."))


def _built(project: Project, models: Mapping[str, Personal]) -> Iterator[tuple[list[Seen], Seen | None]]:
    """For each model: what became of each address, and the first cell of any column that gives one away."""
    for name, right in models.items():
        model = project.model(name)
        model.has_rows(right.rows.select(*(c for c in right.rows.columns if c not in right.columns)), right.key)
        if absent := [column for column in right.columns if column not in model.rows().columns]:
            raise Failure(f"{name} lacks the column {absent[0]}. It stays, with a mask in it, so that joins work.")
        got = model.rows().by(right.key)
        pairs = [(row, got[row[right.key]], column) for row in right.rows for column in right.columns]
        leaks = (
            Seen(f"{name}.{other}", row[column], value)
            for row, built, column in pairs
            for other, value in built.items()
            if row[column] and _reveals(str(value), row[column])
        )
        yield [Seen(f"{name}.{column}", row[column], built[column]) for row, built, column in pairs], next(leaks, None)


def _keeps_beginning(seen: list[Seen]) -> Seen | None:
    """A hash may share a few letters with its address by chance, but not in every row."""
    pairs = [(str(one.address), str(one.got).lower()) for one in seen]
    return seen[0] if all(mask[:1] == address[0] or address[:3] in mask for address, mask in pairs) else None


def _reveals(text: str, address: str) -> bool:
    name = address.strip().partition("@")[0]
    forms = [name[:8], name[::-1]]
    for start in (name.encode()[:6], name.lower().encode()[:6], name.upper().encode()[:6]):
        forms += [start.hex(), b64encode(start).decode()]
    return any(form.lower() in text.lower() for form in forms)


def _tidy(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _shown(*seen: Seen) -> str:
    rows = [(one.where, {"in the source": one.real, "got": one.got}) for one in seen]
    return grid(["in the source", "got"], rows)
