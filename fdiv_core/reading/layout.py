"""Where the tables are in a grid. A table is some header rows and a run of rows with numbers.

Blank, missing and damaged cells never end a run. Only the heading of another table does.
"""

import re
from dataclasses import dataclass
from statistics import mode

import numpy as np

from fdiv_core.common.arrays import Mask
from fdiv_core.common.errors import InputError
from fdiv_core.reading.columns import Column, describe
from fdiv_core.reading.grid import (
    AMOUNT,
    DAMAGED,
    HASH,
    MISSING,
    NAME,
    NUMBER,
    PHRASE,
    Census,
    Grid,
)
from fdiv_core.reading.header import Header, find_header
from fdiv_core.reading.messages import Rows, quote

_FOOTNOTE = re.compile(
    r"(?i)©|\(c\) |\*+ ?\w+ |(data )?(sources?|notes?|quelle|stand)(:|$)|copyright\W+\d"
    r"|(generated|created|exported|printed|retrieved|downloaded|(last )?updated)( on| at| by|:|$)"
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
            raise self._no_numbers()
        self.length = int(np.bincount(self.lengths[self.numbered]).argmax())
        if self.comments.any():  # below the first numbers, a whole row that starts with # is data
            whole = (self.held & NUMBER > 0) & (self.lengths == self.length)
            self.numbered |= whole & np.logical_or.accumulate(self.numbered)
            self.comments &= ~self.numbered
        self.gaps = ~self.filled
        if not (self.filled[1:] & self.filled[:-1]).any():  # the file is double-spaced
            self.gaps &= np.roll(self.gaps, 1)
        self._census = grid.census(self.numbered)
        breaks = [] if grid.names is not None else self._breaks()
        self._edges = np.unique([0, *breaks, len(grid)])
        self._sizes = np.add.reduceat(self.numbered, self._edges[:-1], dtype=np.int32)

    def _no_numbers(self) -> InputError:
        example = ""
        for place in np.flatnonzero(self.grid.kinds & DAMAGED)[:1]:
            row = np.searchsorted(self.grid.starts, place, "right")
            example = f": in row {row}, {quote(self.grid.written([place])[0])} is not one"
        return InputError(f"the file has no rows of numbers{example}")

    def _breaks(self) -> list[int]:
        """Find the rows that head a table below other numbers."""
        grid, numbers = self.grid, np.flatnonzero(self.numbered)
        worded = (self.held & NAME > 0) & ~self.numbered & ~self.comments
        if not worded[numbers[0] : numbers[-1]].any():
            return []
        numeric, dated = self._census.mostly(NUMBER), self._census.mostly(NUMBER | DAMAGED)
        lone = np.count_nonzero(self._census.of(255)) == 1
        titles = worded & (self.extents == 1) & (not lone)
        short = titles & (self.lengths < self.length) & bool(grid.delimiter)
        headings = worded & ~titles & (grid.held(numeric) & NAME > 0)
        rows = np.flatnonzero(headings | short)
        above, rows = rows[rows < numbers[0]], rows[(rows > numbers[0]) & (rows < numbers[-1])]
        previous = numbers[np.searchsorted(numbers, rows) - 1]
        between = np.cumsum(self.gaps | short, dtype=np.int32)
        apart = between[rows - 1] > between[previous]
        if rows.size and not lone and not headings[above].any() and self._header is not False:
            # Labelled numbers above the first heading, such as "Year,2024", describe the table.
            captions = numbers[numbers < rows[0]]
            labelled = (grid.kinds[grid.starts[captions]] & NAME).all()
            apart[0] |= labelled and headings[rows[0]] and 2 * captions.size <= numbers.size

        def names(rows: Rows) -> list[frozenset[str]]:
            """Return the names that each row has where the data have numbers or dates."""
            places = np.flatnonzero(dated).tolist()
            return [
                frozenset(row[i] for i in places if i < len(row) and row[i][:1].isalpha())
                for row in grid.rows(rows)
            ]

        # One word amid the data marks a missing value, and a repeated header starts a new page.
        found, headers = names(rows), set(names(above[-_SAMPLE_ROWS:]))
        marks = {words for words, alone in zip(found, apart, strict=True) if not alone}
        marks = {words for words in marks if len(words) == 1} - headers
        return [
            row
            for row, words, alone in zip(rows.tolist(), found, apart, strict=True)
            if (words not in marks if alone else len(words) > 1 and words not in headers)
        ]

    def longest(self, count: int) -> list[int]:
        """Return a row of each of the longest tables, the longest first."""
        sizes = self._sizes.astype(float)
        sizes[0] -= 0.5 * self.numbered[self.filled.argmax()]  # of equals, one with a header wins
        order = np.argsort(-sizes, kind="stable")[:count]
        return self._edges[order[self._sizes[order] > 0]].tolist()

    def table_at(self, row: int) -> Layout:
        """Lay out the table of the first row with numbers from this one on, or else the last."""
        later = self.numbered[row:]
        row = row + int(later.argmax()) if later.any() else np.flatnonzero(self.numbered)[-1]
        place = int(np.searchsorted(self._edges, row, "right"))
        floor, ceiling = self._edges[place - 1 : place + 1].tolist()
        while floor and not self.numbered[floor - 1] and self.filled[floor - 1]:
            floor -= 1  # the header may have begun above the row that broke the run
        numbers = floor + np.flatnonzero(self.numbered[floor:ceiling])
        first = int(numbers[0])
        sample = numbers[: max(min(_SAMPLE_ROWS, _SAMPLE_CELLS // self.length), 21)]
        length = mode(self.lengths[sample[::-1]].tolist())
        census = self._census
        if self._edges.size > 2:
            census = self.grid.part(floor, ceiling).census(self.numbered[floor:ceiling])
        if self.grid.names is None:
            header = find_header(self, floor, sample, length, census, self._header)
        else:
            header = Header((), (self.grid.names,), 0)
        named = max((i + 1 for i, name in enumerate(header.names[0]) if name), default=0)
        sample = sample[sample >= header.stop]
        if not sample.size:
            raise InputError(f"the file has no rows of numbers below its header, row {first + 1}")
        width = int(self.extents[sample if self.grid.delimiter else numbers].max())
        if self.grid.delimiter:
            # Among uneven rows, a cell beyond the last name is a stray one, not an unnamed column.
            uneven = named and np.unique(self.lengths[sample]).size > 1
            width = 0 if uneven else min(width, len(header.names[0]) or length)
        width = max(width, named, 1)
        stop = (
            len(self.grid)
            if self.grid.names is not None
            else self._end(numbers, ceiling, width, census)
        )
        if stop <= numbers[-1] or header.stop > first:
            census = self.grid.part(header.stop, stop).census(self.numbered[header.stop : stop])
        names = [*header.names[0], *[""] * width][:width]
        columns = describe(names, census, self.grid.rows(sample[sample < stop]))
        return Layout(header, header.stop, stop, width, census, columns)

    def ragged(self, rows: slice | Rows, width: int) -> Mask:
        """Tell which rows of a text file have too few cells or too many."""
        misfits = (self.lengths[rows] < width) | (self.extents[rows] > width)
        return misfits & self.filled[rows] & bool(self.grid.delimiter)

    def _is_footnote(self, row: int) -> bool:
        return _FOOTNOTE.match(next(filter(None, self.grid.rows([row])[0]))) is not None

    def _end(self, numbers: Rows, ceiling: int, width: int, census: Census) -> int:
        """Find where the data end. Notes may hold numbers, and the last rows may lack theirs."""
        last = int(numbers[-1])
        for above in numbers[-2:-_SAMPLE_ROWS:-1].tolist():
            # A ragged row that follows straight on and starts like the data is damaged data.
            labelled = self.grid.kinds[self.grid.starts[last]] & NAME and self.lengths[last] < width
            stray = self.ragged(slice(last, last + 1), width)[0] and (
                labelled or self.gaps[above:last].any()
            )
            if not stray and not (self._is_footnote(last) and not self._is_footnote(numbers[0])):
                break
            last, ceiling = above, last
        foot = slice(last + 1, ceiling)
        numeric = np.zeros(self._census.counts.shape[0], bool)
        numeric[np.flatnonzero(census.mostly(NUMBER))] = True
        held = self.grid.part(last + 1, ceiling).held(numeric)
        apart = np.logical_or.accumulate(self.gaps[foot]) & (held & (MISSING | AMOUNT) == 0)
        ends = self.ragged(foot, width) | (held & PHRASE > 0) | self.comments[foot] | apart
        inside = (
            last
            + 1
            + np.flatnonzero(
                self.filled[foot] & ~np.logical_or.accumulate(ends & self.filled[foot])
            )
        )
        for row in inside[-_SAMPLE_ROWS:].tolist():
            if self._is_footnote(row):
                inside = inside[inside < row]
                break
        return int(inside.max(initial=last)) + 1
