"""Where the tables are in a grid. A table is some header rows and a run of rows with numbers.

Blank, missing and damaged cells never end a run. Only the heading of another table does.
"""

import re
from dataclasses import dataclass
from itertools import compress
from statistics import mode

import numpy as np

from fdiv_core.common.arrays import Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading.columns import Column, describe
from fdiv_core.reading.grid import (
    DAMAGED,
    HASH,
    MISSING,
    NAME,
    NUMBER,
    PHRASE,
    Census,
    Grid,
)
from fdiv_core.reading.header import Header, Top
from fdiv_core.reading.messages import Rows, quote

_FOOTNOTE = re.compile(
    r"(?i)©|\(c\) |(data )?(sources?|notes?|quelle|stand):|copyright \d{4}|(last )?"
    r"(generated|created|exported|printed|retrieved|updated)(:| (on|at|by)\b| \d+[-./]\d+[-./])"
)
_SAMPLE_ROWS = 500
_SAMPLE_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Layout:
    """One table of a grid. Its data are the rows from `start` to just before `stop`."""

    header: Header
    start: int
    stop: int
    width: int
    census: Census
    columns: tuple[Column, ...]


class Outline:
    """What each row of a grid is, and how the rows with numbers fall into tables."""

    def __init__(self, grid: Grid, header: bool | None):
        self.grid, self._header = grid, header
        self.held, self.extents = grid.held(), grid.extents()
        self.lengths = np.diff(grid.starts).astype(np.uint16)
        self.filled = self.held > 0
        self.comments = grid.kinds[grid.starts[:-1]] & HASH > 0
        self.numbered = (self.held & NUMBER > 0) & ~self.comments
        if not self.numbered.any():
            near = grid.written(np.flatnonzero(grid.kinds & DAMAGED)[:1])
            row = (self.held & DAMAGED > 0).argmax() + 1
            example = f": in row {row}, {quote(near[0])} is not one" if near else ""
            raise InputError(f"the file has no rows of numbers{example}")
        self._length = int(np.bincount(self.lengths[self.numbered]).argmax())
        if self.comments.any():  # below the first numbers, a whole row that starts with # is data
            whole = (self.held & NUMBER > 0) & (self.lengths == self._length)
            self.numbered |= whole & np.logical_or.accumulate(self.numbered)
            self.comments &= ~self.numbered
        self.gaps = ~self.filled
        if not (self.filled[1:] & self.filled[:-1]).any():  # the file is double-spaced
            self.gaps &= np.roll(self.gaps, 1)
        self._census = grid.census(self.numbered)
        self._edges = np.unique([0, *(self._breaks() if grid.names is None else ()), len(grid)])

    def _breaks(self) -> list[int]:
        """Find the rows that head a table below other numbers."""
        grid, numbers = self.grid, np.flatnonzero(self.numbered)
        worded = (self.held & NAME > 0) & ~self.numbered & ~self.comments
        if not worded[numbers[0] : numbers[-1]].any():
            return []
        lone = np.count_nonzero(2 * self._census.of(255) > numbers.size) == 1
        titles = worded & (self.extents == 1) & (not lone)
        short = titles & (self.lengths < self._length) & bool(grid.delimiter)
        headings = worded & ~titles & (grid.held(self._census.mostly(NUMBER)) & NAME > 0)
        rows = np.flatnonzero(headings | short)
        above, rows = rows[rows < numbers[0]], rows[(rows > numbers[0]) & (rows < numbers[-1])]
        between = np.cumsum(self.gaps | short, dtype=np.int32)
        apart = between[rows - 1] > between[numbers[np.searchsorted(numbers, rows) - 1]]
        if rows.size and not lone and not headings[above].any() and self._header is not False:
            # Labelled numbers above the first heading, such as "Year,2024", describe the table.
            captions = numbers[numbers < rows[0]]
            labelled = (grid.kinds[grid.starts[captions]] & NAME).all()
            apart[0] |= labelled and headings[rows[0]] and 2 * captions.size <= numbers.size
        dated = self._census.mostly(NUMBER | DAMAGED).tolist()

        def words(rows: Rows) -> list[frozenset[str]]:
            """Return the words that each row has where the data have numbers or dates."""
            return [frozenset(filter(None, compress(row, dated))) for row in grid.rows(rows)]

        # One word amid the data marks a missing value, and a repeated header starts a new page.
        found, headers = words(rows), set(words(above[-_SAMPLE_ROWS:]))
        named = [sum(word[0].isalpha() for word in row) > 1 for row in found]
        marks = set(compress(found, ~apart & ~np.array(named, bool))) - headers
        return [
            row
            for row, own, alone, several in zip(rows.tolist(), found, apart, named, strict=True)
            if (own not in marks if alone else several and own not in headers)
        ]

    def longest(self, count: int, among: Mask | None = None) -> list[Rows]:
        """Return the rows with numbers of each of the longest tables, the longest first."""
        numbered = self.numbered if among is None else self.numbered & among
        sizes = np.add.reduceat(numbered, self._edges[:-1], dtype=np.int32) * 2
        sizes[0] -= numbered[self.filled.argmax()]  # of equals, one with a header wins
        order = [i for i in np.argsort(-sizes, kind="stable")[:count] if sizes[i]]
        return [
            self._edges[i] + np.flatnonzero(numbered[slice(*self._edges[i : i + 2])]) for i in order
        ]

    def table_of(self, row: int) -> Layout:
        """Lay out the table that a row with numbers belongs to."""
        grid, place = self.grid, int(np.searchsorted(self._edges, row, "right"))
        floor, ceiling = self._edges[place - 1 : place + 1].tolist()
        numbers = floor + np.flatnonzero(self.numbered[floor:ceiling])
        first = int(numbers[0])
        sample = numbers[: max(min(_SAMPLE_ROWS, _SAMPLE_CELLS // self._length), 21)]
        data, length = grid.rows(sample), mode(self.lengths[sample[::-1]].tolist())
        census = self._census_of(floor, ceiling)
        header = Header((), (grid.names or (),), 0)
        if grid.names is None:
            top = Top(grid, floor, first, data, length, census)
            header = top.header(self.gaps[floor:first], self._header)
        if header.stop > first:  # the first numbers belong to the header
            sample, data, numbers = sample[1:], data[1:], numbers[1:]
        if not data:
            raise InputError(f"the file has no rows of numbers below its header, row {first + 1}")

        names = header.names[0]
        named = max((i + 1 for i, name in enumerate(names) if name), default=0)
        width = int(self.extents[sample if grid.delimiter else numbers].max())
        if grid.delimiter:
            # Among uneven rows, a cell beyond the last name is a stray one, not an unnamed column.
            uneven = named and len(set(map(len, data))) > 1
            width = 0 if uneven else min(width, len(names) or length)
        width = max(width, named, 1)
        stop = self._end(numbers, ceiling, width, census) if grid.names is None else ceiling
        if stop <= numbers[-1] or header.stop > first:
            census = self._census_of(header.stop, stop)
        columns = describe([*names, *[""] * width][:width], census, data[: (sample < stop).sum()])
        return Layout(header, header.stop, stop, width, census, columns)

    def _census_of(self, start: int, stop: int) -> Census:
        if stop - start == len(self.grid):
            return self._census
        return self.grid.part(start, stop).census(self.numbered[start:stop])

    def ragged(self, rows: slice, width: int) -> Mask:
        """Tell which rows of a text file have too few cells or too many."""
        misfits = (self.lengths[rows] < width) | (self.extents[rows] > width)
        return misfits & self.filled[rows] & bool(self.grid.delimiter)

    def _is_footnote(self, row: int) -> bool:
        return _FOOTNOTE.match(" ".join(self.grid.rows([row])[0]).strip()) is not None

    def _end(self, numbers: Rows, ceiling: int, width: int, census: Census) -> int:
        """Find where the data end. Notes may hold numbers, and the last rows may lack theirs."""
        grid, last = self.grid, int(numbers[-1])
        has_notes = not self._is_footnote(numbers[0])
        for above in numbers[-2:-_SAMPLE_ROWS:-1].tolist():
            # A ragged row that follows straight on and starts like the data is damaged data.
            labelled = grid.kinds[grid.starts[last]] & NAME and self.lengths[last] < width
            stray = self.ragged(slice(last, last + 1), width)[0]
            stray &= bool(labelled or self.gaps[above:last].any())
            if not stray and not (has_notes and self._is_footnote(last)):
                break
            last, ceiling = above, last
        foot = slice(last + 1, ceiling)
        held = grid.part(last + 1, ceiling).held(census.mostly(NUMBER))
        apart = np.logical_or.accumulate(self.gaps[foot]) & (held & (MISSING | DAMAGED) == 0)
        ends = self.ragged(foot, width) | (held & PHRASE > 0) | self.comments[foot] | apart
        ended = np.logical_or.accumulate(ends & self.filled[foot])
        inside = last + 1 + np.flatnonzero(self.filled[foot] & ~ended)
        note = next(filter(self._is_footnote, inside[-_SAMPLE_ROWS:]), ceiling)
        return int(inside[inside < note].max(initial=last)) + 1
