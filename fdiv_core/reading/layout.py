"""Where the tables are in a grid. A table is some header rows and a run of rows with numbers.

Blank, missing and damaged cells never end a run. Only the heading of another table does.
"""

import re
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from fdiv_core.common.arrays import Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading.grid import (
    AMOUNT,
    DAMAGED,
    MISSING,
    NAME,
    NEAR,
    NUMBER,
    PHRASE,
    Grid,
    holding,
    mostly,
)
from fdiv_core.reading.header import COUNTER, Header, Survey, counts_up, find_header
from fdiv_core.reading.messages import quote

_FOOTNOTE = re.compile(
    r"(?i)©|\(c\) |(data )?(sources?|notes?|quelle|stand):|copyright \d{4}|(last )?"
    r"(generated|created|exported|printed|retrieved|updated)(:| (on|at|by)\b| \d+[-./]\d+[-./])"
)
_WRITTEN_INDEX = r"(?i)unnamed: \d+(\.\d+)?|row[._ ]?names?|\.\.\.1|level_0|__index_level_0__"
_LONG_COUNT = 20  # in fewer rows, a column may well hold the losses 1, 2, 3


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


def edges(grid: Grid, header: bool | None) -> list[int]:
    """Find where each table starts: at words after a gap, or at a row of several new names."""
    if grid.names is not None or grid.numeric[grid.numeric.argmax() :].all():
        return [0]
    whole, numeric = Survey(grid, slice(0, None)), np.flatnonzero(grid.numeric)
    worded = holding(grid.kinds, NAME) & ~grid.numeric & ~grid.comments
    lone = np.count_nonzero(2 * np.count_nonzero(whole.kinds, axis=1) > numeric.size) == 1
    titles = worded & ~holding(grid.kinds[1:]) & (not lone)
    named = worded & ~titles & holding(grid.kinds[whole.numeric], NAME)
    titles &= grid.lengths < whole.length
    # These rows may head a table. One is `apart` if a gap or a title parts it from the numbers.
    rows = np.flatnonzero(named | titles)
    above, rows = rows[rows < numeric[0]], rows[(rows > numeric[0]) & (rows < numeric[-1])]
    previous = numeric[np.searchsorted(numeric, rows) - 1]
    breaks = np.cumsum(grid.gaps | np.roll(titles, 1))
    apart = breaks[rows] > breaks[previous]
    if rows.size and not named[above].any() and header is not False:
        # Labelled numbers above the first header, such as "Year,2024", describe the table.
        captions = numeric[numeric < rows[0]]
        labelled = (grid.kinds[0, captions] & NAME).all() and 2 * captions.size <= numeric.size
        apart[0] |= labelled and named[rows[0]]

    def words(row: int) -> frozenset[str]:
        return frozenset(x for x in compress(grid.row(row), whole.dated) if x[:1].isalpha())

    # One word amid the data marks a missing value, and a repeated header starts a new page.
    headers = set(map(words, above[-NEAR:]))
    marks = {x for x in map(words, rows[~apart][:NEAR]) if len(x) == 1} - headers
    several = np.count_nonzero(grid.kinds[:, rows][whole.dated] & NAME, axis=0) > 1
    starts = {-1: 0}  # by the last row with numbers above, so that a header is not cut in two
    for i in np.flatnonzero(apart | several):
        own = words(rows[i])
        is_new = (own not in marks) if apart[i] else (len(own) > 1 and own not in headers)
        if is_new:
            starts.setdefault(previous[i], int(rows[i]))
    return list(starts.values())


def longest(starts: list[int], among: Mask) -> list[slice]:
    """Return the parts between some `edges` that have the most rows `among` these, in order."""
    sizes, ends = 2 * np.add.reduceat(among, starts, dtype=np.int32), [*starts[1:], among.size]
    sizes[0] -= among[0] or sizes[0] == 2  # of equals, headless data or a lone caption loses
    return [slice(starts[i], ends[i]) for i in np.argsort(-sizes, kind="stable")[:NEAR] if sizes[i]]


