"""What a table's columns hold, and which of them only number the rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from fdiv_core.reading.choices import folded
from fdiv_core.reading.grid import AMOUNT, DAMAGED, NAME, NUMBER, Census
from fdiv_core.reading.messages import quote

_WRITTEN_INDEX = r"unnamed: \d+(\.\d+)?|row[._ ]?names?|\.\.\.1|level_0|__index_level_0__"
COUNTER = r"#|№|i|idx|index|obs|row|line|(.*[ _.])?(id|no|nr|number|#)\.?"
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
    amounts, filled = census.of(NUMBER | AMOUNT), census.of(255)
    # A quarter is enough, so that no other column is read in place of a damaged one.
    numeric = (amounts > 0) & (4 * amounts >= census.of(NUMBER | NAME | DAMAGED))
    used = {i for i, name in enumerate(names) if name or filled[i : i + 1].any()}
    first, named, several = min(used), any(names), numeric.sum() > 1

    def is_index(place: int) -> bool:
        name = folded(names[place])
        if re.fullmatch(_WRITTEN_INDEX, name):
            return True
        counter = re.fullmatch(COUNTER, name) is not None
        if (
            len(used) == 1
            or not numeric[place : place + 1].any()
            or not (place == first or counter)
        ):
            return False
        cells = [cell for row in top for cell in row[place : place + 1] if re.search(r"\d", cell)]
        if not cells or not all(re.fullmatch(r"-?[0-9]{1,18}(\.0{1,2})?", cell) for cell in cells):
            return False
        cells = [cell.partition(".")[0] for cell in cells]
        if place != first:
            return counts_up(cells)
        if counter:
            return all(int(above) < int(below) for above, below in pairwise(cells))
        return (several and counts_up(cells, _LONG_COUNT)) if name else named or counts_up(cells, 3)

    return tuple(
        Column(
            names[i],
            i + 1,
            bool(numeric[i : i + 1].any()),
            bool(is_index(i)),
            not filled[i : i + 1].any(),
        )
        for i in sorted(used)
    )


def counts_up(cells: Sequence[str], least: int = 1) -> bool:
    """Tell whether at least so many cells count from 0 or from 1."""
    counts = ([str(number + start) for number in range(len(cells))] for start in (0, 1))
    return len(cells) >= least and list(cells) in counts
