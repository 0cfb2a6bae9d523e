"""What a table's columns hold, and which of them only number the rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fdiv_core.reading.choices import folded
from fdiv_core.reading.grid import AMOUNT, DAMAGED, NAME, NUMBER, Census
from fdiv_core.reading.messages import quote

_WRITTEN_INDEX = r"unnamed: \d+(\.\d+)?|row[._ ]?names?|\.\.\.1|level_0|__index_level_0__"
_COUNTER = r"#|№|i|idx|index|obs|row|line|(.*[ _.])?(id|no|nr|number|#)\.?"
# In fewer rows, a column of any other name may well hold the losses 1, 2, 3.
_LONG_COUNT = 20


@dataclass(frozen=True)
class Column:
    """A column of a table. `name` is "" without a header, and `position` counts from 1."""

    name: str
    position: int
    numeric: bool
    is_index: bool
    is_empty: bool

    @property
    def title(self) -> str:
        """The column as messages name it."""
        return f"column {quote(self.name) if self.name else self.position}"


def describe(names: Sequence[str], census: Census, top: Sequence[list[str]]) -> tuple[Column, ...]:
    """Describe each column that has a name or a cell. `top` holds the first rows of data."""
    kinds = (NUMBER | AMOUNT, NUMBER | NAME | DAMAGED, 255)
    amounts, said, filled = (np.pad(census.of(kind), (0, len(names))) for kind in kinds)
    # A quarter is enough, so that no other column is read in place of a damaged one.
    numeric = ((amounts > 0) & (4 * amounts >= said)).tolist()
    used = [place for place, name in enumerate(names) if name or filled[place]] or [0]

    def is_index(place: int) -> bool:
        name, first = folded(names[place]), place == used[0]
        if re.fullmatch(_WRITTEN_INDEX, name):
            return True
        if len(used) == 1 or not numeric[place] or not (first or is_counter_name(name)):
            return False
        cells = [cell for row in top for cell in row[place : place + 1] if re.search(r"\d", cell)]
        if not cells or not all(re.fullmatch(r"-?[0-9]{1,18}(\.0+)?", cell) for cell in cells):
            return False
        cells = [cell.partition(".")[0] for cell in cells]
        if not first:
            return counts_up(cells)
        if is_counter_name(name):
            return all(int(above) < int(below) for above, below in pairwise(cells))
        if name:
            return sum(numeric) > 1 and counts_up(cells, _LONG_COUNT)
        return any(names) or counts_up(cells, 3)

    return tuple(Column(names[i], i + 1, numeric[i], is_index(i), not filled[i]) for i in used)


def is_counter_name(name: str) -> bool:
    """Tell whether a column's name is like "id"."""
    return re.fullmatch(_COUNTER, folded(name)) is not None


def counts_up(cells: Sequence[str], least: int = 1) -> bool:
    """Tell whether at least so many cells count from 0 or from 1."""
    counts = ([str(number + start) for number in range(len(cells))] for start in (0, 1))
    return len(cells) >= least and list(cells) in counts