class Layout:
    """The table in a part of a grid. `rows` are its data, and `choice` the `header` argument."""

    def __init__(self, grid: Grid, part: slice, choice: bool | None):
        table, header = Survey(grid, part), Header([], [list(grid.names or ())], 0, [])
        if grid.names is None:
            header = find_header(table, choice)
        if header.stop > table.first:  # the first numbers belong to the header
            if len(table.data) == 1:
                raise InputError("the file has no rows of numbers below its header")
            table = Survey(grid, slice(header.stop, part.stop))
        self.grid, self.header, self.width = grid, header, _width(table, header.names[0])
        stop = _end(table, self.width) if grid.names is None else part.stop
        self.rows = slice(header.stop, stop)
        self.survey = table = table if stop == part.stop else Survey(grid, self.rows)

        names = header.names[0] = [*header.names[0], *[""] * self.width][: self.width]
        # A quarter is enough, so that no other column is read in place of a damaged one.
        numeric, filled = mostly(table.kinds, NUMBER | AMOUNT, 0.25).tolist(), {*table.used}
        used = [place for place, name in enumerate(names) if name or place in filled] or [0]
        self.columns = tuple(
            Column(names[i], i + 1, numeric[i], self._is_index(i, used, numeric), i not in filled)
            for i in used
        )

    def _is_index(self, place: int, used: list[int], numeric: list[bool]) -> bool:
        """Tell whether a column only numbers the rows."""
        names, data, first = self.header.names[0], self.survey.data, place == used[0]
        if re.fullmatch(_WRITTEN_INDEX, names[place]):
            return True
        counter = re.fullmatch(COUNTER, names[place])
        if len(used) == 1 or not numeric[place] or not (first or counter):
            return False
        cells = [re.sub(r"\.0+$", "", x) for row in data for x in row[place : place + 1]]
        cells = [cell for cell in cells if re.search("[0-9]", cell)]  # not the label of a total
        if not all(re.fullmatch("-?[0-9]{1,18}", cell) for cell in cells):
            return False
        if counter:
            return all(int(a) < int(b) for a, b in pairwise(cells)) if first else counts_up(cells)
        if names[place]:
            return sum(numeric) > 1 and counts_up(cells, _LONG_COUNT)
        return any(names) or counts_up(cells, 3)


def _width(table: Survey, names: list[str]) -> int:
    """Count a table's columns, up to the last that has a name or data."""
    named = max((i + 1 for i, name in enumerate(names) if name), default=0)
    filled = int(table.used[-1]) + 1
    if table.grid.delimiter:
        # Among uneven rows, a cell beyond the last name is a stray one, not an unnamed column.
        uneven = named and len(set(map(len, table.data))) > 1
        filled = 0 if uneven else min(filled, len(names) or table.length)
    return min(max(filled, named), len(table.grid.kinds))


def _end(table: Survey, width: int) -> int:
    """Find where the data end. Notes may hold numbers, and the last rows may lack theirs."""
    grid, rows = table.grid, slice(table.first, table.rows.stop)
    kinds, ragged, gaps = grid.kinds[:, rows], grid.ragged(rows, width), grid.gaps[rows]
    # A ragged row that follows straight on and starts like the data is damaged data.
    notes = ragged & (gaps | ((kinds[0] & NAME > 0) & (grid.lengths[rows] < width)))
    for i in range(notes.size)[-NEAR:]:
        notes[i] |= bool(_FOOTNOTE.match(" ".join(grid.row(rows.start + i)).strip()))
    data = grid.numeric[rows] & (~notes | notes[0])
    foot = slice(data.size - int(data[::-1].argmax()), None)
    held = kinds[table.numeric, foot]
    apart = np.logical_or.accumulate(gaps[foot]) & ~holding(held, MISSING | DAMAGED)
    ends = (notes | ragged | grid.comments[rows])[foot] | apart | holding(held, PHRASE)
    return rows.start + foot.start + int(np.append(ends, True).argmax())
