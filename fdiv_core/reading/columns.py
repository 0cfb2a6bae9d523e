"""A parsed column, how it is named, and whether it only numbers the rows."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.errors import InputError
from fdiv_core.reading.messages import Ambiguous, listing, quote

PREVIEW = 5

_WRITTEN_INDEX = r"unnamed: \d+(\.\d+)?|row[._ ]?names?|\.\.\.1|level_0|__index_level_0__"
_COUNTER = r"#|№|i|idx|index|obs|row|line|(.*[ _.])?(id|no|nr|number|#)\.?"
# In fewer rows, a column of any other name may well hold the losses 1, 2, 3.
_LONG_COUNT = 20


@dataclass(frozen=True, eq=False)
class Column:
    """`name` is "" without a header, and `position` counts from 1."""

    name: str
    position: int
    numeric: bool
    preview: tuple[str, ...]
    # One for each row below the header; NaN where there is none. Empty for a column of text.
    values: NDArray[np.floating[Any]] = field(repr=False)
    is_index: bool = False
    fault: str = ""  # why it cannot be read
    doubt: str = ""  # why its decimal mark is unknown
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return title(self.name, self.position)

    def check(self) -> None:
        if self.fault:
            raise InputError(self.fault)
        if self.doubt:
            raise Ambiguous("decimal", (".", ","), self.doubt)


def title(name: str, position: int) -> str:
    return f"column {quote(name) if name else position}"


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find(argument: str, kind: str, wanted: object, names: Sequence[str]) -> int:
    """The place in `names` of a name or of a 1-based position."""
    if isinstance(wanted, bool) or not isinstance(wanted, str | Integral):
        raise InputError(f"{argument} must be a name or a position, got {quote(wanted)}")
    if isinstance(wanted, str):
        for form in (str, str.strip, folded):
            key = form(wanted)
            places = [place for place, name in enumerate(names) if name and form(name) == key]
            if len(places) == 1:
                return places[0]
            if places:
                positions = [place + 1 for place in places]
                cause = f"Several {kind}s are named {quote(wanted)}."
                if argument == "weights":
                    choices = listing([str(position) for position in positions], "or")
                    raise InputError(f"{cause} Give the weights' position, {choices}.")
                raise Ambiguous("sheet" if kind == "sheet" else "column", positions, cause)
        position = int(wanted) if re.fullmatch(r"\s*[0-9]{1,9}\s*", wanted) else 0
    else:
        position = int(wanted)
    if 1 <= position <= len(names):
        return position - 1
    named = [quote(name) for name in names if name]
    choices = f"a name ({listing(named, 'or')}) or " if named else ""
    raise InputError(
        f"{argument} must be {choices}a position from 1 to {len(names)}, got {quote(wanted)}"
    )


def is_counter_name(name: str) -> bool:
    return re.fullmatch(_COUNTER, folded(name)) is not None


def mark_indexes(columns: Sequence[Column]) -> tuple[Column, ...]:
    return tuple(replace(column, is_index=_is_index(column, columns)) for column in columns)


def _is_index(column: Column, columns: Sequence[Column]) -> bool:
    if re.fullmatch(_WRITTEN_INDEX, folded(column.name)):
        return True
    first, counter = column is columns[0], is_counter_name(column.name)
    if len(columns) == 1 or not column.numeric or not (first or counter):
        return False
    values = column.values[np.isfinite(column.values)]
    if not values.size or (values != np.floor(values)).any():
        return False
    if first and not column.name and any(other.name for other in columns):
        return True
    if first and counter:
        return bool((values[1:] > values[:-1]).all())
    if values[0] not in (0, 1) or (np.diff(values) != 1).any():
        return False
    if not first:
        return True
    if not column.name:
        return values.size >= 3
    return values.size >= _LONG_COUNT and sum(other.numeric for other in columns) > 1
