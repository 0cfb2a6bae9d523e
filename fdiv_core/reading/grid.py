"""Every cell of a file, row after row in one array, so that no shape of table costs extra."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.reading.limits import MAX_COLUMNS
from fdiv_core.reading.messages import Rows

Strings = Any  # pyarrow.StringArray, which has no type hints
Kinds = NDArray[np.uint16]

# The kinds of cell are bits, so that one pass tells all that a row holds. An empty cell is 0.
POINT = 1  # a number, if the decimal mark is a point
COMMA = 2  # a number, if it is a comma
MISSING = 4  # "NA", "TBD", "***"
WORD = 8  # other text with no digit
PHRASE = 16  # text with a digit, such as "Loss in 2020"
DAMAGED = 32  # nearly a number: a date, "12x4", a lone dash
AMOUNT = 64  # damaged, but surely meant as an amount
HASH = 128  # it starts a comment
TOTAL = 256  # it labels a total or a mean
NUMBER = POINT | COMMA
NAME = WORD | PHRASE
DIGITS = NUMBER | PHRASE | DAMAGED

BLOCK = 1 << 18  # so many cells are worked on at a time, to keep temporary arrays small


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of a file. Rows and columns count from 0, and each row has at least one cell."""

    starts: Rows  # where each row starts among the cells, and where the last one ends
    kinds: Kinds
    columns: NDArray[np.uint16]  # of each cell
    text: Strings  # None if there are only stored numbers
    stored: Array | None = None  # the numbers that the file holds as such, and NaN elsewhere
    delimiter: str = ""  # only a text file has one
    quoted: bool = False  # its rows start with a quotation mark, as R writes row names
    names: tuple[str, ...] | None = None  # given if the format keeps them apart from the rows
    joined: int = 0  # the number of the first row with a quoted cell of several lines
    line: int = 0  # if the cells were one row and are now a column, the number of that row

    def __len__(self) -> int:
        return self.starts.size - 1

    def part(self, start: int, stop: int) -> "Grid":
        """Return some consecutive rows, without copying their cells."""
        cells = slice(self.starts[start], self.starts[stop])
        return replace(
            self,
            starts=self.starts[start : stop + 1] - self.starts[start],
            kinds=self.kinds[cells],
            columns=self.columns[cells],
            text=None if self.text is None else self.text[cells],
            stored=None if self.stored is None else self.stored[cells],
        )

    def written(self, places: Sequence[int] | Rows) -> list[str]:
        """Return the text of some cells."""
        cells = np.asarray(places, np.int64)
        texts = [""] * cells.size if self.text is None else self.text.take(cells).to_pylist()
        if self.stored is None:
            return texts
        numbers = [repr(number).removesuffix(".0") for number in self.stored[cells].tolist()]
        return [text if x == "nan" else x for text, x in zip(texts, numbers, strict=True)]

    def rows(self, rows: Sequence[int] | Rows) -> list[list[str]]:
        """Return the text of each cell in some rows."""
        chosen = np.asarray(rows, np.int64)
        lengths = self.starts[chosen + 1] - self.starts[chosen]
        ends = np.concatenate([[0], lengths.cumsum()])
        cells = self.written(
            np.arange(ends[-1]) + (self.starts[chosen] - ends[:-1]).repeat(lengths)
        )
        return [cells[start:stop] for start, stop in pairwise(ends.tolist())]

    def row_numbers(self, rows: Rows) -> Rows:
        """Number rows as messages do."""
        return np.full_like(rows, self.line) if self.line else rows + 1

    def held(self, columns: Mask | None = None) -> Kinds:
        """Return all the kinds that each row holds, in some columns or in all."""
        if columns is None:
            return self._by_row(self.kinds)
        return self._by_row(self.kinds * np.pad(columns, (0, MAX_COLUMNS))[self.columns])

    def extents(self) -> NDArray[np.uint16]:
        """Return each row's length without the empty cells at its end."""
        return self._by_row((self.columns + 1) * (self.kinds > 0), np.maximum)

    def _by_row(self, cells: NDArray[Any], join: np.ufunc = np.bitwise_or) -> NDArray[Any]:
        return cells if cells.size == len(self) else join.reduceat(cells, self.starts[:-1])

    def census(self, rows: Mask) -> "Census":
        """Count the kinds of cell in each column, over the chosen rows."""
        counts = np.zeros((int(self.columns.max(initial=0)) + 1, 256), np.int64)
        kinds = self.kinds.astype(np.uint8) * rows.repeat(np.diff(self.starts))
        for start in range(0, kinds.size, 8 * BLOCK):
            cells = slice(start, start + 8 * BLOCK)
            pairs = self.columns[cells].astype(np.intp) * 256 + kinds[cells]
            counts += np.bincount(pairs, minlength=counts.size).reshape(counts.shape)
        return Census(counts)


@dataclass(frozen=True, eq=False)
class Census:
    """How many cells of each kind the columns hold."""

    counts: NDArray[np.int64]

    def of(self, kinds: int) -> NDArray[np.int64]:
        """Count in each column the cells that are of any of these kinds."""
        return self.counts[:, np.arange(256) & kinds > 0].sum(axis=1)

    def mostly(self, kinds: int) -> Mask:
        """Tell which columns have these kinds in at least half of the cells that say anything."""
        return 2 * self.of(kinds) >= np.maximum(self.of(NUMBER | NAME | DAMAGED), 1)


def grid_of(lengths: Rows, kinds: Kinds, text: Strings, **rest: Any) -> Grid:
    """Make a grid from its cells and the length of each row."""
    starts = np.zeros(lengths.size + 1, np.int32)
    np.cumsum(lengths, out=starts[1:])
    # Sixteen bits wrap around, but the difference is below the limit of columns.
    columns = np.arange(kinds.size, dtype=np.uint16) - starts[:-1].astype(np.uint16).repeat(lengths)
    return Grid(starts, kinds, columns, text, **rest)
