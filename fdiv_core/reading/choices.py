"""The user's choices of how to read a file, checked."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from fdiv_core.common.errors import InputError
from fdiv_core.reading.limits import MAX_BYTES
from fdiv_core.reading.messages import Ambiguous, Answer, listing, quote

Choice = str | int | None
Mark = float | str  # it stands for a missing value
Marks = Mark | Iterable[Mark] | None


@dataclass
class Opening:
    """The arguments of `read_losses` that decide how a file is split into cells."""

    sheet: Choice = None
    decimal: str | None = None
    header: bool | None = None
    multiline: bool | None = None
    max_bytes: int = MAX_BYTES

    def __post_init__(self) -> None:
        if not isinstance(self.decimal, str | None) or self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', got {quote(self.decimal)}")
        _check_flags(bool | None, header=self.header, multiline=self.multiline)
        if not isinstance(self.max_bytes, Real) or not self.max_bytes >= 1:
            raise InputError(f"max_bytes must be a positive number, got {quote(self.max_bytes)}")
        self.max_bytes = int(min(self.max_bytes, MAX_BYTES))


OPENING = frozenset(Opening.__annotations__)


@dataclass
class Selection:
    """The arguments of `read_losses` that decide which of a table's values are read."""

    column: Choice = None
    weights: Choice = None
    negate: bool = False
    complete: bool = False
    missing: Marks = None
    keep: Marks = None
    rows: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        _check_flags(bool | np.bool_, negate=self.negate, complete=self.complete)
        self.marks = _checked_marks("missing", self.missing)
        self.missing = None if self.missing is None else self.marks  # it may have been an iterator
        self.keep = self.kept = _checked_marks("keep", self.keep)
        self.rows = None if self.rows is None else _checked_rows(self.rows)


def _check_flags(allowed: Any, **flags: object) -> None:
    for name, value in flags.items():
        if not isinstance(value, allowed):
            raise InputError(f"{name} must be True or False, got {quote(value)}")


def folded(name: str) -> str:
    """Return a name without regard to case, spaces and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


# The last form is the name as a message shows it.
_FORMS: tuple[Callable[[str], str], ...] = (str, folded, lambda name: folded(quote(name)[1:-1]))


def places_named(wanted: str, *namings: Sequence[str]) -> list[int]:
    """Return the places that bear a name in any of some lists. In each, an exact match wins."""
    found: set[int] = set()
    for names in namings:
        keys = ((form, wanted if form is str else folded(wanted)) for form in _FORMS)
        matches = ({i for i, x in enumerate(names) if x and form(x) == key} for form, key in keys)
        found |= next(filter(None, matches), set[int]())
    return sorted(found)


def find(argument: str, wanted: object, *namings: Sequence[str]) -> int:
    """Return the place of a column or sheet, given by a name or by a position from 1."""
    if isinstance(wanted, bool) or not isinstance(wanted, str | Integral):
        raise InputError(f"{argument} must be a name or a position, got {quote(wanted)}")
    positions = [i + 1 for i in places_named(wanted, *namings)] if isinstance(wanted, str) else []
    if len(positions) > 1:
        cause = f"The name {quote(wanted)} is at several positions, and one must be chosen."
        raise Ambiguous(cause, [Answer(argument, position) for position in positions])
    if not positions and re.fullmatch(r"\s*[0-9]{1,9}\s*", str(wanted)):
        positions = [int(wanted)]
    names = namings[0]
    if positions and 1 <= positions[0] <= len(names):
        return positions[0] - 1
    named = [quote(name) for name in names if name]
    choices = f"a name ({listing(named, 'or')}) or " if named else ""
    raise InputError(
        f"{argument} must be {choices}a position from 1 to {len(names)}, got {quote(wanted)}"
    )


def parse_rows(text: str) -> tuple[int, int]:
    """Read a first and a last row, as a user types them.

    >>> parse_rows("5-1140")
    (5, 1140)
    """
    ends = re.fullmatch(r"[(\s]*([0-9]{1,9})\s*(?:[-–:, ]|to|\.\.)\s*([0-9]{1,9})[)\s]*", text)
    if not ends:
        raise InputError(f"rows must be a first and a last row, such as 5-1140, got {quote(text)}")
    return _checked_rows((int(ends[1]), int(ends[2])))


def _checked_rows(rows: object) -> tuple[int, int]:
    """Return `rows` as a first and a last row, or raise."""
    match rows:
        case [Integral() as first, Integral() as last] if bool not in map(type, rows):
            if 1 <= int(first) <= int(last):
                return int(first), int(last)
    raise InputError(f"rows must be a first and a last row, in order and from 1, got {quote(rows)}")


def _checked_marks(argument: str, missing: Any) -> tuple[Mark, ...]:
    """Return the marks of missing values as a tuple of floats and texts, or raise."""
    with suppress(TypeError, OverflowError, UnicodeError):
        marks = [missing] if isinstance(missing, str | bytes | Real) else missing
        marks = [] if marks is None else list(marks)
        if all(isinstance(mark, str | Real) and not isinstance(mark, bool) for mark in marks):
            # Arrow takes only text that can be encoded.
            texts = [x.encode().decode().strip() for x in marks if isinstance(x, str)]
            return (*[plain(float(x)) for x in marks if not isinstance(x, str)], *texts)
    raise InputError(f"{argument} must be numbers or texts, got {quote(missing)}")


def plain(number: float) -> float:
    """Return a whole number as an int, so that it is shown without ".0"."""
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
