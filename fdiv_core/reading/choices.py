"""The user's choices of column, sheet, rows and missing marks, checked."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

from fdiv_core.common.errors import InputError
from fdiv_core.reading.messages import Ambiguous, listing, quote

Choice = str | int | None
Mark = float | str  # it stands for a missing value
Marks = Mark | Iterable[Mark] | None


def folded(name: str) -> str:
    """Return a name without regard to case, spaces and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


# The last form is the name as a message shows it.
_FORMS: tuple[Callable[[str], str], ...] = (str, folded, lambda name: folded(quote(name)[1:-1]))


def places_named(wanted: str, *namings: Sequence[str]) -> list[int]:
    """Return the places that bear a name, in the first of the lists of names that has it."""
    for form in _FORMS:
        key = wanted if form is str else folded(wanted)
        for names in namings:
            if places := [i for i, name in enumerate(names) if name and form(name) == key]:
                return places
    return []


def find(argument: str, wanted: object, *namings: Sequence[str]) -> int:
    """Return the place of a column or sheet, given by a name or by a position from 1."""
    if isinstance(wanted, bool) or not isinstance(wanted, str | Integral):
        raise InputError(f"{argument} must be a name or a position, got {quote(wanted)}")
    positions = [i + 1 for i in places_named(wanted, *namings)] if isinstance(wanted, str) else []
    if len(positions) > 1:
        if argument == "weights":
            choices = listing([str(position) for position in positions], "or")
            raise InputError(
                f"Several columns are named {quote(wanted)}. Give the weights' position, {choices}."
            )
        cause = f"Several {argument}s are named {quote(wanted)}."
        raise Ambiguous("sheet" if argument == "sheet" else "column", positions, cause)
    if not positions and (
        isinstance(wanted, Integral) or re.fullmatch(r"\s*[0-9]{1,9}\s*", wanted)
    ):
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
    return checked_rows((int(ends[1]), int(ends[2])))


def checked_rows(rows: object) -> tuple[int, int]:
    """Return `rows` as a first and a last row, or raise."""
    match rows:
        case [Integral() as first, Integral() as last] if bool not in map(type, rows):
            if 1 <= int(first) <= int(last):
                return int(first), int(last)
    raise InputError(f"rows must be a first and a last row, in order and from 1, got {quote(rows)}")


def checked_marks(missing: Any) -> tuple[Mark, ...]:
    """Return the marks of missing values as a tuple of floats and texts, or raise."""
    with suppress(TypeError, OverflowError, UnicodeError):
        marks = [missing] if isinstance(missing, str | bytes | Real) else missing
        marks = [] if marks is None else list(marks)
        if all(isinstance(mark, str | Real) and not isinstance(mark, bool) for mark in marks):
            # Arrow takes only text that can be encoded.
            return (
                *(x.encode().decode().strip() if isinstance(x, str) else float(x) for x in marks),
            )
    raise InputError(f"missing must be numbers or texts, got {quote(missing)}")
